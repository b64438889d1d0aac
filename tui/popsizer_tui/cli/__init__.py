"""The command line. Nothing here imports Textual until a command opens a screen."""
