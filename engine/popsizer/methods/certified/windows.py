"""The cheapest way to the tolerance. This affects only the cost, never the guarantee.

A window is an interval that one answer covers. It takes two proofs: that the size under it is too
small, and that its top is large enough. The low end comes first, as its runs also say the most
about n*. Until the cheapest window is likely to hold n*, runs only locate it.
"""

import math
from functools import cached_property
from typing import NamedTuple

from popsizer.job.goal import Goal
from popsizer.methods.certified.plan import Step, stride, window_bottom, window_top
from popsizer.methods.certified.proofs import EndProof, busiest_sizes, handicap, proofs_at
from popsizer.methods.evidence.bets import CAUTION, doubt
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.wealth import gain_per_run
from popsizer.methods.reach import sizes_to_try

PLACES, MOST_PLACES = 4, 16  # at which a window may start: within its own width, and in all
VAGUE_SPACING = 0.35  # While n* is vague, places are this share of its likely range apart.
LOW_WEIGHT = 1.38  # The low end is proven when less is known, so its price counts for more.
LIKELY_ENOUGH = 0.57  # the chance of holding n* at which a window is worth proving
LOCATING_BOLDNESS = 0.2
KNOWN_RUNS = 40  # A full bet is safe at a size with this many runs.
USUAL_SHARE = 0.7  # of a window's runs: a few long proofs raise the mean above the usual count
UNKNOWN_CURVE = 1.7  # the runs that a window takes, for each that it would take on a known curve


class Window(NamedTuple):
    under: EndProof
    top: EndProof


class Windows:
    def __init__(self, fit: Fit, goal: Goal) -> None:
        self.fit, self.goal = fit, goal
        self.lower, self.middle, self.upper = fit.quantiles([0.1, 0.5, 0.9])
        self.width = 2 * self.goal.slack(self.middle) + self.goal.size_step

    def _lattice(self, start: float, stop: float, spacing: float, most: int) -> range:
        gap = stride(self.goal.size_step, max(spacing, (stop - start) / most))
        return range(int(max(0, start)) // gap * gap, int(stop) + gap + 1, gap)

    def _unders(self) -> set[int]:
        """The sizes just under the windows worth weighing."""
        goal, width, (low, high) = self.goal, self.width, self.fit.evidence.interval()
        spacing = max(width / PLACES, min(width / 2, VAGUE_SPACING * (self.upper - self.lower)))
        start, stop = self.middle - width, self.middle + width / 3
        places = [*self._lattice(start, stop, spacing, MOST_PLACES)]
        places += busiest_sizes(self.fit, start, stop, 2)
        last = window_bottom(goal, high) - goal.size_step if high else goal.sizes[-1]
        return {max(min(place, last), low - goal.size_step) for place in places}

    @cached_property
    def cheapest(self) -> Window | None:
        goal, ceiling = self.goal, self.goal.sizes[-1]
        tops = {n: min(window_top(goal, n + goal.size_step), ceiling) for n in self._unders()}
        lows, highs = proofs_at(self.fit, [*tops, *tops.values()])
        # If the largest size is too small, there is no top to prove.
        windows = [
            Window(lows[under], highs[top] if under < ceiling else EndProof(top, True))
            for under, top in sorted(tops.items())
            if under in lows and (top in highs or under == ceiling)
        ]
        provable = [each for each in windows if each.under.lacking or each.top.lacking]
        return min(provable, key=lambda w: LOW_WEIGHT * w.under.price + w.top.price, default=None)

    def _runs(self, most: float) -> float:
        """That the cheapest window takes. While n* is vague every window looks far too dear, so
        this is at most `most` times what a known curve of the fitted shape would take."""
        reach = min(0.9, self.width / 2 / self.middle)
        rates = self.fit.posterior.mean_shape([1 - reach, 1 + reach])
        known = sum(self.fit.evidence.threshold / gain_per_run(self.goal.target, p) for p in rates)
        return min(most * known, sum(end.runs for end in self.cheapest or ()) or math.inf)

    @cached_property
    def cost(self) -> float:
        """The mean of the runs to the tolerance, roughly."""
        return self._runs(UNKNOWN_CURVE)

    def runs_left(self) -> float:
        """The usual count, which is less than the mean."""
        return USUAL_SHARE * self._runs(UNKNOWN_CURVE / USUAL_SHARE)

    def step(self) -> Step:
        allowed = sizes_to_try(self.fit)
        ends = [end for end in self.cheapest or () if end.lacking]
        if ends and all(end.size in allowed for end in ends):
            doubts = [doubt(self.fit, end.size, end.large_enough) for end in ends]
            if 1 - sum(doubts) >= LIKELY_ENOUGH:
                return ends[0].step(1 - CAUTION * doubts[0])
        return self._locate(allowed)

    def _locate(self, allowed: range) -> Step:
        def nearest(size: float) -> float:
            return min(max(size, allowed[0]), allowed[-1])

        start, stop = nearest(0.7 * self.lower), nearest(self.upper)
        places = self._lattice(start, stop, self.width / PLACES, PLACES)
        sizes = sorted({int(nearest(place)) for place in places})
        information = dict(zip(sizes, self.fit.posterior.information(sizes), strict=True))
        size = max(sizes, key=lambda size: information[size] / handicap(self.fit, size))
        is_known = sum(self.fit.counts.get(size, ())) >= KNOWN_RUNS
        return Step(size, "locate", 1 if is_known else LOCATING_BOLDNESS)
