"""A user's GA as a program: its command line and its output."""
