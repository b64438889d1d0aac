from argparse import SUPPRESS, ArgumentParser, Namespace

from popsizer.driver.driver import Driver
from popsizer.job import Goal
from popsizer.session.changes import changed_job
from popsizer.session.session import Session
from popsizer_tui.cli import arguments
from popsizer_tui.cli.driving import drive


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    arguments.add_flags(parser, *arguments.WORKERS, "detach", "json")
    parser.add_argument("--seed", help=SUPPRESS)
    parser.add_argument("--directory", metavar="DIR", help="where the subject's files are now")
    parser.add_argument(
        "--accept-changes",
        action="store_true",
        help="go on although the subject's code or data has changed",
    )
    title = "changes to the goal, for later runs (--target and --delta can't change)"
    arguments.add_options(parser, title, Goal, show_defaults=False)
    arguments.add_subject(
        parser,
        "subject, for a session that has none. In any other, only --timeout,\n"
        "--deterministic and the patterns (REGEX) can change",
    )


def execute(args: Namespace) -> int:
    session = Session.read(args.session)
    job = changed_job(session, arguments.job_options(args) | {"directory": args.directory})
    with arguments.workers_from(args) as workers:
        driver = Driver(session, workers, args.accept_changes)
        driver.change(job)
        return drive(driver, args)
