"""A session's consumed runs as rows."""

from collections.abc import Iterator
from typing import Any

from popsizer.outcome import Run
from popsizer.session.history import History


def columns(history: History, times: bool = False) -> list[str]:
    """Without `times`, the rows depend on the job and its seed alone, and can be compared."""
    names = [name for name in Run._fields if times or name != "seconds"]
    return ["run", *names, *["instance"] * bool(history.job.subject.instance)]


def rows(history: History, times: bool = False) -> Iterator[dict[str, Any]]:
    subject = history.job.subject
    for number, run in enumerate(history.runs, start=1):
        row = {"run": number, **run._asdict()}
        if not times:
            del row["seconds"]
        if subject.instance:
            row["instance"] = subject.instance_for(run.seed)
        yield row
