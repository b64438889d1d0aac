"""Child processes for users' code: starting them, reading their output and ending them."""
