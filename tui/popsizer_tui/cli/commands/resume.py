from argparse import SUPPRESS, ArgumentParser, Namespace

from popsizer.driver.driver import Driver
from popsizer.job import Goal, SubjectSpec
from popsizer.job.options import options_of
from popsizer.job.subject import OPEN_TO_CHANGE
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
    fixed = options_of(SubjectSpec).keys() - set(OPEN_TO_CHANGE)
    arguments.add_options(parser, "changes to the subject", SubjectSpec, fixed)
    title = "changes to the goal, for later runs (--target and --delta can't change)"
    arguments.add_options(parser, title, Goal, show_defaults=False)
    title = "subject, for a session that has none"
    arguments.add_options(parser, title, SubjectSpec, (*OPEN_TO_CHANGE, "manual"))


def execute(args: Namespace) -> int:
    session = Session.read(args.session)
    job = changed_job(session, arguments.job_options(args) | {"directory": args.directory})
    with arguments.workers_from(args) as workers:
        driver = Driver(session, workers, args.accept_changes)
        driver.change(job)
        return drive(driver, args)
