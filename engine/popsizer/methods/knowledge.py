"""What the runs so far say, whichever method asked for them: counts, evidence and a forecast."""

import copy
import math
from typing import NamedTuple, Self

from popsizer.job.goal import Goal
from popsizer.methods.evidence import Evidence
from popsizer.methods.forecast import Fit

REFIT_GROWTH = 0.1


class Bar(NamedTuple):
    size: int
    successes: int
    failures: int

    @property
    def runs(self) -> int:
        return self.successes + self.failures


class Knowledge:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.runs = 0
        self.counts: dict[int, tuple[int, int]] = {}  # size: successes, failures
        self.largest_failed = 0
        self.evidence = Evidence(goal.target, goal.delta)
        self._refit()

    def _refit(self) -> None:
        self.fit = Fit(self.goal, self.counts.copy())
        self._next_fit = self.runs * (1 + REFIT_GROWTH)

    def bars(self) -> list[Bar]:
        return [Bar(size, *counts) for size, counts in sorted(self.counts.items())]

    def forecast(self, size: int) -> float:
        """q: the chance of success at `size`, strictly between 0 and 1."""
        return self.fit.forecast(size)

    def add(self, size: int, success: bool, forecast: float) -> None:
        """Take in a run, with the forecast that was made before its outcome was known."""
        successes, failures = self.counts.get(size, (0, 0))
        if success:
            self.counts[size] = successes + 1, failures
        else:
            self.counts[size] = successes, failures + 1
            self.largest_failed = max(size, self.largest_failed)
        self.runs += 1
        self.evidence.add(size, success, forecast)
        if self.runs >= self._next_fit:
            self._refit()

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*; its high end is None while n* may pass the ceiling."""
        sizes, step = self.goal.sizes, self.goal.size_step
        low = max(sizes[0], math.ceil(self.evidence.low / step) * step)
        if self.evidence.high > sizes[-1]:
            return low, None
        return low, max(sizes[0], math.ceil(self.evidence.high / step) * step)

    def change(self, goal: Goal) -> None:
        """Carry the evidence over to a goal with the same target and δ."""
        self.goal = goal
        self._refit()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.counts, twin.evidence = self.counts.copy(), self.evidence.copy()
        return twin
