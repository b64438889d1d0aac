from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from popsizer import RunError
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.stats.measurement import measure
from popsizer.subjects import build_subject
from popsizer.subjects.trial import Trial
from popsizer_tui.cli import arguments
from popsizer_tui.cli.driving import drive
from popsizer_tui.console.output import print_json, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--size", required=True, metavar="N", help="population size")
    parser.add_argument(
        "--runs",
        default=100,
        metavar="R",
        help="how many (default 100); 1 shows the call, its output and what was read",
    )
    arguments.add_flags(parser, "seed", *arguments.WORKERS)
    parser.add_argument("--session", metavar="PATH", help="also save the runs, to resume or export")
    parser.add_argument("--name", help="also save the runs, under this name in `popsizer list`")
    arguments.add_flags(parser, "json")
    arguments.add_subject(parser)


def execute(args: Namespace) -> int:
    job = arguments.job_from(args).measuring([(args.size, args.runs)])
    with arguments.workers_from(args) as workers:
        size, runs = job.schedule[0]
        if runs == 1 and not (args.session or args.name or args.scheduler):
            _try_once(job, size, args.json)
            return 0
        session = Session.saved_if_named(job, args.session, args.name)
        return drive(Driver(session, workers), args)


def _trial(job: Job, size: int, seed: int) -> Trial:
    # A compiled GA runs in another thread, so that this one can still see Ctrl+C.
    with ThreadPoolExecutor(1) as thread, closing(build_subject(job.subject)) as subject:
        subject.prepare()
        return thread.submit(subject.trial, size, seed).result()


def _try_once(job: Job, size: int, as_json: bool) -> None:
    seed = job.run_seed(size, 0)
    call, output, outcome, error = _trial(job, size, seed)
    if not as_json:
        say(f"Ran: {call}")
        if output:
            say(f"Output:\n{output.rstrip()}")
    if outcome is None:
        raise RunError(error)
    if as_json:
        measured = measure(size, [Run(size, seed, *outcome, 0.0)], job.seed)
        print_json(measured.to_json() | {"call": call, "output": output})
    else:
        say(f"Read: {outcome}")
