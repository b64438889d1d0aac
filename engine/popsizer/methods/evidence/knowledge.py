"""What the runs so far say, whichever method asked for them: counts, evidence and a forecast."""

import copy
from typing import Self

from popsizer.job.goal import Goal
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.wealth import Evidence
from popsizer.outcome import Bar

# The curve is fitted again when the interval moves, when the log wealth at its ends has moved
# this far, when the runs have grown by this share, and while a bar is new. All that can be read
# off the log, so a replay arrives at the very fit that the live session had.
REFIT_WEALTH = 1.0
REFIT_GROWTH = 0.12
NEW_BAR = 2  # runs
BARS_PER_RUN = 32  # a fit's cost grows with the bars, so many bars make it wait a few runs


class Knowledge:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.runs = 0
        self.counts: dict[int, tuple[int, int]] = {}  # size: successes, failures
        self.latest: tuple[int, bool, float] | None = None  # size, success, forecast
        self.largest_failed = 0
        self.evidence = Evidence(goal.target, goal.delta)
        self._refit()

    def _refit(self) -> None:
        centre = self.latest[0] if self.latest else self.goal.sizes[0]
        self.fit = Fit(self.goal, self.counts.copy(), self.evidence.copy(), centre)
        self._fitted_runs = self.runs

    def _fit_is_stale(self, runs_at_size: int) -> bool:
        now, then = self.evidence, self.fit.evidence
        new_runs = self.runs - self._fitted_runs
        drift = abs(now.against_low - then.against_low) + abs(now.against_high - then.against_high)
        grown = new_runs >= REFIT_GROWTH * self._fitted_runs
        if grown or drift > REFIT_WEALTH or runs_at_size <= NEW_BAR:
            return new_runs >= len(self.counts) // BARS_PER_RUN
        return False

    def bars(self) -> list[Bar]:
        return [Bar(size, *counts) for size, counts in sorted(self.counts.items())]

    def forecast(self, size: int) -> float:
        """q: the rate on which the next run at `size` bets, strictly between 0 and 1.

        It is cautious, so nearer the target than `fit.rate`, where the bet is unlikely to count.
        """
        return self.fit.forecast(size, self.counts.get(size, (0, 0)))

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
        self.latest = size, success, forecast
        if moved or self._fit_is_stale(successes + failures + 1):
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
