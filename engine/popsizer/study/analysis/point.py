"""The figures of the measurement runs at one size."""

from collections.abc import Sequence
from typing import Any

from popsizer.outcome import Run
from popsizer.stats.effort import Estimate, Sample, expected_evaluations
from popsizer.stats.intervals import interval

MATERIAL_SHORTFALL = 0.1
FEWEST_SUCCESSES = 5  # with fewer, a mean says little and the rank test's approximation is too bold


class Point:
    """The measurement runs at one size."""

    def __init__(self, size: int, runs: Sequence[Run]) -> None:
        self.size = size
        self.runs = len(runs)
        self.successes = sum(run.success for run in runs)
        self.rate = self.successes / self.runs
        self.rate_interval = interval(self.successes, self.runs)
        won = [run.evaluations for run in runs if run.success and run.evaluations is not None]
        lost = [run.evaluations for run in runs if not run.success and run.evaluations is not None]
        self.reports_evaluations = bool(won or lost)
        self.effort = Sample(won) if won else None  # over successful runs
        self.expected: Estimate | None = None  # needs the cost of every run
        if self.effort and len(won) + len(lost) == self.runs:
            self.expected = expected_evaluations(self.effort, Sample(lost) if lost else None)

    def falls_short_of(self, target: float) -> bool:
        """Whether the rate is both clearly and materially below the target."""
        material = min(MATERIAL_SHORTFALL, 1 - target, target / 2)
        return self.rate_interval[1] < target and self.rate < target - material - 1e-12


def point_json(point: Point | None) -> dict[str, Any]:
    effort, expected = point and point.effort, point and point.expected
    return {
        "runs": point.runs if point else 0,
        "successes": point.successes if point else 0,
        "rate": point and point.rate,
        "rate_interval": point and point.rate_interval,
        "mean_evaluations": effort and effort.mean,
        "sd_evaluations": effort and effort.sd,
        "median_evaluations": effort and effort.median,
        "mean_evaluations_interval": effort and effort.interval,
        "expected_evaluations": expected and expected.value,
        "expected_evaluations_interval": expected and expected.interval,
    }


def points_of(runs: Sequence[Run]) -> dict[int, Point]:
    by_size: dict[int, list[Run]] = {}
    for run in runs:
        by_size.setdefault(run.size, []).append(run)
    return {size: Point(size, by_size[size]) for size in sorted(by_size)}
