"""A posterior over success curves. It forecasts and steers; the guarantee never rests on it.

A curve is a crossing (the size at which it meets the target) and a rising shape. Bars that seem to
lie past a hump are left out. The grid of crossings is laid afresh around a rough guess, so its
cost barely depends on the ceiling.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from popsizer.job.goal import Goal
from popsizer.methods.evidence.falls import Fall, likeliest_fall, pooled, rate
from popsizer.methods.evidence.shapes import USUAL_SLOPE, Array, Shapes, shapes_for
from popsizer.methods.evidence.spending import Spending
from popsizer.methods.evidence.wealth import Evidence
from popsizer.outcome import Bar

USUAL_SIZE = 32
# Edges of cells, in errors of the rough guess from it: fine nearby and coarse far away.
GRID = np.sinh([k * (0.3 + 0.003 * abs(k)) for k in range(-40, 41)])
WIDEST_ERROR = 0.25
PRIOR_WIDTH = 0.1  # of a given prior's crossing, as a share
MOST_BARS = 48
PLANNING_CURVES = 120
NEGLIGIBLE = 8.0  # Curves this far under the best, in log-probability, are left out.
DROPPED = 3.0  # the handicap, in log-probability, of crossings outside the guaranteed interval
NEAR, LOCAL_RUNS = 0.8, 1500
MODEL_RUNS = 1000  # A bar with this many runs trusts them as much as the fit, which may be wrong.
NEUTRAL_RUNS = 1.5  # of the rarer outcome: how firmly a bar without a fit expects the target
MIN_PROBABILITY = 1e-12


def clipped(chance: float) -> float:
    return min(max(chance, MIN_PROBABILITY), 1 - MIN_PROBABILITY)


def neutral_forecast(target: float, counts: tuple[int, int]) -> float:
    """From a bar's own runs alone. It starts at the target, where nothing is bet."""
    weight = NEUTRAL_RUNS / min(target, 1 - target)
    return clipped((counts[0] + weight * target) / (sum(counts) + weight))


def _correction[Numbers: (float, Array)](
    successes: Numbers, runs: Numbers, fitted: Numbers
) -> Numbers:
    """What moves a fitted rate towards a bar's own, the more so the more runs that has."""
    return (successes - runs * fitted) / (runs + MODEL_RUNS)


class CurvePosterior(NamedTuple):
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
        return [clipped(mean) for mean in (self.rates(sizes) @ self.weights).tolist()]

    def quantiles(self, shares: Sequence[float]) -> list[float]:
        """Of the crossing."""
        return [math.exp(edge) for edge in np.interp(shares, self.below, self.edges).tolist()]

    def thinned(self, count: int) -> CurvePosterior:
        """At most `count` curves that stand for all, picked at even steps of their weight."""
        picks = self.weights.cumsum().searchsorted((np.arange(count) + 0.5) / count)
        times = np.bincount(picks)
        (kept,) = times.nonzero()
        return self._replace(
            crossings=self.crossings[kept],
            shapes=Shapes(*(column[kept] for column in self.shapes)),
            weights=times[kept] / count,
            ranks=self.ranks[kept],
        )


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

    def is_past_hump(self, size: float) -> bool:
        return bool(self.fall and size > self.fall.peak.size and size > self.quantiles([0.5])[0])

    def rate(self, size: int) -> float:
        """The expected p(size)."""
        return self.forecast(size, self.counts.get(size, (0, 0)))

    def rates(self, posterior: CurvePosterior, sizes: Sequence[int]) -> Array:
        """p by size and curve."""
        rates = posterior.rates(sizes)
        successes, failures = np.array([self.counts.get(size, (0, 0)) for size in sizes]).T
        runs = successes + failures
        rates += _correction(successes, runs, rates @ posterior.weights)[:, None]
        return rates.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY, out=rates)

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
        posterior = self.posterior
        rates = posterior.shapes.rates(size / posterior.crossings)
        mean = float(rates @ posterior.weights)
        variance = float((rates - mean) ** 2 @ posterior.weights) + MIN_PROBABILITY
        mean = clipped(mean + _correction(counts[0], sum(counts), mean))
        return mean, min(max(0.5, mean * (1 - mean) / variance - 1), MODEL_RUNS + sum(counts))

    def quantiles(self, shares: Sequence[float]) -> list[int]:
        """Of n*, as allowed sizes inside the guaranteed interval."""
        step, ceiling = self.goal.size_step, self.goal.sizes[-1]
        low, high = self.evidence.low, int(min(self.evidence.high, ceiling))
        return [
            min(max(math.ceil(crossing / step) * step, low), high)
            for crossing in self.posterior.quantiles(shares)
        ]

    @cached_property
    def posterior(self) -> CurvePosterior:
        bars = self._merged(self.rising_bars)
        centre, error = self._rough_guess(bars)
        edges = self._edges([bar.size for bar in bars], centre, error)
        middles = (edges[1:] + edges[:-1]) / 2
        crossings = np.exp(middles)
        shapes = self._shapes(error)
        scores = self._log_likelihood(bars, crossings, shapes) + shapes.log_prior
        scores += (self._log_density(middles) + np.log(edges[1:] - edges[:-1]))[:, None]
        scores -= scores.max()
        cell, shape = np.nonzero(scores > -NEGLIGIBLE)
        weights = np.exp(scores[cell, shape])
        weights /= weights.sum()
        below = np.bincount(cell + 1, weights, len(edges)).cumsum()
        ranks = (below[1:] + below[:-1])[cell] / 2
        kept = Shapes(*(column[shape] for column in shapes))
        return CurvePosterior(edges, below, crossings[cell], kept, weights, ranks)

    @cached_property
    def curves(self) -> CurvePosterior:
        """A sample of the posterior that is small enough to plan with."""
        return self.posterior.thinned(PLANNING_CURVES)

    def _merged(self, bars: list[Bar]) -> list[Bar]:
        """Past MOST_BARS, neighbours are pooled, the more so the further they are from n*."""
        if len(bars) <= MOST_BARS:
            return bars
        centre, error = self._rough_guess(bars)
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

    def _rough_guess(self, bars: list[Bar]) -> tuple[float, float]:
        """The logarithm of the crossing and its error, if the curve has the usual slope."""
        target = self.goal.target
        total = weight = 1e-9
        total *= math.log(USUAL_SIZE)
        for bar in bars:
            near = clipped((bar.successes + target) / (bar.runs + 1))
            distance = math.log(near / (1 - near) * (1 - target) / target)
            information = bar.runs * near * (1 - near) / (1 + distance**2 / 4)
            total += information * (math.log(bar.size) - distance / USUAL_SLOPE)
            weight += information
        low, high = math.log(self.evidence.low - 0.5), math.log(self.evidence.high)
        error = min(WIDEST_ERROR, 0.3 / math.sqrt(weight), (high - low) / 4)
        return min(max(total / weight, low), high), error

    def _edges(self, sizes: list[int], centre: float, error: float) -> Array:
        """Every bar is an edge, so that a step between two bars has a cell however narrow."""
        ends = [min([self.goal.sizes[0], *sizes]) / 4, max([self.goal.sizes[-1], *sizes]) * 4]
        knots = np.log(ends + sizes)
        grid = centre + error * GRID
        first, last = grid.searchsorted(knots[:2])
        edges = np.concatenate([knots, grid[first:last]])
        edges.sort()
        return edges.compress(np.concatenate([[True], edges[1:] > edges[:-1]]))

    def _shapes(self, error: float) -> Shapes:
        prior, target = self.goal.prior, self.goal.target
        slope = min(max(prior.size_at(target) / prior.a, 1), 200) if prior else USUAL_SLOPE
        return shapes_for(target, slope, 2 ** max(8, round(math.log2(4 / error))))

    def _log_likelihood(self, bars: list[Bar], crossings: Array, shapes: Shapes) -> Array:
        """By crossing and shape."""
        sizes, successes, failures = np.array(bars, float).reshape(-1, 3).T
        rates = shapes.rates(np.divide.outer(sizes, crossings)[..., None])
        rates = rates.reshape(len(bars), len(crossings) * len(shapes.slope))
        rates.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY, out=rates)
        total: Array = successes @ np.log(rates) + failures @ np.log(1 - rates)
        return total.reshape(len(crossings), -1)

    def _log_density(self, log_sizes: Array) -> Array:
        """The prior of the crossing. Its tails are heavy, so a wrong prior is soon outvoted."""
        density: Array
        if self.goal.prior:
            expected = self.goal.nearest_size(self.goal.prior.size_at(self.goal.target))
            density = -np.log1p(((log_sizes - math.log(expected)) / PRIOR_WIDTH) ** 2)
        else:
            density = -0.5 * np.abs(log_sizes - math.log(USUAL_SIZE))
        low, high = self.evidence.low, self.evidence.high
        under = low - self.goal.size_step if low > self.goal.sizes[0] else MIN_PROBABILITY
        density[(log_sizes < math.log(under)) | (log_sizes > math.log(high))] -= DROPPED
        return density
