"""One cell's figures, from its sizing and its measurement runs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

from popsizer.outcome import Run
from popsizer.stats.effort import Estimate, Sample, expected_evaluations
from popsizer.stats.intervals import interval
from popsizer.study.crossing import flags_as_keys
from popsizer.study.work import CellState
from popsizer.text import one_line

MATERIAL_SHORTFALL = 0.1
LONGEST_NOTE = 400
# These methods claim an answer within the tolerance, and stop before the evidence can close in.
OWN_BRACKET = ("garl", "pb")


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


def ends_of(state: CellState) -> tuple[int, int | None] | None:
    """The smallest and the largest size that n* may be, if the sizing found an answer."""
    sizing, goal = state.sizing, state.cell.job.goal
    if sizing is None or sizing.size is None:
        return None
    low, high = sizing.interval
    if sizing.method in OWN_BRACKET:
        slack = goal.slack(sizing.size)
        inner_low = max(low, goal.nearest_size(sizing.size - slack))
        inner_high = min(high or goal.max_size, goal.nearest_size(sizing.size + slack))
        if inner_low <= inner_high:
            return inner_low, inner_high
    return low, high


def sizes_to_compare(state: CellState) -> list[int]:
    """The answer and both ends. The low end is last, as only there a GA may be unable to run."""
    if not (state.sizing and (ends := ends_of(state))):
        return []
    return [size for size in dict.fromkeys([state.sizing.size, ends[1], ends[0]]) if size]


class CellResult:
    def __init__(self, state: CellState) -> None:
        self.state = state
        self.ga, self.case = state.cell.ga, state.cell.case
        self.problem, self.length, self.instance = self.case
        self.goal = state.cell.job.goal
        self.size = state.sizing.size if state.sizing else None
        self.ends = ends_of(state)
        self.points = points_of(state.measured)
        self.point = self.points.get(self.size or 0)  # at the answer
        self.effort = self.point.effort if self.point else None
        self.below_target = bool(self.point and self.point.falls_short_of(self.goal.target))

    def __repr__(self) -> str:
        return f"CellResult({str(self.state.cell)!r}, status={self.status!r}, size={self.size})"

    @property
    def status(self) -> str:
        if self.state.error:
            return "error"
        return self.state.sizing.status if self.state.sizing else "unfinished"

    @cached_property
    def saturated(self) -> bool:
        """Whether the smallest allowed size may be enough, so that n* says little of the GA."""
        smallest = self.goal.sizes[0]
        if not self.ends or self.ends[0] > smallest or self.below_target:
            return False
        point = self.points.get(smallest)
        return self.size == smallest or bool(point and point.rate_interval[1] >= self.goal.target)

    @property
    def exclusion(self) -> str | None:
        """Why it stays out of comparisons and scaling, as words that follow its name."""
        if self.state.error:
            return "ended in an error"
        if self.size is None:
            return "has no answer"
        if self.point is None:
            return "was not measured"
        if self.below_target:
            return f"is below the target, with {self.point.successes} of {self.point.runs} runs"
        if not self.effort or not self.effort.mean:
            return "had no success" if not self.point.successes else "reports no evaluations"
        return None

    @property
    def mark(self) -> str:
        """What a reader must not miss, in a few words."""
        if self.status != "found":
            return self.status.replace("_", " ")
        marks = {
            "below target": self.below_target,
            "saturated": self.saturated,
            "no evaluations": self.point and not self.point.reports_evaluations,
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)

    @property
    def troubles(self) -> list[str]:
        """What went wrong, or weakens any figure, in the words of a study file."""
        sizing, error = self.state.sizing, self.state.error
        troubles = [one_line(error, LONGEST_NOTE)] if error else []
        if sizing and sizing.size is None:
            troubles.append(flags_as_keys(sizing.message).replace("Resume", "Run again"))
        return [*troubles, *map(flags_as_keys, self.state.remarks)]

    @property
    def notes(self) -> list[str]:
        """The mark in full, and what to do about it."""
        point, notes = self.point, self.troubles
        if point and self.below_target:
            notes.append(
                f"Only {point.successes} of {point.runs} runs succeeded at size {self.size}, "
                f"against a target of {self.goal.target:g}, so it is left out of the verdict. "
                "Use a finer tolerance."
            )
        if self.saturated:
            notes.append(
                f"The smallest size, {self.goal.sizes[0]}, may be enough, so n* is only a bound."
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        state, sizing = self.state, self.state.sizing
        return {
            "ga": self.ga,
            **self.case._asdict(),
            "status": self.status,
            "size": self.size,
            "interval": sizing and sizing.interval,
            "ends": self.ends,
            "below_target": self.below_target,
            "saturated": self.saturated,
            **point_json(self.point),
            "sizing_runs": len(state.sizing_runs),
            "method": self.goal.method,
            "tolerance": str(self.goal.tolerance),
            "fit": state.fit and state.fit._asdict(),
            "prior": state.prior and state.prior._asdict(),
            "seed": state.cell.job.seed,
            "session": state.session and f"sessions/{state.session.name}",
            "error": state.error,
            "notes": self.notes,
            "measurements": [{"size": n, **point_json(each)} for n, each in self.points.items()],
        }


AnyCell = TypeVar("AnyCell", bound=CellResult)
