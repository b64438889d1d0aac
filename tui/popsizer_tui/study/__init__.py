"""A study as a live screen."""
