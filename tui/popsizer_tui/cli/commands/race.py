import sys
import threading
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor

from popsizer.classroom import DEMO_JOB
from popsizer.classroom.race import Race, parse_methods, refuse_untaken
from popsizer.errors import Interrupted
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.methods import METHODS
from popsizer.text import counted, one_line, size_range
from popsizer_tui.cli import arguments
from popsizer_tui.console.background import stopping_on_signals
from popsizer_tui.console.output import INTERRUPTED, print_json, say, table
from popsizer_tui.console.progress import ProgressLine
lazy from popsizer_tui.classroom.race import RaceScreen
lazy from popsizer_tui.cli.launch import launch

REPORT_SECONDS = 0.2


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--methods",
        nargs="+",
        default=list(METHODS),
        metavar="NAME",
        help=f"two or more of {', '.join(METHODS)} (default: all)",
    )
    arguments.add_flags(parser, "seed", *arguments.WORKERS)
    parser.add_argument("--text", action="store_true", help="print the outcome, with no screen")
    arguments.add_flags(parser, "json", "ascii")
    arguments.add_subject(parser)
    arguments.add_goal(parser, leave_out=("method",))


def execute(args: Namespace) -> int:
    methods = parse_methods(args.methods)
    subject, options = arguments.given(args, SubjectSpec), arguments.given(args, Goal)
    refuse_untaken(methods, options)
    if not subject:
        subject = {"curve": DEMO_JOB["curve"]}
        options.setdefault("max_size", DEMO_JOB["max_size"])
    job = Job.from_options(subject | {"seed": args.seed})
    with arguments.workers_from(args) as workers:
        race = Race(job, methods, options, workers)
        if args.json or args.text or not sys.stdout.isatty():
            finished = _run(race)
            if args.json:
                _print_json(race)
            else:
                _print_table(race)
            return 0 if finished else INTERRUPTED
        return launch(RaceScreen(race), args.ascii, "`popsizer race --text`")


def _run(race: Race) -> bool:
    signalled = threading.Event()
    # In another thread, as a compiled GA would keep Ctrl+C from this one.
    with race, stopping_on_signals(signalled.set), ProgressLine() as line:
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(race.run)
            running.add_done_callback(lambda _: signalled.set())
            while not signalled.wait(REPORT_SECONDS):
                line.show(counted(race.distinct_runs, "run"))
            race.interrupt()
        try:
            running.result()
        except Interrupted:
            return False
    return True


def _print_json(race: Race) -> None:
    print_json(
        {
            "true_size": race.true_size,
            "distinct_runs": race.distinct_runs,
            "results": [result.to_json() | {"right": right} for result, right in race.standings()],
        }
    )


def _print_table(race: Race) -> None:
    job = race.job
    say(f"{one_line(job.subject.label)}, tolerance {job.goal.tolerance}, seed {job.seed}")
    rows = [
        (
            METHODS[result.method].title,
            f"{result.runs:,}",
            result.size,
            size_range(result.interval),
            {True: "right", False: "wrong", None: result.status.replace("_", " ")}[right],
        )
        for result, right in race.standings()
    ]
    say(table(("method", "runs", "answer", "n* is", "outcome"), rows, left=(0, 3, 4)))
    if race.is_simulated:
        say(f"The true n* is {race.true_size or 'above the ceiling'}.")
