"""Statistics on runs, free of I/O."""
