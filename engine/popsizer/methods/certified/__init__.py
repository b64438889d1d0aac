"""The certified method."""
