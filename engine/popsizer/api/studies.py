"""The Python calls for studies. Other keywords replace the study's top-level keys."""

from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from popsizer.study.report.comparison import StudyResult, run_comparison
from popsizer.study.report.sweep import SweepResult, run_sweep
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.reading import Source, read_study, study_of_one
from popsizer.workers.workers import Workers


def compare(
    study: Source,
    *,
    out: str | Path | None = None,
    workers: int | str | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> StudyResult:
    """Size and measure each cell of a study, given as a TOML file or a dict, and compare the GAs.

    Nothing is written unless `out` is a folder; with one, the same call resumes. Raises UsageError
    for a study that makes no sense. An error in a run ends only its cell.
    """
    described = read_study(study, **settings)
    with (
        Workers(workers, scheduler, executor=executor) as pool,
        StudyRunner(described, pool, out) as conductor,
    ):
        return run_comparison(conductor)


def sweep(
    study: Source | Callable[..., Any] | None = None,
    *,
    out: str | Path | None = None,
    workers: int | str | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    **settings: Any,
) -> SweepResult:
    """Measure each cell at many `sizes`, and find the one with the fewest expected evaluations.

    Takes a study as `compare` does, or one subject as `popsizer.size` does.
    """
    if study is None or callable(study):
        described = read_study(study_of_one({"function": study, **settings}))
    else:
        described = read_study(study, **settings)
    with (
        Workers(workers, scheduler, executor=executor) as pool,
        StudyRunner(described, pool, out) as conductor,
    ):
        return run_sweep(conductor)
