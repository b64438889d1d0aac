from argparse import ArgumentParser, Namespace

from popsizer.session.session import Session
from popsizer_tui.cli import arguments
from popsizer_tui.cli.commands.explore import explore


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    arguments.add_ascii(parser)
    arguments.add_workers(parser)


def execute(args: Namespace) -> int:
    return explore(Session.read(args.session), args, "popsizer resume` or `popsizer show")
