import time
from argparse import ArgumentParser, Namespace

from popsizer.session.listing import Entry, list_sessions
from popsizer.text import one_line, size_range
from popsizer_sessions.catalogue import home
from popsizer_tui.cli import arguments
from popsizer_tui.cli.output import print_json, say, table

HEADINGS = ("name", "state", "runs", "left", "size", "n*", "method", "changed", "subject")


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_json(parser)


def _row(entry: Entry) -> tuple[object, ...]:
    if entry.status == "unreadable":
        return (entry.name, entry.state, *[None] * 6, entry.subject)
    return (
        entry.name,
        entry.state,
        f"{entry.runs:,}",
        f"~{entry.runs_left:,}" if entry.runs_left else None,
        entry.size or (entry.estimate and f"~{entry.estimate}"),
        entry.interval and size_range(entry.interval),
        entry.method,
        time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.modified)),
        one_line(entry.subject, 60),
    )


def execute(args: Namespace) -> int:
    entries = list_sessions()
    if args.json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        say(table(HEADINGS, [_row(entry) for entry in entries], left={0, 1, 5, 6, 7, 8}))
    else:
        say(f"No sessions in {home()} yet. `popsizer size` or the explorer starts one.")
    return 0
