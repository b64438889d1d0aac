import threading
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from popsizer.classroom import DEMO_JOB
from popsizer.classroom.fitted import fitted_job
from popsizer.classroom.repeat import USUAL_REPEATS, Repeater, parse_repeats
from popsizer.classroom.tally import Tally
from popsizer.job import Goal, Job, parse_seed
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.text import counted, one_line
from popsizer_tui.classroom import tally_words as words
from popsizer_tui.cli import arguments
from popsizer_tui.console.background import stopping_on_signals
from popsizer_tui.console.output import INTERRUPTED, print_json, say, say_facts
from popsizer_tui.console.progress import ProgressLine
lazy from popsizer_tui.classroom.repeat import RepeatScreen
lazy from popsizer_tui.cli.launch import launch

REPORT_SECONDS = 0.2


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--curve",
        metavar="logistic:A,X0|FILE.csv",
        help="the true curve (default: the opening demo's, with GARL and N 200)",
    )
    source.add_argument(
        "--fit", metavar="SESSION", help="take a saved sizing's goal, and fit a curve to its bars"
    )
    parser.add_argument(
        "--repeats", default=USUAL_REPEATS, metavar="R", help="sizings to do (default %(default)s)"
    )
    arguments.add_flags(parser, "seed")
    parser.add_argument("--workers", metavar="K|auto", help="processes (default auto)")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print the result as JSON")
    output.add_argument("--live", action="store_true", help="watch the histograms fill")
    arguments.add_flags(parser, "ascii")
    arguments.add_goal(parser)


def execute(args: Namespace) -> int:
    job, origin = _job(args)
    repeats = parse_repeats(args.repeats)
    if args.live:
        screen = RepeatScreen(Session(job), repeats, args.workers, origin)
        return launch(screen, args.ascii, "`popsizer repeat`")
    tally = _repeat(job, repeats, args.workers)
    if args.json:
        print_json(tally.to_json() | {"note": origin or None})
    else:
        _print(tally, origin)
    return 0 if len(tally.sizings) == repeats else INTERRUPTED


def _job(args: Namespace) -> tuple[Job, str]:
    changes = arguments.given(args, Goal)
    if args.fit is None:
        subject = DEMO_JOB if args.curve is None else {"curve": args.curve}
        return Job.from_options(subject | changes | {"seed": args.seed}), ""
    job, origin = fitted_job(Session.read(args.fit).sizing())
    return replace(job, goal=job.goal.changed(**changes), seed=parse_seed(args.seed)), origin


def _repeat(job: Job, repeats: int, workers: str | None) -> Tally:
    signalled = threading.Event()
    with (
        stopping_on_signals(signalled.set),
        Repeater(job, repeats, workers) as repeater,
        ProgressLine() as line,
    ):
        while not (repeater.wait(REPORT_SECONDS) or signalled.is_set()):
            line.show(f"{len(repeater.tally().sizings):,} of {counted(repeats, 'repeat')}")
        return repeater.tally()


def _print(tally: Tally, origin: str) -> None:
    job, goal = tally.job, tally.job.goal
    limit = f"budget {goal.budget}" if goal.only_has_budget else f"tolerance {goal.tolerance}"
    facts = {
        "curve": f"{one_line(job.subject.label)}, {words.true_size_words(tally.true_size)}",
        "goal": f"success rate {goal.target:g}, {limit}",
        "method": f"{METHODS[goal.method].title}, seed {job.seed}",
        "runs": words.runs_words(tally),
        "answers": words.answer_words(tally),
        "errors": words.error_words(tally),
        "no answer": words.unfinished_words(tally),
    }
    say_facts(counted(len(tally.sizings), "sizing"), facts)
    if origin:
        say(f"Note: {origin} The real cost differs as far as the real curve does.")
