"""Screens that any part of the app may show."""
