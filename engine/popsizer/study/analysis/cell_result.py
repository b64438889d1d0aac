"""One cell's figures, at any moment of a study."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Any

from popsizer.naming import as_keys
from popsizer.outcome import Run
from popsizer.stats.effort import Effort, Estimate
from popsizer.stats.measurement import Measurement, measure
from popsizer.study.analysis.costs import CellCosts
from popsizer.study.analysis.state import CellState
from popsizer.text import one_line

LONGEST_NOTE = 400
SMALLEST_POPULATION = 2  # that can recombine
MATERIAL_SHORTFALL = 0.1


class CellResult:
    """`effort` and `expected` are for the true n*, so their intervals include the error in n*."""

    def __init__(self, state: CellState, cost: str = "evaluations") -> None:
        self.state = state
        self.cost = cost
        self.ga, self.case, self.params = state.cell.ga, state.cell.case, state.cell.params
        self.problem, self.length, self.instance = self.case
        self.goal = state.cell.job.goal
        self.fixed = not state.cell.sized
        self.ends = None if state.hopeless else state.interval

    def __repr__(self) -> str:
        return f"CellResult({str(self.state.cell)!r}, status={self.status!r}, size={self.size})"

    @property
    def _stopped_short(self) -> bool:
        """Whether the study needed no more of it, though its method had no answer yet."""
        state = self.state
        return state.phase == "done" and bool(state.sizing) and not state.sizing_ended

    @property
    def status(self) -> str:
        state = self.state
        if state.error:
            return "error"
        if state.sizing and state.sizing_ended:
            return state.sizing.status
        if state.phase != "done":
            return "unfinished"
        if self.fixed and state.measured:
            return "measured"
        return "found" if self.ends and self.ends[1] else "undecided"

    @property
    def size(self) -> int | None:
        """The answer, or the size that the study gave it."""
        if self.fixed:
            return self.state.cell.size
        return self.state.answer if self.status == "found" else None

    @property
    def tolerance(self) -> str | None:
        """The goal's; if the study ended at a verdict or its budget, the one that was reached."""
        if not (self._stopped_short and self.size and self.ends and self.ends[1]):
            return None if self.fixed else str(self.goal.tolerance)
        reached = max(self.size / self.ends[0] - 1, 1 - self.size / self.ends[1])
        return f"{math.ceil(100 * reached - 1e-9)}%"

    @cached_property
    def costs(self) -> CellCosts:
        return CellCosts(self.state, self.cost)

    @cached_property
    def effort(self) -> Effort | None:
        """The cost of a successful run."""
        return None if self.state.hopeless else self.costs.effort()

    @cached_property
    def expected(self) -> Estimate | None:
        """The cost of a success, with failed runs counted."""
        return None if self.state.hopeless else self.costs.estimate("expected")

    @cached_property
    def points(self) -> dict[int, Measurement]:
        """The measurement runs, by size."""
        by_size: dict[int, list[Run]] = defaultdict(list)
        for run in self.state.measured:
            by_size[run.size].append(run)
        seed = self.state.cell.job.seed
        return {n: measure(n, by_size[n], seed, cost=self.cost) for n in sorted(by_size)}

    @property
    def point(self) -> Measurement | None:
        """The measurement runs at the answer."""
        return self.points.get(self.size or int(self.fixed))

    @property
    def below_target(self) -> bool:
        """Whether the rate at the answer is both clearly and materially below the target."""
        point, target = self.point, self.goal.target
        if self.fixed or point is None:
            return False
        least = target - min(MATERIAL_SHORTFALL, 1 - target, target / 2)
        return point.interval[1] < target and point.successes / point.runs < least - 1e-12

    @property
    def saturated(self) -> bool:
        """Whether the smallest allowed size may be enough, so that n* is only a bound."""
        smallest, state = self.goal.sizes[0], self.state
        near = 2 * self.goal.slack(smallest) if state.sizing_ended else 0
        seems_enough = state.answer and state.answer <= smallest + near
        return bool(seems_enough and self.ends and self.ends[1] and self.ends[0] <= smallest)

    @property
    def has_floor(self) -> bool:
        """Whether the study forbids sizes that could work, and might be cheaper."""
        return not self.fixed and self.goal.sizes[0] > SMALLEST_POPULATION

    @property
    def held_up(self) -> bool:
        return self.saturated and self.has_floor

    @cached_property
    def reports_costs(self) -> bool:
        """False once it is plain that it does not."""
        costs = self.costs
        telling = costs.success.any() or (self.fixed and len(costs.success) > 0)
        return not telling or bool(costs.curve("mean") or costs.curve("expected"))

    @property
    def exclusion(self) -> str | None:
        """Why it stays out of comparisons and scaling, as words that follow its name."""
        if self.state.error:
            return "ended in an error"
        if self.state.hopeless:
            return "has no answer"
        return None if self.reports_costs else f"reports no {self.cost}"

    @property
    def mark(self) -> str:
        """What a reader must not miss, in a few words."""
        if self.status not in ("found", "measured"):
            return self.status.replace("_", " ")
        marks = {
            "below target": self.below_target,
            "saturated": self.saturated,
            f"no {self.cost}": not self.reports_costs,
            "no success": not self.costs.success.any(),
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)

    @property
    def troubles(self) -> list[str]:
        """What went wrong, or weakens any figure, in the words of a study file."""
        state = self.state
        troubles = [one_line(as_keys(state.error), LONGEST_NOTE)] if state.error else []
        if state.sizing and state.sizing_ended and state.sizing.size is None:
            troubles.append(as_keys(state.sizing.message))
        elif self.status == "undecided":
            troubles.append("The study ended before it had a high end for n*.")
        if unseen := state.cell.unseen:
            troubles.append(
                f"Only built-in GAs are given the problem's {' and '.join(unseen)}. "
                "Check that this one solves the same problem."
            )
        return [*troubles, *map(as_keys, state.remarks)]

    @property
    def notes(self) -> list[str]:
        """The mark in full, and what to do about it."""
        point, notes = self.point, self.troubles
        if point and self.below_target:
            notes.append(
                f"Only {point.successes} of {point.runs} runs succeeded at size {self.size}, "
                f"against a target of {self.goal.target:g}. To be sure of the target, use the "
                "high end of its interval. Its costs are for the true n*, and so still hold."
            )
        if self.saturated:
            note = f"The smallest size, {self.goal.sizes[0]}, may be enough, so n* is only a bound."
            if self.held_up:
                note += " It cannot lose a comparison, and is left out of the exponents."
            notes.append(note)
        successes = int(self.costs.success.sum())
        if 0 < (reported := int((self.costs.success & self.costs.reported).sum())) < successes:
            notes.append(
                f"Only {reported} of {successes} successful runs reported their {self.cost}, "
                "and the figures are over those."
            )
        return notes

    def to_json(self) -> dict[str, Any]:
        state = self.state
        evaluations = self if self.cost == "evaluations" else CellResult(state)
        return {
            "ga": self.ga,
            **self.case._asdict(),
            "params": dict(self.params),
            "instances": list(state.cell.job.subject.instance),
            "status": self.status,
            "size": self.size,
            "interval": state.interval,
            "ends": self.ends,
            "below_target": self.below_target,
            "saturated": self.saturated,
            **_rate_json(self.point),
            **_cost_json(evaluations, evaluations.cost),
            **_cost_json(self, self.cost),
            "sizing_runs": len(state.sizing_runs),
            "total_runs": state.runs,
            "method": None if self.fixed else self.goal.method,
            "tolerance": self.tolerance,
            "fit": state.fit and state.fit._asdict(),
            "prior": state.prior and state.prior._asdict(),
            "seed": state.cell.job.seed,
            "session": state.session and f"sessions/{state.session.name}",
            "error": state.error,
            "notes": self.notes,
            "measurements": [
                {"size": size, **point_json(point, self.cost)}
                for size, point in self.points.items()
            ],
        }


def _rate_json(point: Measurement | None) -> dict[str, Any]:
    return {
        "runs": point.runs if point else 0,
        "successes": point.successes if point else 0,
        "rate": point and point.rate,
        "rate_interval": point and point.interval,
    }


def _cost_json(figures: CellResult | Measurement, cost: str) -> dict[str, Any]:
    effort, expected = figures.effort, figures.expected
    return {
        f"mean_{cost}": effort and effort.mean,
        f"sd_{cost}": effort and effort.sd,
        f"median_{cost}": effort and effort.median,
        f"mean_{cost}_interval": effort and effort.interval,
        f"expected_{cost}": expected and expected.value,
        f"expected_{cost}_interval": expected and expected.interval,
    }


def point_json(point: Measurement, cost: str = "evaluations") -> dict[str, Any]:
    return _rate_json(point) | _cost_json(point, cost)
