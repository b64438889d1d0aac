from argparse import ArgumentParser, Namespace

from popsizer.session.session import Session
from popsizer_sessions.lock import is_locked
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import warn
from popsizer_tui.console.results import report


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    arguments.add_flags(parser, "json")


def execute(args: Namespace) -> int:
    session = Session.read(args.session)
    if session.path and is_locked(session.path):
        warn("This session is running; here is where it stands.")
    report(session, args.json)
    return 0
