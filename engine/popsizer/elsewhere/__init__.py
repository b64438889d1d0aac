"""Runs that are done elsewhere: planning them, and importing their results."""
