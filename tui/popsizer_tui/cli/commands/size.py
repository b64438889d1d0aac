from argparse import ArgumentParser, Namespace

from popsizer.driver.driver import Driver
from popsizer.session.session import Session
from popsizer_tui.cli import arguments
from popsizer_tui.cli.driving import drive


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_seed(parser)
    arguments.add_workers(parser)
    arguments.add_new_session(parser)
    arguments.add_detach(parser)
    arguments.add_json(parser)
    arguments.add_subject(parser)
    arguments.add_goal(parser)


def execute(args: Namespace) -> int:
    session = Session.catalogued(arguments.job_from(args), args.session, name=args.name)
    with arguments.workers_from(args) as workers:
        return drive(Driver(session, workers), args)
