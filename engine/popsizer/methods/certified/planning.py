"""Where the certified method runs next. This affects only its cost, never its guarantee.

Once the fit puts n* in a window no wider than the tolerance allows, runs alternate between the
size just under it and its top, until the candidates outside are dropped. Until then they go
where they say most about n*.
"""

import math
from typing import NamedTuple

import numpy as np

from popsizer.job.goal import Goal
from popsizer.methods.evidence.forecast import Fit, window_width
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.evidence.wealth import Evidence, gain_per_run
from popsizer.methods.reach import first_size, size_in_reach, smallest_safe_size

CONFIDENT = 0.65  # the chance of holding n* at which a window is worth proving
# Sizes lie on a lattice and new ones must be clearly better, so that runs done ahead get used.
PLACES_IN_WINDOW = 4
PLACES_IN_SEARCH = 4
EARLY_RUNS = 300  # until then, windows stand further apart while n* is vague
EARLY_SPACING = 0.7  # of the fit's 80% range for n*
NEW_SIZE_HANDICAP = 1.25
QUICK_END_WEIGHT = 0.6
SEARCH_COST = 2  # runs in all, for each one that proving a known window would take
LAST_CHECK_RUNS = 10
NEVER = 1e18  # runs
SEARCH_REACH = 2  # longer strides save few runs, cost evaluations and jump over humps


class Window(NamedTuple):
    """The claim `under` < n* ≤ `top`. An end is None where there is nothing left to prove."""

    under: int | None
    top: int | None

    @property
    def ends(self) -> tuple[int, ...]:
        return tuple(end for end in self if end)

    def runs_needed(self, evidence: Evidence, end: int, rate: float) -> float:
        """To prove an end at which p is `rate`."""
        if (rate > evidence.target) != (end == self.top):
            return NEVER
        missing = max(0.05, evidence.threshold - evidence.against(end + (end == self.top)))
        return min(NEVER, missing / gain_per_run(evidence.target, rate))


class Plan(NamedTuple):
    sizes: tuple[int, ...]  # taken in turn
    window: Window | None = None  # None while searching
    last_check: bool = False  # before giving up


def highest_answer(goal: Goal, low: int) -> int:
    """The largest multiple of the size step that is within the tolerance of n* = `low`."""
    return low + int(goal.slack(low) // goal.size_step) * goal.size_step


def lowest_answer(goal: Goal, high: int) -> int:
    return high - int(goal.slack(high) // goal.size_step) * goal.size_step


def window_top(goal: Goal, low: int) -> int:
    """The largest candidate that shares an answer with all those from `low` up to it."""
    answer, step = highest_answer(goal, low), goal.size_step
    if not goal.tolerance.relative:
        return highest_answer(goal, answer)
    top = (int(answer / (1 - goal.tolerance.amount / 100)) // step + 1) * step
    while lowest_answer(goal, top) > answer:
        top -= step
    return top


def runs_left(knowledge: Knowledge, plan: Plan, estimate: int) -> int:
    """A rough count: what the window would take, or while searching a typical one at `estimate`."""
    goal, evidence, posterior = knowledge.goal, knowledge.evidence, knowledge.fit.posterior
    if plan.last_check:
        return LAST_CHECK_RUNS
    if plan.window:
        ends = plan.window.ends
        rates = zip(ends, posterior.mean_rates(ends), strict=True)
        runs = sum(plan.window.runs_needed(evidence, end, rate) for end, rate in rates)
    else:
        reach = min(0.9, goal.slack(estimate) / estimate)
        typical = posterior.shapes.rates(np.array([[1 - reach], [1 + reach]])) @ posterior.weights
        runs = SEARCH_COST * sum(evidence.threshold / gain_per_run(goal.target, p) for p in typical)
    return max(1, math.ceil(min(runs, goal.max_runs - knowledge.runs)))


class Planner:
    """Makes the plan for one fit, whose interval is still too wide for an answer."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.goal = goal = fit.goal
        self.low, self.high = fit.evidence.interval(goal.sizes)
        # A run above this, or under `low`, cannot tell two survivors apart.
        self.last = self.high - goal.size_step if self.high else goal.sizes[-1]
        self.smallest = smallest_safe_size(goal, fit.counts)
        self.largest_failed = max((n for n, (_, lost) in fit.counts.items() if lost), default=0)

    def plan(self) -> Plan:
        if not self.fit.counts:
            return Plan((first_size(self.goal),))
        lower, middle, upper = self.fit.posterior.quantiles([0.1, 0.5, 0.9])
        middle = min(max(middle, self.low), self.high or self.last)
        width = window_width(self.goal, middle)
        fine = width / PLACES_IN_WINDOW
        is_early = sum(map(sum, self.fit.counts.values())) < EARLY_RUNS
        coarse = min(width / 2, EARLY_SPACING * (upper - lower)) * is_early
        if window := self._best_window(self._windows(middle, width, max(fine, coarse))):
            return Plan(window.ends, window)
        return Plan((self._most_telling_size(0.7 * lower, upper, fine),))

    def _lattice(self, start: float, stop: float, spacing: float) -> range:
        """Multiples of a power of two, in size steps, that reach from `start` to `stop`."""
        stride = self.goal.size_step << max(0, int(math.log2(spacing / self.goal.size_step)))
        return range(int(max(0, start)) // stride * stride, int(stop) + stride + 1, stride)

    def _windows(self, middle: float, width: float, spacing: float) -> list[Window]:
        step, ceiling = self.goal.size_step, self.goal.sizes[-1]
        largest = size_in_reach(self.goal, self.largest_failed)
        places = self._lattice(middle - width, middle + width / 3, spacing)
        windows = []
        for under in sorted({min(max(place, self.low - step), self.last) for place in places}):
            top = min(window_top(self.goal, under + step), largest)
            top_is_open = under < ceiling and top <= self.last
            window = Window(under if under >= self.low else None, top if top_is_open else None)
            if window.ends and all(self.smallest <= end <= largest for end in window.ends):
                windows.append(window)
        return windows

    def _best_window(self, windows: list[Window]) -> Window | None:
        """The window that is cheapest for its chance of being right, if that is high."""
        ends = sorted({end for window in windows for end in window.ends})
        below = dict(zip(ends, self.fit.posterior.chances_below(ends), strict=True))
        chances = {
            window: (below[window.top] if window.top else 1)
            - (below[window.under] if window.under else 0)
            for window in windows
        }
        if max(chances.values(), default=0) < CONFIDENT:
            return None
        rates = dict(zip(ends, self.fit.posterior.mean_rates(ends), strict=True))
        costs = {window: self._costs(window, rates) for window in windows if chances[window] > 0}

        def price(window: Window) -> float:
            # A quick end counts for more: proving it also tells whether the window is right.
            each = costs[window].values()
            return (sum(each) + QUICK_END_WEIGHT * min(each) * (len(each) - 1)) / chances[window]

        best = min(costs, key=price)
        if chances[best] < CONFIDENT or price(best) >= NEVER:
            return None
        return best

    def _costs(self, window: Window, rates: dict[int, float]) -> dict[int, float]:
        return {
            end: window.runs_needed(self.fit.evidence, end, rates[end]) * self._handicap(end)
            for end in window.ends
        }

    def _most_telling_size(self, start: float, stop: float, spacing: float) -> int:
        reach = size_in_reach(self.goal, self.largest_failed, SEARCH_REACH)
        least = min(max(self.low, self.smallest), self.last)
        most = max(min(self.last, reach), least)
        start, stop = (min(max(size, least), most) for size in (start, stop))
        places = self._lattice(start, stop, max(spacing, (stop - start) / PLACES_IN_SEARCH))
        sizes = sorted({min(max(place, least), most) for place in places})
        information = dict(zip(sizes, self.fit.posterior.information(sizes), strict=True))
        return max(sizes, key=lambda size: information[size] / self._handicap(size))

    def _handicap(self, size: int) -> float:
        return 1 if size in self.fit.counts else NEW_SIZE_HANDICAP
