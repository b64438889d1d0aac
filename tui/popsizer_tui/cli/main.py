"""The `popsizer` command: pick a subcommand, and turn what goes wrong into a message."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

from popsizer import PopsizerError, UsageError, __version__
from popsizer.errors import Interrupted
from popsizer.naming import as_flags
from popsizer_tui.cli.parser import Parser
from popsizer_tui.console.output import INTERRUPTED, warn

# Each is a module in commands/, imported only when it is used.
COMMANDS = {
    "explore": "open the explorer on a new job",
    "size": "find the population size, with no screen",
    "open": "open the explorer on a saved or running session",
    "resume": "carry a session on, with no screen",
    "show": "print a session's result without running anything",
    "list": "list all sessions",
    "stop": "halt a running session, or the study in a folder",
    "rename": "give a session another name",
    "delete": "delete a session",
    "import": "add runs that were done elsewhere, from a CSV file",
    "plan": "list the next runs of a session, to be done elsewhere",
    "export": "write a session's runs as CSV or JSON",
    "run": "measure the success rate and evaluations at one size",
    "compare": "size several GAs and compare them",
    "sweep": "find the size with the fewest expected evaluations",
    "interval": "five confidence intervals for a success rate",
    "coverage": "each interval's coverage and expected width",
    "binomiality": "check that real runs behave like coin tosses",
    "lab": "open the interval lab",
    "demo": "play a lesson",
    "handout": "write a lesson or a session as one HTML file",
    "worksheet": "write questions for a class, with an answer key",
    "race": "run several methods side by side",
    "repeat": "repeat a simulated sizing, to plan a budget",
}

OVERVIEW = """\
usage: popsizer [COMMAND] [OPTIONS]

Find the population size at which a GA succeeds, and compare GAs fairly.
With no command, it opens the explorer on a demo.

commands:
{commands}

examples:
  popsizer size --ga ltga --problem trap --length 50
  popsizer size --command './my_ga {{size}} {{seed}}' --workers auto
  popsizer explore --function my_ga.py:run

`popsizer COMMAND --help` lists a command's options; `popsizer --version` gives the version."""


def dispatch(arguments: Sequence[str]) -> int:
    first, *rest = arguments or ["explore"]
    if first == "help" and rest:
        first, rest = rest[0], ["--help"]
    if first in ("-h", "--help", "help"):
        listed = "\n".join(f"  {name:<13}{job}" for name, job in COMMANDS.items())
        print(OVERVIEW.format(commands=listed))
        return 0
    if first in ("--version", "version"):
        print("popsizer", __version__)
        return 0
    if first.startswith("-"):
        first, rest = "explore", [first, *rest]
    if first not in COMMANDS:
        close = get_close_matches(first[:100].lower(), COMMANDS, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "`popsizer --help` lists them."
        raise UsageError(f"Unknown command {first!r:.80}. {advice}")
    command, job = import_module(f"popsizer_tui.cli.commands.{first}"), COMMANDS[first]
    parser = Parser(f"popsizer {first}", f"{job[0].upper()}{job[1:]}.")
    command.add_arguments(parser)
    return int(command.execute(parser.read(rest)))


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except PopsizerError as error:
        warn(f"popsizer: {as_flags(str(error))}")
        return error.exit_status
    except KeyboardInterrupt, Interrupted:
        return INTERRUPTED
    except OSError as error:
        # Python would try to flush again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        warn(f"popsizer: {error}")
        return 1
    finally:
        if arguments is None:  # all is saved, so a late Ctrl+C needs no traceback
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    return status


if __name__ == "__main__":
    sys.exit(main())
