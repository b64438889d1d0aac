"""A posterior over success curves. It forecasts and steers; the guarantee never rests on it.

A curve is a crossing (the size at which it meets the target) and a shape. The grid of crossings
is laid afresh around the latest run, so its cost barely depends on the ceiling.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from popsizer.job.goal import Goal
from popsizer.methods.evidence import Evidence
from popsizer.methods.shapes import USUAL_SLOPE, Array, Shapes, shapes_for

USUAL_SIZE = 32
# Edges of cells in tolerance windows from the centre: fine nearby and coarse far away.
GRID = np.sinh([k * (0.25 + 0.005 * abs(k)) for k in range(-46, 47)])
MOST_BARS = 48
NEGLIGIBLE = 9.0  # curves this far under the best, in log-probability, are left out
DROPPED = 3.0  # the handicap, in log-probability, of crossings outside the guaranteed interval
LEFT_BEHIND = 2.5  # the most log-probability that a bar outside that interval takes from a curve
# A bet that is too bold loses more than a timid one forgoes, most of all on shallow curves.
BOLDNESS = 0.88
SUREST = 1e-12


class Posterior(NamedTuple):
    edges: Array  # of the cells of crossings, as logarithms of size
    below: Array  # the chance that the crossing is under each edge
    crossings: Array  # this and the rest have one entry for each curve
    shapes: Shapes
    weights: Array
    ranks: Array  # the chance that the crossing is under this curve's

    def rates(self, sizes: Sequence[float]) -> Array:
        """p by size and curve."""
        return self.shapes.rates(np.divide.outer(sizes, self.crossings))

    def mean_rates(self, sizes: Sequence[float]) -> list[float]:
        means: list[float] = (self.rates(sizes) @ self.weights).clip(SUREST, 1 - SUREST).tolist()
        return means

    def as_counts(self, size: int) -> tuple[float, float]:
        """The successes and failures of the Beta with the same mean and variance as p(size)."""
        rates = self.shapes.rates(size / self.crossings)
        mean = min(max(float(rates @ self.weights), SUREST), 1 - SUREST)
        variance = float((rates - mean) ** 2 @ self.weights) + SUREST
        runs = max(0.5, mean * (1 - mean) / variance - 1)
        return mean * runs, (1 - mean) * runs

    def quantiles(self, shares: Sequence[float]) -> list[float]:
        """Of the crossing."""
        return [math.exp(edge) for edge in np.interp(shares, self.below, self.edges).tolist()]

    def chances_below(self, sizes: Sequence[float]) -> list[float]:
        """The chance that the crossing is under each size."""
        chances: list[float] = np.interp(np.log(sizes), self.edges, self.below).tolist()
        return chances

    def information(self, sizes: Sequence[float]) -> list[float]:
        """How far one run at each size is expected to shrink the variance of the rank."""
        rates = self.rates(sizes)
        means = rates @ self.weights
        covariances = rates @ (self.weights * (self.ranks - 0.5))
        shrinkage: list[float] = (covariances**2 / (means * (1 - means) + SUREST)).tolist()
        return shrinkage


class Fit:
    """The counts and evidence at one moment, and what they say about the curve.

    It never changes and computes nothing until asked, so a replay can pass it by.
    """

    def __init__(
        self, goal: Goal, counts: dict[int, tuple[int, int]], evidence: Evidence, centre: int
    ) -> None:
        self.goal = goal
        self.counts = counts
        self.evidence = evidence
        self.centre = centre
        self._beliefs: dict[int, tuple[float, float]] = {}

    def forecast(self, size: int, counts: tuple[int, int]) -> float:
        """q: the mean of p(size), drawn a little towards the target.

        `counts` are the bar's own by now, which may include runs made since the fit.
        """
        if size not in self._beliefs:
            self._beliefs[size] = self.posterior.as_counts(size)
        believed, fitted = self._beliefs[size], self.counts.get(size, (0, 0))
        odds = (believed[0] + (counts[0] - fitted[0])) / (believed[1] + (counts[1] - fitted[1]))
        target = self.goal.target
        odds = math.pow(odds, BOLDNESS) * math.pow(target / (1 - target), 1 - BOLDNESS)
        return min(odds / (1 + odds), 1 - SUREST)

    @cached_property
    def posterior(self) -> Posterior:
        sizes = self._weightiest_sizes()
        window = min(0.3, 2 * self.goal.slack(self.centre) / self.centre)
        edges = self._edges(sizes, window)
        middles = (edges[1:] + edges[:-1]) / 2
        crossings = np.exp(middles)
        shapes = self._shapes(window)
        scores = self._log_likelihood(sizes, crossings, shapes) + shapes.log_prior
        scores += (self._log_density(middles) + np.log(edges[1:] - edges[:-1]))[:, None]
        scores -= scores.max()
        cell, shape = np.nonzero(scores > -NEGLIGIBLE)
        weights = np.exp(scores[cell, shape])
        weights /= weights.sum()
        below = np.bincount(cell + 1, weights, len(edges)).cumsum()
        ranks = (below[1:] + below[:-1])[cell] / 2
        kept = Shapes(*(column[shape] for column in shapes))
        return Posterior(edges, below, crossings[cell], kept, weights, ranks)

    def _weightiest_sizes(self) -> list[int]:
        if len(self.counts) <= MOST_BARS:
            return list(self.counts)
        nearest_first = sorted(self.counts, key=lambda size: abs(size - self.centre))
        return sorted(nearest_first, key=lambda size: -sum(self.counts[size]))[:MOST_BARS]

    def _edges(self, sizes: list[int], window: float) -> Array:
        """Every bar is an edge, so that a step between two bars has a cell however narrow."""
        ends = [min([self.goal.sizes[0], *sizes]) / 4, max([self.goal.sizes[-1], *sizes]) * 4]
        knots = np.log(ends + sizes)
        grid = math.log(self.centre) + window * GRID
        first, last = grid.searchsorted(knots[:2])
        edges = np.concatenate([knots, grid[first:last]])
        edges.sort()
        return edges.compress(np.concatenate([[True], edges[1:] > edges[:-1]]))

    def _shapes(self, window: float) -> Shapes:
        prior, target = self.goal.prior, self.goal.target
        slope = min(max(prior.size_at(target) / prior.a, 1), 200) if prior else USUAL_SLOPE
        return shapes_for(target, slope, 2 ** max(8, round(math.log2(20 / window))))

    def _log_likelihood(self, sizes: list[int], crossings: Array, shapes: Shapes) -> Array:
        """By crossing and shape."""
        counts = np.array([self.counts[size] for size in sizes], float).reshape(-1, 2, 1, 1)
        rates = shapes.rates(np.divide.outer(sizes, crossings)[..., None])
        rates.clip(SUREST, 1 - SUREST, out=rates)
        by_bar = counts[:, 0] * np.log(rates) + counts[:, 1] * np.log(1 - rates)
        # No shape fits a curve with several rises, so a bar that is left behind has a limited say.
        best = (counts * np.log(counts / counts.sum(1, keepdims=True) + SUREST)).sum(1)
        best[[self.evidence.low - 1 <= size <= self.evidence.high for size in sizes]] = -np.inf
        total: Array = np.maximum(by_bar, best - LEFT_BEHIND, out=by_bar).sum(0)
        return total

    def _log_density(self, log_sizes: Array) -> Array:
        """The prior of the crossing. Its tails are heavy, so a wrong prior is soon outvoted."""
        density: Array
        if self.goal.prior:
            expected = self.goal.nearest_size(self.goal.prior.size_at(self.goal.target))
            density = -np.log1p(((log_sizes - math.log(expected)) / 0.1) ** 2)
        else:
            density = -0.5 * np.abs(log_sizes - math.log(USUAL_SIZE))
        low, high = math.log(max(self.evidence.low - 1, SUREST)), math.log(self.evidence.high)
        density[(log_sizes < low) | (log_sizes > high)] -= DROPPED
        return density
