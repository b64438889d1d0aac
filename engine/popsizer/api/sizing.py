"""The Python calls that size or measure one GA. Keywords are the command line's flags."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, TypedDict, Unpack

from popsizer.driver.driver import Driver
from popsizer.driver.headless import run_to_end
from popsizer.errors import UsageError
from popsizer.job import Job
from popsizer.job.keywords import FilePath, JobOptions, SubjectOptions, with_keywords
from popsizer.job.subject import PYTHON_OBJECT, Code
from popsizer.session.changes import changed_job
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.stats.measurement import Measurement
from popsizer.workers.workers import SlurmSettings, Workers


class WorkerKeywords(TypedDict, total=False):
    """Where the runs are done."""

    workers: int | str | None
    scheduler: str | None
    slurm: SlurmSettings | None
    executor: Executor | None


class SizeOptions(JobOptions, WorkerKeywords, total=False):
    """The keywords of `size`."""


class RunOptions(SubjectOptions, WorkerKeywords, total=False):
    """The keywords of `run`."""


class ResumeOptions(SizeOptions, total=False):
    """The keywords of `resume`."""

    directory: FilePath | None


def split_workers(options: Mapping[str, Any]) -> tuple[Workers, dict[str, Any]]:
    """The workers that these keywords ask for, and the other keywords."""
    rest = dict(options)
    return Workers(*(rest.pop(name, None) for name in WorkerKeywords.__annotations__)), rest


def _run_new(job: Job, path: FilePath | None, name: str | None, workers: Workers) -> Session:
    session = Session.saved_if_named(job, path, name)
    with workers:
        run_to_end(Driver(session, workers))
    return session


@with_keywords
def size(
    function: Code | None = None,
    *,
    seed: int | None = None,
    session: FilePath | None = None,
    name: str | None = None,
    **options: Unpack[SizeOptions],
) -> Result:
    """Find the smallest population size at which a GA reaches the target success rate.

    Example:
        >>> def my_ga(size, seed):
        ...     return random.Random(seed).random() < size / 50
        >>> result = popsizer.size(my_ga, target=0.9, tolerance="10%", seed=1)
        >>> result.status
        'found'

    Args:
        function: Your GA, or "file.py:name". It is called as `function(size, seed)`, and returns
            True if it found the optimum, or `(success, evaluations)`. Leave it out to give `ga`,
            `command` or `curve`.
        seed: Fixes every run, and so the answer. By default a fresh one is drawn.
        session: A file that saves every run, so that `resume` can carry on. Without one,
            nothing is written.
        name: Save the session in your data folder, under this name.
        target: The success rate to reach; 0.9 by default.
        tolerance: How far the answer may be from the true size: 5, or "10%" (the default).
        budget: Stop at this cost, such as "300runs", "8h" or "2e9evals".
        workers: How many runs to do at once, or "auto".
        **options: The other flags of `popsizer size --help`, with _ for -.

    Returns:
        A Result. Its `size` is None unless its `status` is "found".

    Raises:
        UsageError: The options make no sense.
        RunError: A run crashed, or gave no outcome.
    """
    workers, rest = split_workers(options)
    job = Job.from_options({"function": function, "seed": seed, **rest})
    return _run_new(job, session, name, workers).result()


@with_keywords
def resume(
    session: FilePath,
    function: Code | None = None,
    *,
    accept_changes: bool = False,
    **changes: Unpack[ResumeOptions],
) -> Result:
    """Carry a saved sizing on, towards the same goal or a changed one.

    Example:
        >>> first = popsizer.size(curve="logistic:3,30", tolerance="25%", session="mine", seed=1)
        >>> popsizer.resume("mine", tolerance="10%").runs > first.runs
        True

    Args:
        session: The session's path, or its name in `popsizer list`.
        function: The GA, if the session was begun on a Python object, or has only imported runs.
        accept_changes: Go on although the GA has changed, and mix its new runs with the old.
        **changes: Options of the goal to change, such as `tolerance`, and those of the workers.

    Raises:
        SubjectChanged: The GA is not the one that the saved runs came from.
        SessionError: The file is missing, damaged or in use.
    """
    workers, rest = split_workers(changes)
    opened = Session.read(session).sizing()
    takes_object = (opened.job.subject.users_code or "").startswith(PYTHON_OBJECT)
    if opened.state.awaits_subject and not takes_object:
        rest["function"], function = function, None
    job = changed_job(opened, rest)
    if function is not None:
        if not takes_object:
            raise UsageError(f"This session runs {job.subject.label}, and takes no function.")
        objects: dict[str, Any] = {"function" if job.subject.function else "problem": function}
        job = replace(job, subject=replace(job.subject, **objects))
    with workers:
        driver = Driver(opened, workers, accept_changes)
        driver.change(job)
        run_to_end(driver)
    return opened.result()


@with_keywords
def run(
    function: Code | None = None,
    *,
    size: int,
    runs: int = 100,
    seed: int | None = None,
    session: FilePath | None = None,
    name: str | None = None,
    **options: Unpack[RunOptions],
) -> Measurement:
    """Measure a GA's success rate and evaluations at one population size.

    Example:
        >>> popsizer.run(curve="logistic:3,30", size=100, runs=20, seed=1).successes
        20

    Args:
        function: Your GA, as for `size`.
        size: The population size.
        runs: How many runs to do.
        seed: Fixes every run. By default a fresh one is drawn.
        session: A file that saves every run.
        name: Save the session in your data folder, under this name.
        **options: The options of the subject and of the workers, as for `size`.
    """
    workers, rest = split_workers(options)
    job = Job.from_options({"function": function, "seed": seed, **rest})
    return _run_new(job.measuring([(size, runs)]), session, name, workers).measurements()[0]


def show(session: FilePath) -> Result:
    """Where a saved sizing stands. It runs and imports nothing that the session names.

    Example:
        >>> result = popsizer.size(curve="logistic:3,30", session="mine", seed=1)
        >>> popsizer.show("mine").size == result.size
        True

    Args:
        session: The session's path, or its name in `popsizer list`.
    """
    return Session.read(session).sizing().result()
