"""Bounds on what a cell costs at the true n*, from all its runs (docs/comparisons.md).

A curve of cost by size is fitted to the runs near the interval for n*. The cost at n* lies within
the curve's margin somewhere over that interval, and so between the extremes at its two ends.
"""

import math
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import erf

from popsizer.stats.cost_curve import Array, CostCurve, fit_cost_curve
from popsizer.stats.effort import Effort, Estimate, anytime_quantile, exp_interval, variation
from popsizer.stats.intervals import interval
from popsizer.study.analysis.state import CellState, SizeRange

# The mean cost of a successful run, or the expected cost of a success with failed runs counted.
Measure = Literal["mean", "expected"]

SHOWN_RISK = 0.05
LEAST_REACH = 1.15  # how far past the interval's ends runs are still used, as a factor
OPEN_REACH = 2  # and under the estimate, while the interval is open
FEWEST_SUCCESSES = 30  # the nearest so many are used however far away they are
FEWEST_FAILURES = 5
ENOUGH_FOR_RATE = 30


class Bounds(NamedTuple):
    """A cell's cost, in logarithms. The arrays have an entry for each end of n*'s interval."""

    value: float  # at the estimate of n*
    ends: Array
    margins: Array  # for the noise in the costs; those of two cells add in quadrature
    below: Any  # further allowances, for a curve that fits badly and for failed runs
    above: Any

    def estimate(self) -> Estimate:
        low = (self.ends - self.margins).min() - self.below
        high = (self.ends + self.margins).max() + self.above
        return Estimate(math.exp(self.value), exp_interval(low, high))


def highest_log_ratio(first: Bounds, second: Bounds) -> Any:
    """The most that the first may cost against the second. Any leading axes are broadcast."""
    gaps = first.ends[..., :, None] - second.ends[..., None, :]
    margins = np.hypot(first.margins[..., :, None], second.margins[..., None, :])
    return (gaps + margins).max(axis=(-2, -1)) + first.above + second.below


def margins_of(curve: CostCurve, log_sizes: Array, risk: float) -> Any:
    return anytime_quantile(curve.runs, curve.runs - 2, risk) * curve.error(log_sizes)


def _rate_bounds(outcomes: Array, risk: float) -> tuple[float, float]:
    """Clopper-Pearson, at the level of an interval that may be looked at after every run."""
    factor = anytime_quantile(len(outcomes), 1e6, risk)
    confidence = min(float(erf(factor / math.sqrt(2))), 1 - 1e-15)
    return interval(int(outcomes.sum()), len(outcomes), "clopper-pearson", confidence)


def _log(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


class CellCosts:
    """One kind of cost of one cell's runs, those of the sizing and of measurement alike."""

    def __init__(self, state: CellState, cost: str) -> None:
        self.state = state
        runs = [*state.sizing_runs, *state.measured]
        self.sizes = np.array([run.size for run in runs], float)
        self.success = np.array([run.success for run in runs], bool)
        self.costs = np.array([getattr(run, cost) for run in runs], float)  # NaN if not reported
        self.reported = ~np.isnan(self.costs)
        self.interval: SizeRange = state.interval or (1, None)
        low, high = self.interval
        self.size = min(max(state.estimate or 1, low), high or math.inf)  # the guess at n*
        if runs and not state.cell.sized:
            self.size = runs[0].size
            self.interval = self.size, self.size
        self._curves: dict[bytes, CostCurve | None] = {}
        self.bounds = cache(self._bounds)  # a cell meets many rivals

    def _ends(self, for_verdict: bool) -> SizeRange:
        return self.state.proven if for_verdict and self.state.cell.sized else self.interval

    def log_ends(self, for_verdict: bool) -> Array:
        """Of the interval for n*, with the estimate in place of an open end."""
        low, high = self._ends(for_verdict)
        return np.log([low, high or self.size])

    def _near(self, chosen: Any, ends: SizeRange, fewest: int) -> Any:
        """Those of the chosen runs that are near an interval for n*."""
        low, high = ends
        reach = max(LEAST_REACH, high / low) if high else OPEN_REACH
        first, last = (low, high) if high else (self.size, math.inf)
        distance = np.maximum(first / self.sizes, self.sizes / last)
        nearest = np.sort(distance[chosen])[:fewest]
        return chosen & (distance <= nearest.max(initial=reach))

    def _successes(self, ends: SizeRange) -> Any:
        return self._near(self.success & self.reported, ends, FEWEST_SUCCESSES)

    def curve(self, measure: Measure, for_verdict: bool = False) -> CostCurve | None:
        """Of successful runs; for the expected cost at a fixed size, of all. None with no costs."""
        if measure == "expected" and not self.reported.all():
            return None
        all_runs = measure == "expected" and not self.state.cell.sized
        used = self.reported if all_runs else self._successes(self._ends(for_verdict))
        if (key := used.tobytes()) not in self._curves:
            sizes, costs = self.sizes[used], self.costs[used]
            self._curves[key] = fit_cost_curve(sizes, costs) if costs.any() else None
        return self._curves[key]

    def _bounds(self, measure: Measure, risk: float, for_verdict: bool) -> Bounds | None:
        """`risk` is the chance that the costs mislead; n*'s interval has a risk of its own."""
        if (curve := self.curve(measure, for_verdict)) is None:
            return None
        low, high = self._ends(for_verdict)
        shift, least, most = 0.0, 0.0, 0.0
        if measure == "expected":
            risk /= 2  # the other half is for the success rate
            shift, least, most = self._restarts(curve, (low, high), risk)
        log_ends = self.log_ends(for_verdict)
        return Bounds(
            curve.log_mean(math.log(self.size)) + shift,
            curve.log_mean(log_ends) + shift,
            margins_of(curve, log_ends, risk) if high else np.full(2, np.inf),
            curve.misfit + curve.dip(*log_ends) + shift - least,
            curve.misfit + most - shift,
        )

    def _restarts(self, curve: CostCurve, ends: SizeRange, risk: float) -> tuple[float, ...]:
        """The log of the factor by which failed runs raise the curve: a guess, and its bounds."""
        least_rate, most_rate = _rate_bounds(self.success[self.sizes == ends[1]], risk)
        outcomes = self.success[self.sizes == self.size]
        if not self.state.cell.sized:
            rate = max(outcomes.sum(), 0.5) / len(outcomes)
            return -math.log(rate), -_log(most_rate), -_log(least_rate)
        # The rate at n* is the target or more, and no more than at the high end.
        target = self.state.cell.job.goal.target
        least_rate = max(target, least_rate) if ends[0] == ends[1] else target
        most_rate = max(most_rate, least_rate)
        rate = outcomes.mean() if len(outcomes) >= ENOUGH_FOR_RATE else target
        rates = min(max(rate, least_rate), most_rate), most_rate, least_rate
        failure_costs = self._failure_costs(curve, risk)
        return tuple(math.log1p(c * (1 / p - 1)) for p, c in zip(rates, failure_costs, strict=True))

    def _failure_costs(self, curve: CostCurve, risk: float) -> tuple[float, float, float]:
        """Of a failed run as a multiple of a successful one's: a guess, and its bounds."""
        used = self._near(~self.success, self.interval, FEWEST_FAILURES)
        ratios = self.costs[used] / np.exp(curve.log_mean(np.log(self.sizes[used])))
        if not ratios.any():
            return (0.0, 0.0, 0.0) if len(ratios) else (1.0, 0.0, 1.0)
        mean, count = float(ratios.mean()), len(ratios)
        spread = max(variation(ratios / mean, count - 1), curve.variation, 1 / count)
        margin = float(anytime_quantile(count, 1e6, risk)) * spread / math.sqrt(count)
        return mean, mean * max(0.0, 1 - margin), mean * (1 + margin)

    def estimate(self, measure: Measure) -> Estimate | None:
        bounds = self.bounds(measure, SHOWN_RISK, False)
        return bounds.estimate() if bounds and self.success.any() else None

    def effort(self) -> Effort | None:
        """Its spread and median are those of the successful runs' costs, scaled to n*."""
        curve, mean = self.curve("mean"), self.estimate("mean")
        if curve is None or mean is None:
            return None
        used = self._successes(self.interval)
        costs = self.costs[used] * (self.size / self.sizes[used]) ** curve.power
        sd = float(costs.std(ddof=1)) if len(costs) > 1 else None
        return Effort(float(costs.mean()), mean.interval, sd, float(np.median(costs)), len(costs))
