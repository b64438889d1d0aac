"""The Python calls for studies. Other keywords replace the study's top-level keys."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Unpack

from popsizer.api.sizing import WorkerKeywords, split_workers
from popsizer.job.keywords import FilePath, GoalOptions, JobOptions, with_keywords
from popsizer.study.report.comparison import StudyResult, run_comparison
from popsizer.study.report.sweep import SweepResult, run_sweep
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.cell import CostKind, Until
from popsizer.study.spec.reading import Source, read_study, study_of_one


class _StudyOptions(GoalOptions, WorkerKeywords, total=False):
    seed: int | None
    runs: int | None
    warm_start: bool


class CompareOptions(_StudyOptions, total=False):
    """The keywords of `compare`."""

    until: Until
    margin: float | str
    cost: CostKind
    baseline: str | None


class SweepOptions(_StudyOptions, JobOptions, total=False):
    """The keywords of `sweep`."""

    function: str | None
    sizes: str | Iterable[int] | None


@with_keywords
def compare(
    study: Source, *, out: FilePath | None = None, **settings: Unpack[CompareOptions]
) -> StudyResult:
    """Compare GAs fairly, each at the population size where it reaches the target.

    Example:
        >>> gas = [{"ga": "ltga"}, {"ga": "dsmga2"}]
        >>> study = {"gas": gas, "problems": [{"problem": "trap", "length": 25}]}
        >>> popsizer.compare(study, until="verdict", seed=1).comparisons[0].winner
        'dsmga2'

    Args:
        study: A TOML file, or a dict of the same shape.
        out: A folder for the runs and the report. The same call then carries on where it stopped.
            Without one, nothing is written.
        until: "verdict" stops each pair of GAs once it is decided. "tolerance", the default, finds
            every size to within the tolerance.
        **settings: Other top-level keys of the study, which replace the file's, and the options
            of the workers.

    Returns:
        A StudyResult, with `cells` and `comparisons`. An error in a run ends only its own cell.

    Raises:
        UsageError: The study makes no sense.
    """
    workers, keys = split_workers(settings)
    with workers, StudyRunner(read_study(study, **keys), workers, out) as runner:
        return run_comparison(runner)


@with_keywords
def sweep(
    study: Source | Callable[..., Any] | None = None,
    *,
    out: FilePath | None = None,
    **settings: Unpack[SweepOptions],
) -> SweepResult:
    """Measure a GA at many sizes, and find the one where a success costs the fewest evaluations.

    Example:
        >>> job = {"ga": "sga", "problem": "onemax", "length": 30}
        >>> len(popsizer.sweep(**job, sizes="10:40:10", runs=50, seed=1).cells)
        1

    Args:
        study: A study, as for `compare`. Or one GA, as for `size`.
        out: A folder for the runs and the report.
        sizes: A list, or "FIRST:LAST:STEP". By default they are chosen around n*.
        **settings: The options of `size` and the top-level keys of a study.
    """
    workers, keys = split_workers(settings)
    names_a_function = isinstance(study, str) and re.fullmatch(r".+:[\w.]+(?<!\.toml)", study)
    if study is None or callable(study) or names_a_function:
        described = read_study(study_of_one({"function": study, **keys}))
    else:
        described = read_study(study, **keys)
    with workers, StudyRunner(described, workers, out) as runner:
        return run_sweep(runner)
