from argparse import ArgumentParser, Namespace

from popsizer.driver.driver import Driver
from popsizer.session.session import Session
from popsizer_tui.cli import arguments
from popsizer_tui.cli.driving import drive


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_flags(parser, "seed", *arguments.WORKERS, "session", "name", "detach", "json")
    arguments.add_subject(parser)
    arguments.add_goal(parser)


def execute(args: Namespace) -> int:
    session = Session.catalogued(arguments.job_from(args), args.session, name=args.name)
    with arguments.workers_from(args) as workers:
        return drive(Driver(session, workers), args)
