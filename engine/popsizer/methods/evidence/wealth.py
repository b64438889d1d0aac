"""The evidence against each candidate for n*, gathered by betting along any method's runs.

A candidate θ claims that p(n) ≥ p* exactly when n ≥ θ. Each run bets its forecast q against the
candidates whose claim it contradicts. The true candidate's wealth is a non-negative
supermartingale, so it ever reaches 1/δ with probability at most δ (docs/guarantee.md).

Only the span of the survivors matters, so only its two ends are watched: a run costs the same
however many sizes there are. Candidates are all the positive integers, whatever sizes are allowed.
"""

import copy
import math
from bisect import bisect_left, insort
from typing import Self


def log_payout(target: float, forecast: float, success: bool) -> float:
    """ln r: the factor by which a run multiplies the wealth against the candidates it bet on."""
    return math.log(forecast / target if success else (1 - forecast) / (1 - target))


def gain_per_run(target: float, rate: float) -> float:
    """KL(rate ‖ target): the mean of ln r where p is `rate` and so is the forecast."""
    rate = min(max(rate, 1e-15), 1 - 1e-15)
    gain = rate * log_payout(target, rate, True) + (1 - rate) * log_payout(target, rate, False)
    return max(gain, 1e-15)


class Evidence:
    """Wealth is kept as its logarithm. The survivors are `low` … `high`."""

    def __init__(self, target: float, delta: float) -> None:
        self.target = target
        self.threshold = -math.log(delta)
        self.low = 1
        self.high: float = math.inf
        self.against_low = 0.0
        self.against_high = 0.0
        # Wealth changes only just past a sampled size. These are the ones between survivors.
        self.cuts: list[int] = []
        self.rise: dict[int, float] = {}  # by cut n: the wealth against n + 1 less that against n

    def add(self, size: int, success: bool, forecast: float) -> bool:
        """Settle one run's bet. True if it dropped any candidates."""
        payout = log_payout(self.target, forecast, success)
        too_small = forecast < self.target  # a bet against every θ ≤ size, else every θ > size
        if (self.low <= size) == too_small:
            self.against_low += payout
        if (self.high <= size) == too_small:
            self.against_high += payout
        if self.low <= size < self.high:
            if size not in self.rise:
                insort(self.cuts, size)
                self.rise[size] = 0.0
            self.rise[size] += -payout if too_small else payout
        if self.against_low < self.threshold and self.against_high < self.threshold:
            return False
        return self._drop()

    def _drop(self) -> bool:
        """Close in from both ends. The last stretch is kept, so there is always an interval."""
        before = len(self.cuts)
        while self.cuts and self.against_low >= self.threshold:
            cut = self.cuts.pop(0)
            self.low = cut + 1
            self.against_low += self.rise.pop(cut)
        while self.cuts and self.against_high >= self.threshold:
            self.high = cut = self.cuts.pop()
            self.against_high -= self.rise.pop(cut)
        return len(self.cuts) < before

    def against(self, candidate: int) -> float:
        """The log wealth against a survivor."""
        below = self.cuts[: bisect_left(self.cuts, candidate)]
        return self.against_low + sum(self.rise[cut] for cut in below)

    def interval(self, sizes: range) -> tuple[int, int | None]:
        """The survivors as allowed sizes; the high end is None while it may pass the last."""
        low = max(sizes[0], math.ceil(self.low / sizes.step) * sizes.step)
        if self.high > sizes[-1]:
            return low, None
        return low, max(sizes[0], math.ceil(self.high / sizes.step) * sizes.step)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.cuts, twin.rise = self.cuts.copy(), self.rise.copy()
        return twin
