"""Studies in a terminal: printed, and as a live screen. Only the screen needs Textual."""
