import time
from argparse import ArgumentParser, Namespace

from popsizer.session.listing import Entry, list_sessions
from popsizer.text import one_line, size_range
from popsizer_sessions.catalogue import home, running_studies
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, say, say_wrapped, screen_width, table

HEADINGS = ("name", "state", "runs", "left", "size", "n*", "method", "changed", "subject")
LEFT_ALIGNED = {"name", "state", "n*", "method", "changed", "subject"}
DROPPED_FIRST = ("subject", "changed", "method", "left")  # where the terminal is narrow


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_flags(parser, "json")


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


def _fitted_table(entries: list[Entry]) -> str:
    """With as many columns as the terminal has room for."""
    columns = dict(zip(HEADINGS, zip(*map(_row, entries), strict=True), strict=True))
    optional = list(DROPPED_FIRST)
    while True:
        left = {place for place, heading in enumerate(columns) if heading in LEFT_ALIGNED}
        text = table(list(columns), list(zip(*columns.values(), strict=True)), left)
        if not optional or max(map(len, text.splitlines())) <= screen_width():
            return text
        del columns[optional.pop(0)]


def _as_json(entry: Entry) -> dict[str, object]:
    fields = {name: value for name, value in entry._asdict().items() if name != "origin"}
    origin = entry.origin
    return fields | {
        "forked_at": origin and origin.run,
        "changes": origin.changes if origin else {},
    }


def execute(args: Namespace) -> int:
    entries = list_sessions()
    if args.json:
        print_json(list(map(_as_json, entries)))
        return 0
    studies = running_studies()
    if entries:
        say(_fitted_table(entries))
        for entry in entries:
            if entry.origin:
                say_wrapped(
                    f"{entry.name} is a fork of {entry.parent or 'a session that is not listed'} "
                    f"at run {entry.origin.run:,}: {one_line(entry.origin.describe(), 100)}."
                )
    elif not studies:
        say(f"No sessions in {home()} yet. `popsizer size` or the explorer starts one.")
    for folder, progress in studies.items():
        say_wrapped(f"A study is running in {folder}" + (f": {progress}" if progress else ""))
    return 0
