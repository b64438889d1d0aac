"""The Python calls. Keywords are the command line's flags."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from popsizer.driver.driver import Driver
from popsizer.driver.headless import run_to_end
from popsizer.errors import UsageError
from popsizer.job import Job
from popsizer.session.export import rows
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.stats.measurement import Measurement
from popsizer.workers.workers import Workers

Function = Callable[..., Any] | str


def _new_session(job: Job, path: str | Path | None) -> Session:
    return Session(job) if path is None else Session.catalogued(job, path)


def size(
    function: Function | None = None,
    *,
    session: str | Path | None = None,
    workers: int | str | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Find the size at which `function(size, seed)`, or another subject, reaches the target.

    Nothing is written unless `session` is a path. Raises UsageError for a job that makes no
    sense, and RunError for a run that gave no outcome.
    """
    opened = _new_session(Job.from_options({"function": function, **options}), session)
    with Workers(workers, scheduler, executor=executor) as pool:
        run_to_end(Driver(opened, pool))
    return opened.result()


def resume(
    session: str | Path,
    function: Callable[..., Any] | None = None,
    *,
    accept_changes: bool = False,
    workers: int | str | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **changes: Any,
) -> Result:
    """Carry a saved sizing on. One that was begun on a Python object needs that object again."""
    opened = Session.read(session).sizing()
    job = opened.job.changed(**changes)
    if function is not None:
        role = "function" if job.subject.function else "problem"
        if not str(getattr(job.subject, role)).startswith("<python>:"):
            raise UsageError(f"This session runs {job.subject.label}, and takes no function.")
        objects: dict[str, Any] = {role: function}
        job = replace(job, subject=replace(job.subject, **objects))
    with Workers(workers, scheduler, executor=executor) as pool:
        driver = Driver(opened, pool, accept_changes)
        driver.change(job)
        run_to_end(driver)
    return opened.result()


def run(
    function: Function | None = None,
    *,
    size: int,
    runs: int = 100,
    session: str | Path | None = None,
    workers: int | str | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Measurement:
    """Measure the success rate and the evaluations at one size."""
    job = Job.from_options({"function": function, **options}).measuring([(size, runs)])
    opened = _new_session(job, session)
    with Workers(workers, scheduler, executor=executor) as pool:
        run_to_end(Driver(opened, pool))
    return opened.measurements()[0]


def show(session: str | Path) -> Result:
    """Where a saved sizing stands. Runs and imports nothing that the session names."""
    return Session.read(session).sizing().result()


def export(session: str | Path, times: bool = False) -> list[dict[str, Any]]:
    """Every consumed run of a saved session, in order."""
    return list(rows(Session.read(session).state.history, times))
