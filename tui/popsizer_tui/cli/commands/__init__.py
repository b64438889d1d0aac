"""One module a command, with `add_arguments(parser)` and `execute(args) -> exit status`."""
