import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from popsizer.errors import UsageError
from popsizer.naming import as_flags
from popsizer.session.export import columns, rows
from popsizer.session.session import Session
from popsizer.sheets import SheetRow, write_csv
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import say
lazy from popsizer.api.tables import export_ioh


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("csv", "json", "ioh"),
        default="csv",
        help="ioh is IOHprofiler's, and also takes a study's folder as SESSION (default csv)",
    )
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="short for --format json"
    )
    parser.add_argument("--out", metavar="DIR", help="the folder to make for --format ioh")
    parser.add_argument("--times", action="store_true", help="add each run's seconds")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add each run's sentence and interval, and GARL's smoothed rate and hand-overs",
    )


def _write_json(runs: Iterable[SheetRow]) -> None:
    """One run a line, so that a long session is never held in memory twice."""
    sys.stdout.write("[")
    for number, row in enumerate(runs):
        sys.stdout.write((",\n" if number else "\n") + json.dumps(row))
    sys.stdout.write("\n]\n")


def execute(args: Namespace) -> int:
    if (args.format == "ioh") != bool(args.out):
        raise UsageError("--format ioh and --out DIR go together. To save CSV, add > runs.csv")
    if args.out:
        export_ioh(args.session, args.out)
        say(f"Wrote {args.out}")
        return 0
    session = Session.read(args.session)
    history = (session.sizing() if args.explain else session).state.history
    runs = rows(history, args.times, args.explain)
    if args.explain:
        runs = (row | {"sentence": as_flags(row["sentence"])} for row in runs)
    if args.format == "json":
        _write_json(runs)
    else:
        write_csv(sys.stdout, runs, columns(history, args.times, args.explain))
    return 0
