"""A study as tables, figures and text."""
