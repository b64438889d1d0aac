"""Pages for a class, each one self-contained HTML file: handouts and worksheets."""
