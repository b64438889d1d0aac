"""The certified method: run until one size is within the tolerance of every surviving candidate.

Its next step is a pure function of the knowledge, so it keeps no state but what it shows, and it
can carry on from any other method's runs.
"""

import math
from bisect import bisect_left

from popsizer.job.goal import Goal
from popsizer.methods import endings
from popsizer.methods.base import Method, Verdict
from popsizer.methods.certified import view as certified_view
from popsizer.methods.certified.planning import (
    Plan,
    Planner,
    Window,
    highest_answer,
    lowest_answer,
    runs_left,
)
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.evidence.wealth import Evidence
from popsizer.methods.view import Gauge, View
from popsizer.outcome import Bar
from popsizer.text import size_range

SHORTFALL = 0.1  # how far under the target the fitted rate at an answer may be
MOST_TRIES = 40  # runs at an answer that falls short, in case the fit never comes round


class Certified(Method):
    milestone = "narrowing"
    gauge_title = "Evidence at each end against 1/δ"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self._intervals = [(knowledge.runs, knowledge.interval())]  # each with its first run
        self._told_fit = knowledge.fit
        self._planned: tuple[Fit, Plan | None] | None = None
        self._ending: tuple[int, Plan | Verdict] | None = None

    def ask(self) -> int:
        step = self._step()
        if isinstance(step, Verdict):
            return self.estimate()
        return step.sizes[self.knowledge.runs % len(step.sizes)]

    def tell(self, size: int, success: bool) -> bool:
        knowledge = self.knowledge
        if knowledge.fit is self._told_fit:  # the interval never moves without a new fit
            return False
        self._told_fit = knowledge.fit
        interval = knowledge.interval()
        if interval == self._intervals[-1][1]:
            return False
        self._intervals.append((knowledge.runs, interval))
        return True

    def verdict(self) -> Verdict | None:
        step = self._step()
        return step if isinstance(step, Verdict) else None

    def estimate(self) -> int:
        verdict = self.verdict()
        return (verdict and (verdict.size or verdict.estimate)) or self._likeliest_size()

    def focus(self) -> int:
        """The window's first open end, or the size being tried."""
        step = self._step()
        return step.sizes[0] if isinstance(step, Plan) else self.estimate()

    def runs_left(self) -> int:
        step = self._step()
        return runs_left(self.knowledge, step, self.estimate()) if isinstance(step, Plan) else 0

    def reason(self) -> str:
        step = self._step()
        if isinstance(step, Verdict):
            return step.message
        narrowed = self._intervals[-1][0] == self.knowledge.runs and len(self._intervals) > 1
        return certified_view.reason(self.knowledge, step, self.ask(), narrowed)

    def gauges(self) -> tuple[Gauge, ...]:
        return certified_view.gauges(self.knowledge, self._step())

    def view(self) -> View:
        next_sizes = step.sizes if isinstance(step := self._step(), Plan) else ()
        return certified_view.view(self.knowledge, next_sizes, self.estimate(), self._intervals[1:])

    def _step(self) -> Plan | Verdict:
        """A plan lasts as long as its fit. Near the end, each run is weighed as it comes."""
        fit, runs = self.knowledge.fit, self.knowledge.runs
        if self._planned is None or self._planned[0] is not fit:
            ending = self._end(fit.counts, fit.evidence)
            self._planned = fit, None if ending else Planner(fit).plan()
        if plan := self._planned[1]:
            return plan
        if self._ending is None or self._ending[0] != runs:
            ending = self._end(self.knowledge.counts, self.knowledge.evidence)
            self._ending = runs, ending or Planner(fit).plan()
        return self._ending[1]

    def _end(self, counts: dict[int, tuple[int, int]], evidence: Evidence) -> Plan | Verdict | None:
        """A verdict, or a last check before one. None while the search goes on."""
        goal = self.goal
        low, high = evidence.interval(goal.sizes)
        bars = [Bar(size, *pair) for size, pair in sorted(counts.items()) if size in goal.sizes]
        if verdict := endings.not_monotone(bars):
            return verdict
        if high:
            return self._found(low, high)
        if low > goal.sizes[-1]:
            verdict, size = endings.out_of_range(goal, bars), endings.next_probe(goal, bars)
        elif verdict := endings.levelled_off(goal, evidence, bars):
            size = endings.next_scout(goal, bars[-1]) or endings.next_probe(goal, bars)
        else:
            return None
        return Plan((size,), last_check=True) if size else verdict

    def _found(self, low: int, high: int) -> Plan | Verdict | None:
        """On a steep curve, a size within the tolerance may rarely succeed. That is no answer to
        give, and takes only a few runs to rule out."""
        goal, fit = self.goal, self.knowledge.fit
        lowest, highest = lowest_answer(goal, high), highest_answer(goal, low)
        if lowest > highest:
            return None
        likeliest = min(max(self._likeliest_size(), lowest), highest)
        choices = range(likeliest, min(highest, high) + 1, goal.size_step)
        least_rate = goal.target - SHORTFALL
        place = bisect_left(choices, True, key=lambda n: n == high or fit.rate(n) >= least_rate)
        if place == len(choices) and sum(self.knowledge.counts.get(highest, ())) < MOST_TRIES:
            return Plan((highest,), Window(highest, None))
        size = choices[min(place, len(choices) - 1)]
        return Verdict(
            "found",
            size,
            f"With confidence {100 * (1 - self.goal.delta):.10g}%, "
            f"n* is {size_range((low, high))}, so {size:,} is within the tolerance of it. "
            f"This {endings.ASSUMPTION}.",
        )

    def _likeliest_size(self) -> int:
        """The posterior median of n*, kept inside the interval."""
        low, high = self.knowledge.interval()
        step = self.goal.size_step
        median = math.ceil(self.knowledge.fit.posterior.quantiles([0.5])[0] / step) * step
        return self.goal.nearest_size(min(max(median, low), high or math.inf))
