"""Success rate and evaluations at one size."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from popsizer.outcome import Run
from popsizer.stats.intervals import interval
lazy from popsizer.stats.effort import Effort, Estimate, effort_of, expected_cost


@dataclass(frozen=True)
class Measurement:
    size: int
    runs: int
    successes: int
    interval: tuple[float, float]  # Wilson, 95%, for the success rate
    mean_evaluations: float | None  # over successful runs, as is the sd
    sd_evaluations: float | None
    out_of_time: int
    seed: int
    notes: tuple[str, ...] = ()
    # What each run cost, if it said: its evaluations, unless a study compares something else.
    success_costs: tuple[float, ...] = field(default=(), repr=False, compare=False)
    failure_costs: tuple[float, ...] = field(default=(), repr=False, compare=False)

    @property
    def rate(self) -> float | None:
        return self.successes / self.runs if self.runs else None

    @cached_property
    def effort(self) -> Effort | None:
        """The cost of a successful run."""
        return effort_of(self.success_costs) if self.success_costs else None

    @cached_property
    def expected(self) -> Estimate | None:
        """The cost of a success with failed runs counted. It needs the cost of every run."""
        if self.success_costs and len(self.success_costs + self.failure_costs) == self.runs:
            return expected_cost(self.success_costs, self.failure_costs)
        return None

    def to_json(self) -> dict[str, Any]:
        shown = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return shown | {"rate": self.rate}


def costs_of(runs: Sequence[Run], cost: str, success: bool) -> tuple[float, ...]:
    """`cost` names a field of a run. Runs that don't report it are left out."""
    values = (getattr(run, cost) for run in runs if run.success == success)
    return tuple(value for value in values if value is not None)


def measure(
    size: int, runs: Sequence[Run], seed: int, notes: Sequence[str] = (), cost: str = "evaluations"
) -> Measurement:
    """Summarise those of `runs` that had this size."""
    here = [run for run in runs if run.size == size]
    successes = sum(run.success for run in here)
    evaluations = costs_of(here, "evaluations", True)
    return Measurement(
        size,
        len(here),
        successes,
        interval(successes, len(here)),
        statistics.fmean(evaluations) if evaluations else None,
        statistics.stdev(evaluations) if len(evaluations) > 1 else None,
        sum(run.out_of_time for run in here),
        seed,
        tuple(notes),
        costs_of(here, cost, True),
        costs_of(here, cost, False),
    )
