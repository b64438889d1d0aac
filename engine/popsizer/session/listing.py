"""The catalogue at a glance: each session's header and newest progress record, with no replay."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.job import SubjectSpec
from popsizer.job.options import options_of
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

    @property
    def state(self) -> str:
        """One word for a table."""
        if self.running and self.status == "unfinished":  # a finished one is merely open
            return "running"
        return "error" if self.failed else self.status


def list_sessions() -> list[Entry]:
    """Newest first."""
    return sorted(map(describe, catalogue.paths()), key=lambda entry: -entry.modified)


def describe(path: Path) -> Entry:
    modified = 0.0
    with suppress(OSError):
        modified = os.path.getmtime(path)  # noqa: PTH204
    entry = Entry(catalogue.name_of(path), str(path), modified)
    try:
        return _filled_in(entry, LogReader(path))
    except SessionError as error:
        return entry._replace(status="unreadable", subject=str(error))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        return entry._replace(status="unreadable", subject=f"{path} is damaged.")


def _filled_in(entry: Entry, reader: LogReader) -> Entry:
    options, subject_names = reader.header["job"], options_of(SubjectSpec)
    subject = SubjectSpec.from_options({k: v for k, v in options.items() if k in subject_names})
    record = reader.newest("progress")
    progress: dict[str, Any] = record[1] if record else {}

    def count(name: str) -> int | None:
        return None if progress.get(name) is None else int(progress[name])

    low, high = progress.get("interval", (None, None))
    return entry._replace(
        status=str(progress.get("status", entry.status)),
        running=is_locked(reader.path),
        failed=bool(progress.get("failed")),
        subject=subject.label,
        method="" if reader.header["schedule"] else str(progress.get("method", options["method"])),
        runs=count("runs") or 0,
        runs_left=count("runs_left"),
        size=count("size"),
        estimate=count("estimate"),
        interval=None if low is None else (int(low), None if high is None else int(high)),
    )
