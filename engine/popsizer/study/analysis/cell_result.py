"""One cell's figures, from its sizing and its measurement runs."""

from functools import cached_property
from typing import Any, TypeVar

from popsizer.naming import as_keys
from popsizer.study.analysis.ends import ends_of, low_end_search
from popsizer.study.analysis.point import Point, point_json, points_of
from popsizer.study.run.work import CellState
from popsizer.text import one_line

LONGEST_NOTE = 400
SMALLEST_POPULATION = 2  # that can recombine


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
    def points_across(self) -> list[Point]:
        """Those at the answer and at both ends; none if an end is open or was not measured."""
        if not (self.size and self.ends and self.ends[1]):
            return []
        low = low_end_search(self.ends[0], self.size, self.goal, self.points)[-1]
        sizes = low, self.size, self.ends[1]
        return [self.points[size] for size in sizes] if self.points.keys() >= set(sizes) else []

    @cached_property
    def saturated(self) -> bool:
        """Whether the smallest allowed size may be enough, so that n* says little of the GA."""
        smallest = self.goal.sizes[0]
        if not self.ends or self.ends[0] > smallest or self.below_target:
            return False
        point = self.points.get(smallest)
        return self.size == smallest or bool(point and point.rate_interval[1] >= self.goal.target)

    @property
    def held_up(self) -> bool:
        """Whether a size that the study forbids might be enough too, and cheaper."""
        return self.saturated and self.goal.sizes[0] > SMALLEST_POPULATION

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
            troubles.append(as_keys(sizing.message).replace("Resume", "Run again"))
        if unseen := self.state.cell.unseen:
            troubles.append(
                f"Only built-in GAs are given the problem's {' and '.join(unseen)}. "
                "Check that this one solves the same problem."
            )
        return [*troubles, *map(as_keys, self.state.remarks)]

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
                + " It cannot lose a comparison, and is left out of the exponents." * self.held_up
            )
        if point and point.effort and point.effort.count < point.successes:
            notes.append(
                f"Only {point.effort.count} of {point.successes} successful runs reported "
                "their evaluations, and the figures are over those."
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        state, sizing = self.state, self.state.sizing
        return {
            "ga": self.ga,
            **self.case._asdict(),
            "instances": list(state.cell.job.subject.instance),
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
