"""Jobs and runs as log records, and back. Reading raises ValueError for a record that is off."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple, Self

from popsizer.job import Job
from popsizer.job.goal import LARGEST_SIZE
from popsizer.job.options import text
from popsizer.outcome import Run
from popsizer.session.history import History
from popsizer_sessions.framing import Record

LONGEST_RUN = 1e9  # seconds


class Origin(NamedTuple):
    """Where a fork comes from."""

    parent: str | None  # the path that it had then; None if it had no file
    created: float  # when the parent was, which identifies it after a rename
    run: int  # how many of its runs the fork kept
    changes: dict[str, tuple[Any, Any]]  # each option's old and new value; None means not set

    @classmethod
    def from_header(cls, header: Mapping[str, Any]) -> Self | None:
        match header.get("fork"):
            case None:
                return None
            case [str() | None as parent, float(created), int(run), dict(changes)]:
                pairs = {str(name): (old, new) for name, (old, new) in changes.items()}
                return cls(parent, created, run, pairs)
        raise ValueError("it describes no fork")

    def describe(self) -> str:
        """The changes in words, such as "alpha 0.1 to 0"."""
        words = [
            f"{name} {_shown(old)} to {_shown(new)}" for name, (old, new) in self.changes.items()
        ]
        return ", ".join(words) or "no change"


def _shown(value: Any) -> str:
    if value is None:
        return "unset"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


class ImportedFile(NamedTuple):
    """What a later import needs in order to recognise the rows of an earlier one."""

    path: str
    runs: int  # how many the session had after it
    rows: bytes  # packed, as only an import reads them


@contextmanager
def gc_paused() -> Iterator[None]:
    """Searching a million new runs for reference cycles takes half as long as making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def job_fields(job: Job) -> dict[str, Any]:
    schedule = [list(entry) for entry in job.schedule]
    return {"job": job.to_options(), "directory": job.subject.directory, "schedule": schedule}


def read_job(fields: Mapping[str, Any]) -> Job:
    match fields:
        case {"job": {"seed": int()} as options, "directory": directory, "schedule": list(pairs)}:
            job = Job.from_options(options, text(directory))
            return job.measuring(pairs) if pairs else job
    raise ValueError("it describes no job")


def run_fields(run: Run) -> list[Any]:
    """Leaves out `imported`, which the kind of record tells, and an `elapsed` that is not set."""
    return list(run[: -2 if run.elapsed is None else -1])


def read_run(fields: Sequence[Any]) -> Run:
    run = Run(*fields)
    size, seed, success, evaluations, generations, fitness, late, seconds = run[:8]
    forecast, elapsed, imported = run[8:]
    if not (
        (type(size) is int and 0 < size <= LARGEST_SIZE)
        and (type(seed) is int or (seed is None and imported))
        and type(success) is type(late) is type(imported) is bool
        and (evaluations is None or type(evaluations) is int)
        and (generations is None or type(generations) is int)
        and (fitness is None or type(fitness) is float)
        and (type(seconds) is float and 0 <= seconds < LONGEST_RUN)
        and (forecast is None or (type(forecast) is float and 0 < forecast < 1))
        and (elapsed is None or (type(elapsed) is float and 0 <= elapsed < LONGEST_RUN))
    ):
        raise ValueError("a run has impossible values")
    return run


def read_imported(rows: list[Any]) -> list[Run]:
    runs = [read_run([*row, None, True]) for row in rows]
    if any(run.forecast is None for run in runs):
        raise ValueError("an imported run has no forecast")
    return runs


def _run_records(runs: list[Run]) -> Iterator[Record]:
    for imported, stretch in groupby(runs, key=attrgetter("imported")):
        if imported:
            yield ["imported", [run[:-2] for run in stretch]]
        else:
            yield from (["run", *run_fields(run)] for run in stretch)


def history_records(history: History) -> Iterator[Record]:
    """The records that follow a header for the history's first job."""
    written = 0
    for start, job in history.stages[1:]:
        yield from _run_records(history.runs[written:start])
        yield ["job", job_fields(job)]
        written = start
    yield from _run_records(history.runs[written:])
