"""Lessons, races and repeats, free of any screen."""
