"""A user's Python code: loading, seeding, copying and calling it."""
