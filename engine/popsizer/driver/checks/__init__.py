"""Checking that a user's GA gives independent runs, and is the one that gave the saved runs."""
