"""Jobs and runs as log records, and back. Reading raises ValueError for a record that is off."""

from collections.abc import Iterator, Mapping
from typing import Any

from popsizer.job import Job
from popsizer.job.goal import LARGEST_SIZE
from popsizer.job.options import text
from popsizer.outcome import Run
from popsizer.session.history import History
from popsizer_sessions.framing import Record


def job_fields(job: Job) -> dict[str, Any]:
    schedule = [list(entry) for entry in job.schedule]
    return {"job": job.to_options(), "directory": job.subject.directory, "schedule": schedule}


def read_job(fields: Mapping[str, Any]) -> Job:
    match fields:
        case {"job": {"seed": int()} as options, "directory": directory, "schedule": list(pairs)}:
            job = Job.from_options(options, text(directory))
            return job.measuring(pairs) if pairs else job
    raise ValueError("it describes no job")


def read_run(fields: list[Any]) -> Run:
    run = Run._make(fields)
    size, seed, success, evaluations, generations, best_fitness, out_of_time, seconds, q = run
    if not (
        type(size) is type(seed) is int
        and 0 < size <= LARGEST_SIZE
        and type(success) is type(out_of_time) is bool
        and (evaluations is None or type(evaluations) is int)
        and (generations is None or type(generations) is int)
        and (best_fitness is None or type(best_fitness) is float)
        and (type(seconds) is float and 0 <= seconds < 1e9)
        and (q is None or (type(q) is float and 0 < q < 1))
    ):
        raise ValueError("a run has impossible values")
    return run


def history_records(history: History) -> Iterator[Record]:
    """The records that follow a header for the history's first job."""
    written = 0
    for start, job in history.stages[1:]:
        yield from (["run", *run] for run in history.runs[written:start])
        yield ["job", job_fields(job)]
        written = start
    yield from (["run", *run] for run in history.runs[written:])
