"""Plain terminal output and background jobs, for commands and screens. No Textual here."""
