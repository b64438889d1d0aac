"""The cheapest way to the tolerance. This affects only the cost, never the guarantee.

A window is an interval that one answer covers. It takes two proofs: that the size under it is too
small, and that its top is large enough. Each curve of the fit prefers the windows that would cost
it the fewest runs. The next run is the one that saves the most of those runs, averaged over the
curves, with a bonus for what it tells about n*.
"""

import math
from functools import cached_property

import numpy as np

from popsizer.job.goal import MOST_RUNS, Goal
from popsizer.methods.certified.plan import Step, stride, window_bottom, window_top
from popsizer.methods.evidence.forecast import Fit, clipped
from popsizer.methods.evidence.shapes import Array
from popsizer.methods.reach import sizes_to_try

PLACES_IN_WINDOW = 4
MOST_PLACES = 8
NEVER = 1e12  # runs
INDIFFERENCE = 0.1  # A curve still cares for windows that cost it this share more than its best.
COST_POWER = 0.4  # Under 1, a few very costly curves cannot outvote all the others.
CURIOSITY = 0.25  # the weight of what a run tells about n*
NEW_SIZE_HANDICAP = 1.05  # Staying on few sizes lets workers run ahead.
LOW_FIRST = 1.4  # A low end is cheaper in evaluations, and narrows the interval sooner.
LEAST_SAVING = 0.01  # of a run
KNOWN_RUNS = 40
LEAST_MISSING = 0.15  # A proof that lacks almost nothing still takes a few runs.
VAGUE_COST, CLEAR_COST = 1.2, 0.5  # typical runs left, for each that the median curve would take


def gains(target: float, rates: Array) -> Array:
    """KL(rate ‖ target): the log wealth that a run wins on average, if the forecast is right."""
    gain: Array = rates * np.log(rates / target) + (1 - rates) * np.log((1 - rates) / (1 - target))
    return np.maximum(gain, 1 / NEVER)


class Windows:
    """The windows near n* for one fit, and what each would cost on each curve."""

    def __init__(self, fit: Fit, goal: Goal) -> None:
        self.fit, self.goal = fit, goal
        self.curves = fit.curves
        self.allowed = sizes_to_try(fit)
        unders = self._unders()
        ceiling = goal.sizes[-1]
        tops = [min(window_top(goal, under + goal.size_step), ceiling) for under in unders]
        lower, upper = fit.quantiles([0.1, 0.9])
        places = {*unders, *tops, *self._lattice(0.7 * lower, upper, 1, MOST_PLACES // 2)}
        self.choices = sorted({min(max(n, self.allowed[0]), self.allowed[-1]) for n in places})
        sizes = [*unders, *tops, *self.choices]
        rates = fit.rates(self.curves, [max(size, 1) for size in sizes])
        count = len(unders)
        self.rates = rates[2 * count :]
        to_low, to_high = fit.evidence.missing(sizes[: 2 * count])
        # Under the ceiling itself there is no top to prove: no allowed size would be good.
        to_top = [0 if n == ceiling else m for n, m in zip(unders, to_high[count:], strict=True)]
        missing = np.array([to_low[:count], to_top])[:, :, None]
        # From here on, arrays go by end (under, top), then window or size, then curve.
        self.ends = np.array([unders, tops])
        at_ends = rates[: 2 * count].reshape(2, count, -1)
        provable = np.array([at_ends[0] < goal.target, at_ends[1] > goal.target])
        self.runs_per_gain = np.where(provable, 1 / gains(goal.target, at_ends), NEVER)
        self.runs_per_gain *= missing > 0
        self.costs = (self.runs_per_gain * (missing + LEAST_MISSING)).sum(axis=0) + 1
        self.least_costs = self.costs.min(axis=0)

    def _lattice(self, start: float, stop: float, spacing: float, most: int) -> range:
        gap = stride(self.goal.size_step, max(spacing, (stop - start) / most))
        return range(int(max(0, start)) // gap * gap, int(stop) + gap + 1, gap)

    def _unders(self) -> list[int]:
        """The sizes just under the windows worth weighing."""
        goal, step = self.goal, self.goal.size_step
        low, high = self.fit.evidence.interval()
        lower, middle, upper = self.fit.quantiles([0.05, 0.5, 0.95])
        width = 2 * goal.slack(middle) + step
        start, stop = lower - 0.7 * min(width, 2 * goal.slack(lower) + step), upper - 0.2 * width
        places = {*self._lattice(start, max(start, stop), width / PLACES_IN_WINDOW, MOST_PLACES)}
        tried = [bar for bar in self.fit.bars if start <= bar.size <= upper]
        busiest = sorted(tried, key=lambda bar: -bar.runs)[:PLACES_IN_WINDOW]
        places |= {bar.size // step * step for bar in busiest if bar.size < middle}
        last = window_bottom(goal, high) - step if high else goal.sizes[-1]
        return sorted({max(min(place, last), low - step) for place in places})

    @cached_property
    def _typical_cost(self) -> float:
        """The median over the curves of the runs that the best window would take."""
        order = self.least_costs.argsort()
        middle = order[self.curves.weights[order].cumsum().searchsorted(0.5)]
        return float(min(self.least_costs[middle], MOST_RUNS))

    @cached_property
    def _bets(self) -> tuple[Array, Array]:
        """For a bet on each end at each size: the share of a run that it saves, and its q."""
        liking = np.exp((1 - self.costs / self.least_costs) / INDIFFERENCE)
        weights = self.curves.weights * self.least_costs ** (COST_POWER - 1)
        liking *= weights / weights.sum() * (self.least_costs < NEVER / 10) / liking.sum(axis=0)
        # Wealth won at a size also counts for every end that lies further from n*.
        choices = np.array(self.choices)[:, None]
        reaches = np.array([choices >= self.ends[0], choices <= self.ends[1]], float)
        stakes = reaches @ (liking * self.runs_per_gain)
        totals = stakes.sum(axis=2) + 1 / NEVER
        forecasts = ((stakes * self.rates).sum(axis=2) + self.goal.target / NEVER) / totals
        target = self.goal.target
        forecasts = np.array([forecasts[0].clip(None, target), forecasts[1].clip(target)])
        return totals * gains(target, forecasts.clip(1 / NEVER, 1 - 1 / NEVER)), forecasts

    @cached_property
    def _efficiency(self) -> float:
        """From 0 while n* is vague, to 1 once every run counts in full."""
        return min(1.0, float(self._bets[0].max()))

    def runs_left(self) -> float:
        return self._typical_cost * VAGUE_COST * math.pow(CLEAR_COST / VAGUE_COST, self._efficiency)

    def step(self) -> Step:
        savings, forecasts = self._bets
        weights = self.curves.weights
        means = self.rates @ weights
        covariances = self.rates @ (weights * (self.curves.ranks - weights @ self.curves.ranks))
        shrinkage = 12 * covariances**2 / (means * (1 - means))  # of the variance of the rank
        bonus = CURIOSITY * self._typical_cost * (1 - self._efficiency) * shrinkage
        handicaps = [1 if size in self.fit.counts else NEW_SIZE_HANDICAP for size in self.choices]
        savings = savings * [[LOW_FIRST], [1]]
        best = int(((savings.max(axis=0) + bonus) / handicaps).argmax())
        end = int(savings[:, best].argmax())
        size, forecast = self.choices[best], clipped(float(forecasts[end, best]))
        if savings[end, best] < LEAST_SAVING:
            # A bet this far from the windows can only lose wealth that they need. One at a size
            # with many runs is safe, though, and moves the interval on if the fit is wrong.
            is_known = sum(self.fit.counts.get(size, ())) >= KNOWN_RUNS
            return Step(size, "locate", None if is_known else self.goal.target)
        if bonus[best] > 2 * savings[end, best]:
            return Step(size, "locate", forecast)
        return Step(size, "large enough" if end else "too small", forecast)
