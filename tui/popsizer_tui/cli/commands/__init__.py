"""One module a command, with `add_arguments(parser)` and `execute(args) -> exit status`."""

COMMANDS = {
    "explore": "open the explorer on a new job",
    "size": "find the population size, with no screen",
    "open": "open the explorer on a saved or running session",
    "resume": "carry a session on, with no screen",
    "show": "print a session's result without running anything",
    "list": "list all sessions",
    "stop": "halt a running session, or the study in a folder",
    "export": "write a session's runs as CSV or JSON",
    "run": "measure the success rate and evaluations at one size",
    "compare": "size several GAs and compare them",
    "sweep": "find the size with the fewest expected evaluations",
    "interval": "five confidence intervals for a success rate",
    "coverage": "each interval's coverage and expected width",
    "binomiality": "check that real runs behave like coin tosses",
    "lab": "open the interval lab",
    "demo": "play a lesson",
    "race": "run several methods side by side",
    "repeat": "repeat a simulated sizing, to plan a budget",
}
