from argparse import ArgumentParser, Namespace

from popsizer.job import Job, SubjectSpec
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer_tui.cli import arguments
lazy from popsizer_tui.cli.launch import launch
lazy from popsizer_tui.explorer.screen import ExplorerScreen

DEMO_SUBJECT = {"ga": "sga", "problem": "onemax", "length": 50}
DEMO_GOAL = {"method": "garl", "max_size": 200}


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_flags(parser, "ascii", "seed", *arguments.WORKERS, "session", "name")
    arguments.add_options(parser, "subject (give one, or none for a demo)", SubjectSpec)
    arguments.add_goal(parser)


def _job(args: Namespace) -> Job:
    if arguments.given(args, SubjectSpec):
        job = arguments.job_from(args)
        build_subject(job.subject).fingerprint()  # a mistyped option or path is refused up front
        return job
    return Job.from_options(DEMO_SUBJECT | DEMO_GOAL | arguments.job_options(args))


def explore(session: Session, args: Namespace, instead: str) -> int:
    screen = ExplorerScreen(session, arguments.worker_options(args))
    return launch(screen, args.ascii, instead)


def execute(args: Namespace) -> int:
    session = Session.catalogued(_job(args), args.session, name=args.name)
    return explore(session, args, "`popsizer size`")
