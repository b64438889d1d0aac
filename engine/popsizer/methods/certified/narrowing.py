"""Proofs that narrow the interval for its own sake: a first wide one, and those a budget allows.

They are weighed by what they take off ln(high / low), against the runs that they need.
"""

import math
from functools import lru_cache

import numpy as np

from popsizer.job.budget import Budget
from popsizer.methods.certified.plan import Step, stride
from popsizer.methods.certified.windows import (
    LEAST_MISSING,
    NEVER,
    NEW_SIZE_HANDICAP,
    gains,
)
from popsizer.methods.evidence.forecast import Fit, clipped
from popsizer.methods.reach import sizes_to_try

DISTANCES = [0.9 * 0.8**k for k in range(32)]  # from the likeliest n*, as logarithms of the ratio
MOST_SIZES = 14  # the most that are weighed on each side
OPEN_WIDTH = 3.0  # what an open high end adds to ln(high / low)
FIRST_PRICE = 135  # the runs worth paying to take 1 off that, for the first high end
PRICE = 320  # and for other ends
HIGH_PREMIUM = 1.7  # A high end moves in few, long steps, so each is worth more.
PRICE_SHARE = 0.08  # of all the runs that the sizing will take, where that is more
# A proof that needs more than this share of the runs left had better go straight for the goal.
FIRST_SHARE, LARGEST_SHARE = 0.24, 0.12
BUDGET_SHARE = 0.8  # of what is left; the rest is kept in hand for bad luck
NEARLY_SHORTEST = 1.3
LAST_CHANCE = 0.65  # A first high end is played safe once its shortest proof needs this share.
# Before there is a high end, the low end may have this many runs, and this share of the budget.
LEAD_RUNS, LEAD_SHARE = 30, 0.3


@lru_cache(maxsize=1024)
def _sizes_around(middle: int, size_step: int, side: int) -> list[int]:
    """Round sizes at each of DISTANCES, under `middle` for a side of -1 and over it for 1."""
    sizes = []
    for distance in DISTANCES:
        size = middle * math.exp(side * distance)
        gap = stride(size_step, size * distance / 3)
        sizes.append(round(size / gap) * gap)
    return sizes


class Narrowing:
    """The proofs that could move each end of the interval, with the runs that each needs."""

    def __init__(self, fit: Fit) -> None:
        self.fit, goal = fit, fit.goal
        self.low, self.high = fit.evidence.interval()
        lower, self.middle, upper = fit.quantiles([0.25, 0.5, 0.75])
        nearest = math.log(upper / lower) / 3
        count = max(1, sum(distance >= nearest for distance in DISTANCES))
        allowed = sizes_to_try(fit)
        wanted = [*self._candidates(count, -1), *self._candidates(count, 1)]
        self.sizes = sorted({min(max(n, allowed[0]), allowed[-1]) for n in wanted})
        curves = fit.curves
        self.forecasts = fit.rates(curves, self.sizes) @ curves.weights
        self.is_high = self.forecasts > goal.target
        to_low, to_high = fit.evidence.missing(self.sizes)
        missing = np.where(self.is_high, to_high, to_low)
        needed = (missing + LEAST_MISSING) / gains(goal.target, self.forecasts)
        self.runs = np.where(missing > 0, needed, NEVER)
        sizes = np.array(self.sizes)
        # Until some size is proven good, a low end waits, though its bets may have been won.
        waiting = [n for n, left in zip(self.sizes, to_low, strict=True) if left == 0]
        low = max(self.low, max(waiting, default=0) + goal.size_step)
        high = self.high or self.middle * math.exp(OPEN_WIDTH)
        self.gains = np.log(np.where(self.is_high, high / sizes, (sizes + goal.size_step) / low))

    def _candidates(self, count: int, side: int) -> list[int]:
        """Sizes at growing distances from n*, and the busiest ones tried, within the interval."""
        sizes = _sizes_around(self.middle, self.fit.goal.size_step, side)[:count]
        inside = [size for size in sizes if self.low <= size < (self.high or math.inf)]
        tried = [
            bar
            for bar in self.fit.bars
            if side * (bar.size - self.middle) >= 0 and bar.size in self.fit.goal.sizes
        ]
        busiest = sorted(tried, key=lambda bar: -bar.runs)[:3]
        return [*inside[:MOST_SIZES], sizes[0], *(bar.size for bar in busiest)]

    def _step(self, place: int) -> Step:
        size, forecast = self.sizes[place], clipped(float(self.forecasts[place]))
        return Step(size, "large enough" if self.is_high[place] else "too small", forecast)

    def _new_size_costs(self) -> list[float]:
        return [1 if size in self.fit.counts else NEW_SIZE_HANDICAP for size in self.sizes]

    def cheap_step(self, runs_left: float) -> Step | None:
        """A proof that is worth a detour on the way to a goal `runs_left` away."""
        price = max(PRICE, PRICE_SHARE * (runs_left + self.fit.spent.runs))
        high_price = FIRST_PRICE if self.high is None else HIGH_PREMIUM * price
        worth = self.gains * np.where(self.is_high, high_price, price)
        worth -= self.runs * self._new_size_costs()
        if self.high is None:
            worth[~self.is_high] = 0
        worth[self.runs > (LARGEST_SHARE if self.high else FIRST_SHARE) * runs_left] = 0
        best = int(worth.argmax())
        return self._step(best) if worth[best] > 0 else None

    def budget_step(self, budget: Budget) -> Step | None:
        """Towards the narrowest pair of ends that the rest of the budget should prove."""
        spent = self.fit.spent
        affordable = np.array([spent.runs_left(budget, size) for size in self.sizes])
        # The last entry stands for leaving an end where it is.
        shares = np.append(self.runs * self._new_size_costs() / np.maximum(affordable, 1), 0)
        gains = np.append(self.gains, 0)
        lows = np.flatnonzero(np.append(~self.is_high, True))[:, None]
        highs = np.flatnonzero(np.append(self.is_high, self.high is not None))
        if not highs.size:
            return None
        # A short proof mostly ends sooner than its mean, so a small budget can aim higher.
        shortest = 1.0 if self.high else float(shares[highs].min())
        allowance = BUDGET_SHARE + (shortest / 2 if shortest < LAST_CHANCE else 0)
        if not self.high:
            # The safest size is far out, and hardly quicker to prove than a much nearer one.
            allowance = max(allowance, min(NEARLY_SHORTEST * shortest, 1.0))
        fits = shares[lows] + shares[highs] <= allowance
        worth = (gains[lows] + gains[highs]) * fits
        if worth.max() <= 0:
            useful = (self.gains > 0) & (self.is_high | (self.high is not None))
            # No proof is expected to fit, so this one is a gamble: mainly short, but worth having.
            best = int((useful * self.gains / self.runs**2).argmax())
            return self._step(best) if useful[best] and self.runs[best] < NEVER else None
        row, column = np.unravel_index(worth.argmax(), worth.shape)
        low, high = int(lows[row, 0]), int(highs[column])
        # Runs under n* say more about where it is, so they go first, but a high end is a must.
        is_early = spent.runs < LEAD_RUNS and spent.left(budget) > (1 - LEAD_SHARE) * budget.amount
        has_low = low < len(self.sizes) and self.gains[low] > 0
        return self._step(low if has_low and (self.high or is_early) else high)
