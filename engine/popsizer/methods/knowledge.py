"""What the runs so far say, whichever method asked for them: counts, evidence and a forecast."""

import copy
from typing import Self

from popsizer.job.goal import Goal
from popsizer.methods.evidence import Evidence
from popsizer.methods.forecast import Fit
from popsizer.outcome import Bar

# The curve is fitted again when the runs have grown by a share, when the interval moves, or when
# the forecasts have lost this much log wealth. All three can be read off the log, so a replay
# arrives at the very fit that the live session had.
REFIT_GROWTH = 0.1
REFIT_LOSS = 2.0


class Knowledge:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.runs = 0
        self.counts: dict[int, tuple[int, int]] = {}  # size: successes, failures
        self.largest_failed = 0
        self.evidence = Evidence(goal.target, goal.delta)
        self._latest_size = goal.sizes[0]
        self._refit()

    def _refit(self) -> None:
        self.fit = Fit(self.goal, self.counts.copy(), self.evidence.copy(), self._latest_size)
        self._stale_runs = self.runs * (1 + REFIT_GROWTH)
        self._stale_winnings = self.evidence.winnings - REFIT_LOSS

    def bars(self) -> list[Bar]:
        return [Bar(size, *counts) for size, counts in sorted(self.counts.items())]

    def forecast(self, size: int) -> float:
        """q: the chance of success at `size`, strictly between 0 and 1."""
        return self.fit.forecast(size)

    def add(self, size: int, success: bool, forecast: float) -> None:
        """Take in a run, with the forecast that was made before its outcome was known."""
        moved = self.evidence.add(size, success, forecast)
        successes, failures = self.counts.get(size, (0, 0))
        if success:
            self.counts[size] = successes + 1, failures
        else:
            self.counts[size] = successes, failures + 1
            self.largest_failed = max(size, self.largest_failed)
        self.runs += 1
        self._latest_size = size
        if moved or self.runs >= self._stale_runs or self.evidence.winnings < self._stale_winnings:
            self._refit()

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*; its high end is None while n* may pass the ceiling."""
        return self.evidence.interval(self.goal.sizes)

    def change(self, goal: Goal) -> None:
        """Carry the evidence over to a goal with the same target and δ."""
        self.goal = goal
        self._refit()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.counts, twin.evidence = self.counts.copy(), self.evidence.copy()
        return twin
