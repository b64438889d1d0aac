"""A posterior over success curves. It forecasts and steers; the guarantee never rests on it.

A curve is a crossing (the size at which it meets the target) and a rising shape. The grid of
crossings is laid afresh around a rough guess, so its cost barely depends on the largest size.
"""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from popsizer.job.goal import Goal
from popsizer.methods.evidence.falls import pooled
from popsizer.methods.evidence.shapes import (
    MIN_PROBABILITY,
    USUAL_SLOPE,
    Array,
    Shapes,
    log_prior,
    rows_at,
    shapes_for,
)
from popsizer.methods.evidence.wealth import Evidence
from popsizer.outcome import Bar

USUAL_SIZE = 32
# Edges of cells, in errors of the rough guess from it: fine nearby and coarse far away.
GRID = np.sinh([k * (0.3 + 0.003 * abs(k)) for k in range(-40, 41)])
WIDEST_ERROR = 0.25
PRIOR_WIDTH = 0.1  # of a given prior's crossing, as a share
MOST_BARS = 48
NEGLIGIBLE = 8.0  # Crossings this far under the best, in log-probability, are left out.
DROPPED = 3.0  # the handicap, in log-probability, of crossings outside the guaranteed interval


def clipped(chance: float) -> float:
    return min(max(chance, MIN_PROBABILITY), 1 - MIN_PROBABILITY)


class CurvePosterior(NamedTuple):
    """Sizes and crossings are kept as logarithms."""

    shapes: Shapes
    edges: Array  # of the cells of crossings
    below: Array  # the chance that the crossing is under each edge
    crossings: Array  # of the cells that matter
    weights: Array  # by those cells and by shape

    def _rates(self, sizes: Sequence[float]) -> Array:
        """p by size, crossing and shape."""
        rows = rows_at(np.subtract.outer(np.log(sizes), self.crossings))
        return self.shapes.rates.take(rows, axis=0)

    def mean_rates(self, sizes: Sequence[float]) -> list[float]:
        means = self._rates(sizes).reshape(-1, self.weights.size) @ self.weights.ravel()
        return list(means.tolist())

    def mean_and_variance(self, size: int) -> tuple[float, float]:
        """Of p(size)."""
        rates, weights = self._rates([size]).ravel(), self.weights.ravel()
        mean = float(rates @ weights)
        return mean, float((rates - mean) ** 2 @ weights) + MIN_PROBABILITY

    def mean_shape(self, ratios: Sequence[float]) -> list[float]:
        """p at sizes that are `ratios` times the crossing, wherever that is."""
        means = self.shapes.rates[rows_at(np.log(ratios))] @ self.weights.sum(axis=0)
        return list(means.tolist())

    def information(self, sizes: Sequence[int]) -> Array:
        """How much one run at each size would shrink the variance of the crossing's rank."""
        shares = np.einsum("ncs,cs->nc", self._rates(sizes), self.weights)
        ranks = np.interp(self.crossings, self.edges, self.below) - 0.5
        means = shares.sum(axis=1).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        shrinkage: Array = (shares @ ranks) ** 2 / (means * (1 - means))
        return shrinkage

    def quantiles(self, shares: Sequence[float]) -> list[float]:
        """Of the crossing."""
        return [math.exp(edge) for edge in np.interp(shares, self.below, self.edges).tolist()]

    def chance_below(self, size: int) -> float:
        """That the crossing is under `size`."""
        return float(np.interp(math.log(size), self.edges, self.below))


def fit_curves(goal: Goal, bars: list[Bar], evidence: Evidence) -> CurvePosterior:
    centre, error = _rough_guess(goal.target, bars, evidence)
    if len(bars) > MOST_BARS:
        bars = _merged(bars, centre, error)
    edges = _edges(goal, [bar.size for bar in bars], centre + error * GRID)
    crossings, shapes = (edges[1:] + edges[:-1]) / 2, shapes_for(goal.target)
    slope = USUAL_SLOPE
    if goal.prior:
        slope = min(max(goal.prior.size_at(goal.target) / goal.prior.a, 1), 200)
    scores = _log_likelihood(bars, crossings, shapes)
    scores += log_prior(goal.target, slope, 2 ** max(8, round(math.log2(4 / error))))
    scores += (_log_density(goal, evidence, crossings) + np.log(edges[1:] - edges[:-1]))[:, None]
    best = scores.max(axis=1)
    (cells,) = (best > best.max() - NEGLIGIBLE).nonzero()
    weights = np.exp(scores[cells] - best.max())
    weights /= weights.sum()
    below = np.bincount(cells + 1, weights.sum(axis=1), len(edges)).cumsum()
    return CurvePosterior(shapes, edges, below, crossings[cells], weights)


def _rough_guess(target: float, bars: list[Bar], evidence: Evidence) -> tuple[float, float]:
    """The logarithm of the crossing and its error, if the curve has the usual slope."""
    total = weight = 1e-9
    total *= math.log(USUAL_SIZE)
    for size, successes, failures in bars:
        near = clipped((successes + target) / (successes + failures + 1))
        distance = math.log(near / (1 - near) * (1 - target) / target)
        information = (successes + failures) * near * (1 - near) / (1 + distance**2 / 4)
        total += information * (math.log(size) - distance / USUAL_SLOPE)
        weight += information
    low, high = math.log(evidence.low - 0.5), math.log(evidence.high)
    error = min(WIDEST_ERROR, 0.3 / math.sqrt(weight), (high - low) / 4)
    return min(max(total / weight, low), high), error


def _merged(bars: list[Bar], centre: float, error: float) -> list[Bar]:
    """Neighbours are pooled, the more so the further they are from the crossing."""
    log_sizes = np.log([bar.size for bar in bars])
    cells = np.searchsorted(centre + error * GRID, log_sizes)
    # The nearest bars each get a cell of their own, as a step may lie between any two.
    nearest = np.abs(log_sizes - centre).argsort()[: MOST_BARS // 2]
    cells[nearest] = -1 - nearest
    merged = []
    for _, members in groupby(zip(cells.tolist(), bars, strict=True), key=lambda pair: pair[0]):
        group = [bar for _, bar in members]
        total = pooled(group)
        size = round(sum(bar.size * bar.runs for bar in group) / total.runs)
        merged.append(total._replace(size=size))
    return merged


def _edges(goal: Goal, sizes: list[int], grid: Array) -> Array:
    """Every bar is an edge, so that a step between two bars has a cell however narrow."""
    ends = [min([goal.sizes[0], *sizes]) / 4, max([goal.sizes[-1], *sizes]) * 4]
    knots = np.log(ends + sizes)
    first, last = grid.searchsorted(knots[:2])
    edges = np.concatenate([knots, grid[first:last]])
    edges.sort()
    return edges.compress(np.concatenate([[True], edges[1:] > edges[:-1]]))


def _log_likelihood(bars: list[Bar], crossings: Array, shapes: Shapes) -> Array:
    """By crossing and shape."""
    table = np.array(bars, float).reshape(-1, 3)
    rows = rows_at(np.subtract.outer(np.log(table[:, 0]), crossings))
    total = np.zeros(len(crossings) * len(shapes.slopes))
    for counts, log_chances in zip(table.T[1:], shapes.log_chances, strict=True):
        (seen,) = counts.nonzero()
        total += counts[seen] @ log_chances.take(rows[seen], axis=0).reshape(-1, len(total))
    return total.reshape(len(crossings), -1)


def _log_density(goal: Goal, evidence: Evidence, crossings: Array) -> Array:
    """The prior of the crossing. Its tails are heavy, so a wrong prior is soon outvoted."""
    density: Array
    if goal.prior:
        expected = goal.nearest_size(goal.prior.size_at(goal.target))
        density = -np.log1p(((crossings - math.log(expected)) / PRIOR_WIDTH) ** 2)
    else:
        density = -0.5 * np.abs(crossings - math.log(USUAL_SIZE))
    under = evidence.low - goal.size_step if evidence.low > goal.sizes[0] else MIN_PROBABILITY
    density[(crossings < math.log(under)) | (crossings > math.log(evidence.high))] -= DROPPED
    return density
