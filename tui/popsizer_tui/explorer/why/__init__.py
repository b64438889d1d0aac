"""The reason for each method's decision, as lines of text."""
