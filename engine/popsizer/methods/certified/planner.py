"""The certified method's choice for one fit: an ending, or else the next size and its bet."""

import math
from bisect import bisect_left
from functools import cached_property

from popsizer.job.goal import Goal
from popsizer.methods.base import Verdict
from popsizer.methods.certified.endings import without_good_size
from popsizer.methods.certified.narrowing import Narrowing
from popsizer.methods.certified.plan import Step, highest_answer, lowest_answer, window_bottom
from popsizer.methods.certified.proofs import shortest_proof
from popsizer.methods.certified.windows import Windows
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.reach import first_size
from popsizer.methods.wording import confidence_words
from popsizer.text import size_range

SHORTFALL = 0.1  # how far under the target the fitted rate at an answer may be
MOST_TRIES = 40  # runs at an answer that falls short, in case the fit never comes round
SMALLEST_TRIES, DOUBTFUL_FAILURES = 300, 3
LOCATED = 1.15  # Detours wait until the fit's 80% range for n* spans no more than this ratio,
LOCATING_SUCCESSES = 0.38  # or until this share of a shortest proof's runs have succeeded.
BUDGET_SUCCESSES = 0.25  # A budget's proofs locate n* as they go, so they start sooner.
BUDGET_DETOURS = 0.08  # They also end with a narrow interval anyway, so detours must be cheaper.
BUDGET_SHARE = 0.8  # A tolerance that would take more of the budget is given up.
LONG_SIZING = 1000  # runs
LAST_RUNS = 20  # a guess at the runs left, where no window says


class Planner:
    def __init__(self, fit: Fit, goal: Goal) -> None:
        self.fit, self.goal = fit, goal
        self.low, self.high = fit.evidence.interval()

    @cached_property
    def _windows(self) -> Windows:
        return Windows(self.fit, self.goal)

    @cached_property
    def step(self) -> Step | Verdict:
        return self._special_step or self._narrow()

    @cached_property
    def _special_step(self) -> Step | Verdict | None:
        """The start, an ending, or a step that the fitted curve does not choose."""
        if not self.fit.counts:
            return Step(first_size(self.goal), "locate", boldness=0)
        if self.high is None:
            return without_good_size(self.fit)
        return self._answer(self.high) or self._confirm_high(self.high)

    @cached_property
    def runs_left(self) -> float:
        """To the tolerance."""
        if isinstance(self._special_step, Verdict):
            return 0
        if self.high and lowest_answer(self.goal, self.high) <= highest_answer(self.goal, self.low):
            return LAST_RUNS
        return self._windows.runs_left()

    def _narrow(self) -> Step:
        fit, budget, windows = self.fit, self.goal.budget, self._windows
        successes = sum(bar.successes for bar in fit.bars) / shortest_proof(fit)
        affordable = fit.spent.runs_left(budget, windows.middle) if budget else math.inf
        is_located = successes and windows.upper <= LOCATED * windows.lower
        step = None
        if budget and windows.cost > BUDGET_SHARE * affordable:
            if successes >= BUDGET_SUCCESSES:
                narrowing = Narrowing(fit)
                step = narrowing.detour(BUDGET_DETOURS * affordable)
                step = step or narrowing.budget_step(budget)
        elif is_located or successes >= LOCATING_SUCCESSES:
            step = Narrowing(fit).detour(windows.cost)
        return step or windows.step()

    def _confirm_high(self, high: int) -> Step | None:
        """Narrow ranges between the sizes tried may be all that holds the low end back. Only more
        successes at a good size rule those out."""
        under = window_bottom(self.goal, high) - self.goal.size_step
        evidence = self.fit.evidence
        is_last_obstacle = under >= self.low and evidence.missing([under])[0][0] == 0
        is_long_obstacle = (
            evidence.against_empty < evidence.threshold
            and evidence.least_last < high
            and self.fit.spent.runs > LONG_SIZING
        )
        if under < self.low or not (is_last_obstacle or is_long_obstacle):
            return None
        return Step(high, "large enough") if self.fit.rate(high) > self.goal.target else None

    def _smallest_may_do(self, high: int) -> bool:
        """One size step is always within the tolerance, but 2 is a poor answer if 1 is good."""
        goal, low = self.goal, self.low
        if low > goal.sizes[0] or high != low + 2 * goal.size_step or not goal.tolerance.relative:
            return False
        successes, failures = self.fit.counts.get(low, (0, 0))
        looks_good = failures < DOUBTFUL_FAILURES or successes >= goal.target * (
            successes + failures
        )
        return looks_good and successes + failures < SMALLEST_TRIES

    def _answer(self, high: int) -> Step | Verdict | None:
        """On a steep curve, a size within the tolerance may rarely succeed. That is no answer to
        give, and takes only a few runs to rule out."""
        goal, fit, low = self.goal, self.fit, self.low
        lowest, highest = lowest_answer(goal, high), highest_answer(goal, low)
        if lowest > highest:
            return None
        if self._smallest_may_do(high):
            return Step(low, "large enough")
        likeliest = min(max(fit.quantiles([0.5])[0], lowest), highest)
        choices = range(likeliest, min(highest, high) + 1, goal.size_step)
        least_rate = goal.target - SHORTFALL
        place = bisect_left(choices, True, key=lambda n: n == high or fit.rate(n) >= least_rate)
        if place == len(choices) and sum(fit.counts.get(highest, ())) < MOST_TRIES:
            return Step(highest, "too small")
        size = choices[min(place, len(choices) - 1)]
        return Verdict(
            "found",
            size,
            f"{confidence_words(goal.delta)}, n* is {size_range((low, high))}, "
            f"so {size:,} is within the tolerance of it.",
        )
