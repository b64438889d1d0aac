"""The chance of success at each size, from the fitted curves and from the size's own runs."""

import math
from collections.abc import Sequence
from functools import cached_property

from popsizer.job.goal import Goal
from popsizer.methods.evidence.falls import Fall, likeliest_fall, rate
from popsizer.methods.evidence.posterior import CurvePosterior, clipped, fit_curves
from popsizer.methods.evidence.spending import Spending
from popsizer.methods.evidence.wealth import Evidence
from popsizer.outcome import Bar

NEAR, LOCAL_RUNS = 0.8, 1500
MODEL_RUNS = 1000  # A bar with this many runs trusts them as much as the fit, which may be wrong.
NEUTRAL_RUNS = 1.5  # of the rarer outcome: how firmly a bar without a fit expects the target


def neutral_forecast(target: float, counts: tuple[int, int]) -> float:
    """From a bar's own runs alone. It starts at the target, where nothing is bet."""
    weight = NEUTRAL_RUNS / min(target, 1 - target)
    return clipped((counts[0] + weight * target) / (sum(counts) + weight))


class Fit:
    """The counts, evidence and costs at one moment, and what they say about the curve.

    It never changes and computes nothing until asked, so a replay can pass it by.
    """

    def __init__(
        self,
        goal: Goal,
        counts: dict[int, tuple[int, int]],
        evidence: Evidence,
        spent: Spending,
        longest_failures: dict[int, int],
    ) -> None:
        self.goal = goal
        self.counts = counts
        self.evidence = evidence
        self.spent = spent
        self.longest_failures = longest_failures
        self._beliefs: dict[int, tuple[float, float]] = {}

    @cached_property
    def bars(self) -> list[Bar]:
        return [Bar(size, *pair) for size, pair in sorted(self.counts.items())]

    @cached_property
    def fall(self) -> Fall | None:
        """A sign of a hump. It matters only until some size is proven good."""
        if not self.bars or rate(self.bars[-1]) >= self.goal.target:
            return None
        return likeliest_fall(self.bars, self.goal.target)

    @cached_property
    def rising_bars(self) -> list[Bar]:
        """The bars that a rising curve should fit."""
        if (high := self.evidence.high) < math.inf:
            bars = [bar for bar in self.bars if bar.size <= high or rate(bar) >= self.goal.target]
            # With many runs near n*, the sizes far under it only get in the way of an odd shape.
            near = [bar for bar in bars if bar.size >= NEAR * self.evidence.low]
            return near if sum(bar.runs for bar in near) >= LOCAL_RUNS else bars
        return [bar for bar in self.bars if not self.fall or bar.size <= self.fall.peak.size]

    @cached_property
    def posterior(self) -> CurvePosterior:
        return fit_curves(self.goal, self.rising_bars, self.evidence)

    def is_past_hump(self, size: float) -> bool:
        return bool(self.fall and size > self.fall.peak.size and size > self.quantiles([0.5])[0])

    def rate(self, size: int) -> float:
        """The expected p(size)."""
        return self.forecast(size, self.counts.get(size, (0, 0)))

    def rates(self, sizes: Sequence[int]) -> list[float]:
        """The same for many sizes on the rising side."""
        return list(map(self._corrected, sizes, self.posterior.mean_rates(sizes), strict=True))

    def _corrected(self, size: int, fitted: float) -> float:
        """A fitted rate moves towards a bar's own, the more so the more runs that has."""
        successes, failures = self.counts.get(size, (0, 0))
        return (successes + MODEL_RUNS * fitted) / (successes + failures + MODEL_RUNS)

    def forecast(self, size: int, counts: tuple[int, int]) -> float:
        """q, given the bar's own `counts`, which may include runs made since the fit."""
        if size not in self._beliefs:
            self._beliefs[size] = self._belief(size)
        (mean, weight), fitted = self._beliefs[size], self.counts.get(size, (0, 0))
        new_successes, new_runs = counts[0] - fitted[0], sum(counts) - sum(fitted)
        return clipped((mean * weight + new_successes) / (weight + new_runs))

    def _belief(self, size: int) -> tuple[float, float]:
        """The mean of p(size), and the number of runs that it is worth."""
        counts, target = self.counts.get(size, (0, 0)), self.goal.target
        if self.is_past_hump(size):
            weight = sum(counts) + NEUTRAL_RUNS / min(target, 1 - target)
            return neutral_forecast(target, counts), weight
        mean, variance = self.posterior.mean_and_variance(size)
        mean = self._corrected(size, clipped(mean))
        return mean, min(max(0.5, mean * (1 - mean) / variance - 1), MODEL_RUNS + sum(counts))

    def quantiles(self, shares: Sequence[float]) -> list[int]:
        """Of n*, as allowed sizes inside the guaranteed interval."""
        step, ceiling = self.goal.size_step, self.goal.sizes[-1]
        low, high = self.evidence.low, int(min(self.evidence.high, ceiling))
        return [
            min(max(math.ceil(crossing / step) * step, low), high)
            for crossing in self.posterior.quantiles(shares)
        ]
