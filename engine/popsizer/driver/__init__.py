"""The loop that runs sessions, its background thread and its workers."""
