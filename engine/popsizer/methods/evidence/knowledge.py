"""What the runs so far say, whichever method asked for them: counts, evidence and a forecast."""

import copy
import math
from typing import Self

from popsizer.job.goal import Goal
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.spending import Spending
from popsizer.methods.evidence.wealth import Evidence, log_payout
from popsizer.outcome import Bar

# The curve is fitted again when the interval moves, when the bets have won or lost this much log
# wealth, when the runs have grown or the budget has shrunk by this share, and when a bar is new
# or keeps failing. The log holds all that, so a replay arrives at the live session's fit.
REFIT_WEALTH = 0.9
REFIT_GROWTH = 0.14
EARLY_RUNS = 12
BARS_PER_RUN = 32  # A fit's cost grows with the bars, so many bars make it wait a few runs.
LEAST_GROWTH = 0.004  # Large blocks of imported runs move the wealth far, but the fit little.
LIKELY = 0.9


class Knowledge:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.runs = 0
        self.counts: dict[int, tuple[int, int]] = {}  # size: successes, failures
        self.largest_failed = 0
        self.longest_failures: dict[int, int] = {}  # size: evaluations
        self.spent = Spending()
        self.evidence = Evidence(goal.target, goal.delta, goal.sizes)
        # Copies share this list while they can. The first `_bet_count` entries are this one's.
        self._bets: list[tuple[int, bool, float]] = []
        self._bet_count = 0
        self._refit()

    def _refit(self) -> None:
        self.fit = Fit(
            self.goal,
            self.counts.copy(),
            self.evidence.copy(),
            self.spent,
            self.longest_failures.copy(),
        )
        self._fitted_runs = self.runs
        self._winnings = 0.0
        self._is_unbeaten = True

    def _fit_is_stale(self, size: int, may_end_proof: bool) -> bool:
        new_runs, budget = self.runs - self._fitted_runs, self.goal.budget
        bars, fitted = len(self.counts), self.fit.counts.get(size)
        if new_runs < LEAST_GROWTH * self.runs or new_runs < bars // BARS_PER_RUN:
            return fitted is None and bars < 2 * BARS_PER_RUN
        if budget:
            # This also holds once the first run's cost is known, as the budget seemed endless.
            now, then = (spent.runs_left(budget, 1) for spent in (self.spent, self.fit.spent))
            if now < (1 - REFIT_GROWTH) * then:
                return True
        # A winning streak of successes gives no cause to change plan, except at the very start.
        is_streak = self._is_unbeaten and self._winnings > 0 and self._fitted_runs > EARLY_RUNS
        return (
            (new_runs >= REFIT_GROWTH * self._fitted_runs and not is_streak)
            or abs(self._winnings) > REFIT_WEALTH
            or may_end_proof
            or fitted is None
            or self.counts[size][1] >= 2 * fitted[1] > 2 * fitted[0]
        )

    def bars(self) -> list[Bar]:
        return [Bar(size, *counts) for size, counts in sorted(self.counts.items())]

    def forecast(self, size: int) -> float:
        """The chance that the next run at `size` succeeds, strictly between 0 and 1."""
        return self.fit.forecast(size, self.counts.get(size, (0, 0)))

    def add(
        self,
        size: int,
        success: bool,
        forecast: float,
        evaluations: int | None = None,
        seconds: float | None = None,
    ) -> None:
        """Take in a run, with the forecast that was made before its outcome was known."""
        self.spent = self.spent.after(size, evaluations, seconds)
        if evaluations and not success:
            self.longest_failures[size] = max(evaluations, self.longest_failures.get(size, 0))
        self.add_block(size, int(success), int(not success), forecast)

    def add_block(self, size: int, successes: int, failures: int, forecast: float) -> None:
        """Take in runs that share one forecast, as one bet. They take nothing from the budget."""
        target = self.goal.target
        payout = successes * log_payout(target, forecast, True) if successes else 0.0
        if failures:
            self._is_unbeaten = False
            payout += failures * log_payout(target, forecast, False)
            self.largest_failed = max(size, self.largest_failed)
        won, lost = self.counts.get(size, (0, 0))
        self.counts[size] = won + successes, lost + failures
        self.runs += successes + failures
        if self.evidence.low <= size < self.evidence.high:
            self._winnings += payout
        if len(self._bets) != self._bet_count:
            self._bets = self._bets[: self._bet_count]
        self._bets.append(bet := (size, forecast < target, payout))
        self._bet_count += 1
        # While the interval is open, it does not show that a low end's bets are won.
        may_end_proof = bool(failures) and payout > 0 and self.evidence.high == math.inf
        if self.evidence.settle(*bet) or self._fit_is_stale(size, may_end_proof):
            self._refit()

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*. Its high end is None until some size is proven good."""
        return self.evidence.interval()

    @property
    def has_success(self) -> bool:
        return any(successes for successes, _ in self.fit.counts.values())

    def likely_range(self) -> tuple[int, int] | None:
        """Where the fit puts n*, with a chance of LIKELY. None until a run has succeeded."""
        if not self.has_success:
            return None
        lower, upper = self.fit.quantiles([(1 - LIKELY) / 2, (1 + LIKELY) / 2])
        return lower, upper

    def change(self, goal: Goal) -> None:
        """Carry the evidence over to a goal with the same target and δ."""
        if goal.sizes != self.goal.sizes:
            # Other allowed sizes give the candidates another n*, so the same bets are read again.
            self.evidence = Evidence(goal.target, goal.delta, goal.sizes)
            for bet in self._bets[: self._bet_count]:
                self.evidence.settle(*bet)
        self.goal = goal
        self._refit()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.counts, twin.evidence = self.counts.copy(), self.evidence.copy()
        twin.longest_failures = self.longest_failures.copy()
        return twin
