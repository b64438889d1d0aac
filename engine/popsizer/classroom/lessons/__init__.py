"""Lessons: their TOML files, and the code that reads and runs them."""
