"""The catalogue at a glance: each session's header and newest progress record, with no replay."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.job import SubjectSpec
from popsizer.job.options import options_of
from popsizer.session.records import Origin
from popsizer_sessions import catalogue
from popsizer_sessions.errors import SessionError
from popsizer_sessions.lock import is_locked
from popsizer_sessions.reader import LogReader


class Entry(NamedTuple):
    name: str
    session: str  # the path
    modified: float
    status: str = "unfinished"  # as in a result, or "measured", or "unreadable"
    running: bool = False
    failed: bool = False  # paused by an error
    subject: str = ""  # for an unreadable file, the cause
    method: str = ""
    runs: int = 0
    runs_left: int | None = None
    size: int | None = None
    estimate: int | None = None
    interval: tuple[int, int | None] | None = None
    likely: tuple[int, int | None] | None = None  # where the fitted curve puts n*
    target: float | None = None
    created: float | None = None
    origin: Origin | None = None  # set for a fork
    parent: str | None = None  # the name that a fork's parent has now, if it still exists

    @property
    def state(self) -> str:
        """One word for a table."""
        if self.running and self.status == "unfinished":  # a finished one is merely open
            return "running"
        return "error" if self.failed else self.status


def list_sessions() -> list[Entry]:
    """Newest first."""
    entries = sorted(map(describe, catalogue.paths()), key=lambda entry: -entry.modified)
    # A copy of a session has the same time of creation, so the recorded path is tried first.
    names = {
        (entry.created, path): entry.name for entry in entries for path in (None, entry.session)
    }
    for place, entry in enumerate(entries):
        if origin := entry.origin:
            parent = names.get((origin.created, origin.parent)) or names.get((origin.created, None))
            entries[place] = entry._replace(parent=parent)
    return entries


def find_parent(origin: Origin) -> Path | None:
    """The file that a fork came from, even if it has been renamed since."""
    if origin.parent:
        for path in [Path(origin.parent), *catalogue.paths()]:
            with suppress(SessionError, ValueError):
                if LogReader(path).header.get("created") == origin.created:
                    return path
    return None


def describe(path: Path) -> Entry:
    modified = 0.0
    with suppress(OSError):
        modified = os.path.getmtime(path)  # noqa: PTH204
    entry = Entry(catalogue.name_of(path), str(path), modified)
    try:
        return _filled_in(entry, LogReader(path))
    except SessionError as error:
        return entry._replace(status="unreadable", subject=str(error))
    except ValueError, TypeError, LookupError, AttributeError, OverflowError:
        return entry._replace(status="unreadable", subject=f"{path} is damaged.")


def _filled_in(entry: Entry, reader: LogReader) -> Entry:
    options, subject_names = reader.header["job"], options_of(SubjectSpec)
    subject = SubjectSpec.from_options({k: v for k, v in options.items() if k in subject_names})
    record = reader.newest("progress")
    progress: dict[str, Any] = record[1] if record else {}

    def count(name: str) -> int | None:
        return None if progress.get(name) is None else int(progress[name])

    def span(name: str) -> tuple[int, int | None] | None:
        low, high = progress.get(name) or (None, None)
        return None if low is None else (int(low), None if high is None else int(high))

    return entry._replace(
        status=str(progress.get("status", entry.status)),
        running=is_locked(reader.path),
        failed=bool(progress.get("failed")),
        subject=str(progress.get("subject", subject.label)),
        method="" if reader.header["schedule"] else str(progress.get("method", options["method"])),
        runs=count("runs") or 0,
        runs_left=count("runs_left"),
        size=count("size"),
        estimate=None if progress.get("status") == "out_of_range" else count("estimate"),
        interval=span("interval"),
        likely=span("likely"),
        target=None if reader.header["schedule"] else float(options["target"]),
        created=float(reader.header["created"]),
        origin=Origin.from_header(reader.header),
    )
