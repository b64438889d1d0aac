"""The loop that runs a session, and its background thread."""
