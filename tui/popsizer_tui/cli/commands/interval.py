from argparse import ArgumentParser, Namespace

from popsizer import UsageError
from popsizer.job.options import whole
from popsizer.stats.intervals import INTERVALS, interval
from popsizer.text import counted
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, say, table

MOST_RUNS = 10**9


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("successes", metavar="SUCCESSES", help="runs that succeeded")
    parser.add_argument("runs", metavar="RUNS", help="all runs")
    arguments.add_flags(parser, "confidence", "json")


def _count(name: str, written: str, least: int) -> int:
    try:
        return int(whole(least, MOST_RUNS)(written))
    except ValueError as error:
        raise UsageError(f"{name} must be {error}, not {written!r:.80}.") from None


def execute(args: Namespace) -> int:
    successes, runs = _count("SUCCESSES", args.successes, 0), _count("RUNS", args.runs, 1)
    confidence = arguments.confidence_from(args)
    ends = {method: interval(successes, runs, method, confidence) for method in INTERVALS}
    if args.json:
        print_json(ends)
        return 0
    # Enough places to tell the ends apart however many runs there are.
    places = max(4, len(str(runs)))
    rows = [
        (INTERVALS[method].title, *(f"{value:.{places}f}" for value in (low, high, high - low)))
        for method, (low, high) in ends.items()
    ]
    say(f"{successes:,} of {counted(runs, 'run')} succeeded: rate {successes / runs:.{places}f}\n")
    say(table((f"{100 * confidence:.10g}% interval", "low", "high", "width"), rows, left=[0]))
    return 0
