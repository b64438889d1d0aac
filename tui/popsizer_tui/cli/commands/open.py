from argparse import ArgumentParser, Namespace

from popsizer.session.session import Session
from popsizer_sessions import catalogue
from popsizer_tui.cli import arguments
from popsizer_tui.cli.commands.explore import explore


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "session",
        nargs="?",
        metavar="SESSION",
        help="a path, or a name from `popsizer list` (default: the latest)",
    )
    arguments.add_flags(parser, "ascii", *arguments.WORKERS)


def execute(args: Namespace) -> int:
    session = Session.read(args.session or catalogue.newest())
    return explore(session, args, "`popsizer resume` or `popsizer show`")
