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
from popsizer.methods.evidence.shapes import USUAL_SLOPE, Array, Shapes, shapes_for
from popsizer.methods.evidence.wealth import Evidence

USUAL_SIZE = 32
# Edges of cells in tolerance windows from the centre: fine nearby and coarse far away.
GRID = np.sinh([k * (0.25 + 0.005 * abs(k)) for k in range(-46, 47)])
PRIOR_WIDTH = 0.1  # of a given prior's crossing, as a share
MOST_BARS = 48
NEGLIGIBLE = 9.0  # curves this far under the best, in log-probability, are left out
DROPPED = 3.0  # the handicap, in log-probability, of crossings outside the guaranteed interval
DECISIVE = 0.75  # windows: how far past a size the crossing may be for a bet there to count
UNDECISIVE_WEIGHT = 0.08  # lower saves a few runs, but leaves an unfinished interval wide
MIN_PROBABILITY = 1e-12


def window_width(goal: Goal, size: float) -> float:
    """Roughly how wide a range of candidates near `size` can share one answer."""
    return 2 * goal.slack(size) + goal.size_step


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
        means: list[float] = (
            (self.rates(sizes) @ self.weights).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY).tolist()
        )
        return means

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
        shrinkage: list[float] = (covariances**2 / (means * (1 - means) + MIN_PROBABILITY)).tolist()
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
        self._rates: dict[int, float] = {}
        self._bets: dict[int, tuple[float, float]] = {}

    def rate(self, size: int) -> float:
        """The posterior mean of p(size)."""
        if size not in self._rates:
            self._rates[size] = self.posterior.mean_rates([size])[0]
        return self._rates[size]

    def forecast(self, size: int, counts: tuple[int, int]) -> float:
        """q, given the bar's own `counts`, which may include runs made since the fit."""
        if size not in self._bets:
            self._bets[size] = self._bet(size)
        (won, lost), fitted = self._bets[size], self.counts.get(size, (0, 0))
        won += counts[0] - fitted[0]
        lost += counts[1] - fitted[1]
        return min(won / (won + lost), 1 - MIN_PROBABILITY)

    def _bet(self, size: int) -> tuple[float, float]:
        """The mean and variance of p(size), as the counts of a Beta, on the curves that matter.

        Winnings at a size far from the final window are wasted, while losses near it must all be
        won back. So a bet is fitted to the curves on which this size ends up near that window.
        """
        posterior, target = self.posterior, self.goal.target
        rates = posterior.shapes.rates(size / posterior.crossings)
        too_small = float(rates @ posterior.weights) < target
        weights = posterior.weights * self._relevance(size, too_small)
        weights /= weights.sum()
        mean = min(max(float(rates @ weights), MIN_PROBABILITY), 1 - MIN_PROBABILITY)
        variance = float((rates - mean) ** 2 @ weights) + MIN_PROBABILITY
        if (mean < target) != too_small:
            mean = target
        runs = max(0.5, mean * (1 - mean) / variance - 1)
        return mean * runs, (1 - mean) * runs

    def _relevance(self, size: int, too_small: bool) -> Array | float:
        if self.goal.method != "certified":
            return 1.0  # it aims at no window
        width, crossings = window_width(self.goal, size), self.posterior.crossings
        if too_small and size + width < min(self.evidence.high, self.goal.sizes[-1]):
            return np.where(crossings < size + DECISIVE * width, 1, UNDECISIVE_WEIGHT)
        if not too_small and size - width >= max(self.evidence.low, self.goal.sizes[0]):
            return np.where(crossings > size - DECISIVE * width, 1, UNDECISIVE_WEIGHT)
        return 1.0  # no window can leave this size out

    @cached_property
    def posterior(self) -> Posterior:
        sizes = self._weightiest_sizes()
        window = min(0.3, window_width(self.goal, self.centre) / self.centre)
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
        counts = np.array([self.counts[size] for size in sizes], float).reshape(-1, 2)
        rates = shapes.rates(np.divide.outer(sizes, crossings)[..., None])
        rates = rates.reshape(len(sizes), len(crossings) * len(shapes.slope))
        rates.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY, out=rates)
        total: Array = counts[:, 0] @ np.log(rates) + counts[:, 1] @ np.log(1 - rates)
        return total.reshape(len(crossings), -1)

    def _log_density(self, log_sizes: Array) -> Array:
        """The prior of the crossing. Its tails are heavy, so a wrong prior is soon outvoted."""
        density: Array
        if self.goal.prior:
            expected = self.goal.nearest_size(self.goal.prior.size_at(self.goal.target))
            density = -np.log1p(((log_sizes - math.log(expected)) / PRIOR_WIDTH) ** 2)
        else:
            density = -0.5 * np.abs(log_sizes - math.log(USUAL_SIZE))
        low, high = (
            math.log(max(self.evidence.low - 1, MIN_PROBABILITY)),
            math.log(self.evidence.high),
        )
        density[(log_sizes < low) | (log_sizes > high)] -= DROPPED
        return density
