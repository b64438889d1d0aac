"""A posterior over success curves. It steers and forecasts; the guarantee never rests on it."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from popsizer.job.goal import Goal

Array = NDArray[np.float64]
SLOPES = np.geomspace(1, 100, 10)
MOST_BARS = 32
SUREST = 1e-6


class Fit:
    """What the counts at one moment say about the curve. Nothing is computed until asked for."""

    def __init__(self, goal: Goal, counts: dict[int, tuple[int, int]]) -> None:
        self.goal = goal
        self.counts = counts
        self._forecasts: dict[int, float] = {}

    @cached_property
    def _posterior(self) -> tuple[Array, Array]:
        sizes = sorted(self.counts, key=lambda size: -sum(self.counts[size]))[:MOST_BARS]
        knots = np.log(sorted({self.goal.sizes[0] / 4, *sizes, self.goal.sizes[-1] * 4}))
        edges = np.interp(np.arange(4 * len(knots) - 3) / 4, np.arange(len(knots)), knots)
        crossings = (edges[1:] + edges[:-1]) / 2
        wins, losses = np.array([self.counts[size] for size in sizes]).reshape(-1, 2).T
        rates = self._rates(np.log(sizes), crossings)
        fit = wins @ np.log(rates) + losses @ np.log1p(-rates)
        weights = np.exp(fit - fit.max()) * np.repeat(np.diff(edges), len(SLOPES))
        return crossings, weights / weights.sum()

    def _rates(self, log_sizes: Array, crossings: Array) -> Array:
        steps = np.outer(log_sizes[:, None] - crossings, SLOPES)
        odds = steps + math.log(self.goal.target / (1 - self.goal.target))
        rates: Array = np.clip(0.5 + 0.5 * np.tanh(odds / 2), SUREST, 1 - SUREST)
        return rates.reshape(len(log_sizes), len(crossings) * len(SLOPES))

    def forecast(self, size: int) -> float:
        """The posterior mean of p(size)."""
        if size not in self._forecasts:
            crossings, weights = self._posterior
            self._forecasts[size] = float(self._rates(np.log([size]), crossings)[0] @ weights)
        return self._forecasts[size]
