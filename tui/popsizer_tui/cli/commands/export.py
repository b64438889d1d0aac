import csv
import json
import sys
from argparse import ArgumentParser, Namespace

from popsizer.session.export import columns, rows
from popsizer.session.history import History
from popsizer.session.session import Session
from popsizer.text import csv_cell
from popsizer_tui.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    parser.add_argument(
        "--format", type=str.lower, choices=("csv", "json"), default="csv", help="(default csv)"
    )
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="short for --format json"
    )
    parser.add_argument("--times", action="store_true", help="add each run's seconds")


def _write_csv(history: History, times: bool) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns(history, times))
    writer.writerows(map(csv_cell, row.values()) for row in rows(history, times))


def _write_json(history: History, times: bool) -> None:
    """One run a line, so that a long session is never held in memory twice."""
    sys.stdout.write("[")
    for number, row in enumerate(rows(history, times)):
        sys.stdout.write((",\n" if number else "\n") + json.dumps(row))
    sys.stdout.write("\n]\n")


def execute(args: Namespace) -> int:
    write = _write_json if args.format == "json" else _write_csv
    write(Session.read(args.session).state.history, args.times)
    return 0
