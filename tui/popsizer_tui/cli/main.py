"""The `popsizer` command: pick a subcommand, and turn what goes wrong into a message."""

import io
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NamedTuple

from popsizer import PopsizerError, UsageError, __version__
from popsizer.errors import Interrupted
from popsizer.naming import as_flags
from popsizer_tui.cli.parser import CommandParser
from popsizer_tui.console.output import INTERRUPTED, warn


class Command(NamedTuple):
    job: str
    example: str  # the words after the command's name


# Each command is a module in commands/, imported only when it is used.
TOPICS = {
    "one GA": {
        "size": Command(
            "find the population size, with no screen", "--function my_ga.py:run --name mine"
        ),
        "explore": Command(
            "open the explorer on a new job", "--ga ltga --problem trap --length 50"
        ),
        "run": Command(
            "measure the success rate and evaluations at one size",
            "--function my_ga.py:run --size 30 --runs 100",
        ),
    },
    "studies": {
        "compare": Command("size several GAs and compare them", "study.toml --out results"),
        "sweep": Command(
            "find the size with the fewest expected evaluations",
            "--ga sga --problem onemax --length 50 --sizes 10,20,40",
        ),
    },
    "saved sessions": {
        "list": Command("list all sessions", "--json"),
        "show": Command("print a session's result without running anything", "mine"),
        "open": Command("open the explorer on a saved or running session", "mine"),
        "resume": Command("carry a session on, with no screen", "mine --tolerance 5%"),
        "stop": Command("halt a running session, or the study in a folder", "mine"),
        "rename": Command("give a session another name", "mine first-try"),
        "delete": Command("delete a session", "mine"),
        "export": Command("print a session's runs as CSV or JSON", "mine > runs.csv"),
        "import": Command(
            "add runs that were done elsewhere, from a CSV file", "a.csv --name mine"
        ),
        "plan": Command("list a session's next runs, to be done elsewhere", "mine --runs 100"),
    },
    "intervals for a success rate": {
        "interval": Command("five confidence intervals for a success rate", "45 50"),
        "coverage": Command("each interval's coverage and expected width", "--runs 50 --rate 0.9"),
        "binomiality": Command("check that real runs behave like coin tosses", "runs.csv"),
        "lab": Command("open the interval lab", "runs.csv"),
    },
    "teaching": {
        "demo": Command("play a lesson", "stall"),
        "handout": Command("write a lesson or a session as one HTML file", "stall"),
        "worksheet": Command("write questions for a class, with an answer key", "--seed 1"),
        "race": Command("run several methods side by side", "--methods garl certified"),
        "repeat": Command("repeat a simulated sizing, to plan a budget", "--fit mine"),
    },
}
COMMANDS = {name: command for topic in TOPICS.values() for name, command in topic.items()}

ABOUT = """\
Find the population size at which a GA succeeds, and compare GAs fairly.
With no command, it opens the explorer on a demo."""
ENDING = """\
examples:
  popsizer size --ga ltga --problem trap --length 50
  popsizer size --command './my_ga {size} {seed}' --workers auto
  popsizer explore --function my_ga.py:run

`popsizer COMMAND --help` lists a command's options.
`popsizer --version` gives the version."""


def _print_overview() -> None:
    """argparse lays it out, so that it is wrapped and coloured as the commands' help is."""
    usage, layout = "%(prog)s [COMMAND] [OPTIONS]", RawDescriptionHelpFormatter
    parser = ArgumentParser(
        "popsizer", usage, ABOUT, ENDING, formatter_class=layout, add_help=False
    )
    for topic, commands in TOPICS.items():
        group = parser.add_argument_group(topic)
        for name, command in commands.items():
            group.add_argument(name, help=command.job)
    parser.print_help()


def dispatch(arguments: Sequence[str]) -> int:
    first, *rest = arguments or ["explore"]
    if first == "help" and rest:
        first, rest = rest[0], ["--help"]
    if first in ("-h", "--help", "help"):
        _print_overview()
        return 0
    if first in ("--version", "-V", "version"):
        print("popsizer", __version__)
        return 0
    if first.startswith("-"):
        first, rest = "explore", [first, *rest]
    if first not in COMMANDS:
        close = get_close_matches(first[:100].lower(), COMMANDS, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "`popsizer --help` lists them."
        raise UsageError(f"Unknown command {first!r:.80}. {advice}")
    module = import_module(f"popsizer_tui.cli.commands.{first}")
    parser = CommandParser(f"popsizer {first}", *COMMANDS[first])
    module.add_arguments(parser)
    return int(module.execute(parser.read(rest)))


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
