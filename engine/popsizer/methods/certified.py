"""The certified method: run until one size is within the tolerance of every surviving candidate.

Its next step is a pure function of the knowledge's latest fit, so it keeps no state of its own
but what it shows, and it can carry on from any other method's runs.
"""

import math

import numpy as np

from popsizer.job.goal import Goal
from popsizer.methods import endings
from popsizer.methods.base import Method, Verdict
from popsizer.methods.evidence import gain_per_run
from popsizer.methods.forecast import Fit
from popsizer.methods.knowledge import Knowledge
from popsizer.methods.planning import Plan, Planner, Window, highest_answer, lowest_answer
from popsizer.methods.view import Column, Curve, Gauge, View
from popsizer.outcome import Bar

CURVE_POINTS = 60


def _estimate(fit: Fit) -> int:
    low, high = fit.evidence.interval(fit.goal.sizes)
    step = fit.goal.size_step
    median = math.ceil(fit.posterior.quantiles([0.5])[0] / step) * step
    return fit.goal.nearest_size(min(max(median, low), high or math.inf))


def _next_step(fit: Fit) -> Plan | Verdict:
    goal = fit.goal
    low, high = fit.evidence.interval(goal.sizes)
    bars = [Bar(n, *counts) for n, counts in sorted(fit.counts.items()) if n in goal.sizes]
    if verdict := endings.not_monotone(bars):
        return verdict
    if high and lowest_answer(goal, high) <= highest_answer(goal, low):
        return _found(fit, low, high)
    if low > goal.sizes[-1]:
        verdict = endings.out_of_range(goal, bars)
    elif not high:
        verdict = endings.levelled_off(fit, bars)
    if verdict is None:
        return Planner(fit).plan()
    probe = endings.next_probe(goal, bars)
    return Plan((probe,), probing=True) if probe else verdict


def _found(fit: Fit, low: int, high: int) -> Verdict:
    goal = fit.goal
    size = min(max(_estimate(fit), lowest_answer(goal, high)), highest_answer(goal, low))
    return Verdict(
        "found",
        size,
        f"With confidence {100 * (1 - goal.delta):.10g}%, {_claim(low, high)}, so {size:,} is "
        f"within the tolerance of it. This {endings.ASSUMPTION}.",
    )


def _claim(low: int, high: int | None) -> str:
    if high is None:
        return f"n* is at least {low:,}"
    return f"n* is {low:,}" if low == high else f"n* is from {low:,} to {high:,}"


class Certified(Method):
    milestone = "narrowing"
    gauge_title = "Evidence at each end against 1/δ"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self._cached: tuple[Fit, Plan | Verdict] | None = None
        self._seen_fit = knowledge.fit
        self._intervals = [(knowledge.runs, knowledge.interval())]
        self._last_run: tuple[int, bool, Fit] | None = None

    def _step(self) -> Plan | Verdict:
        fit = self.knowledge.fit
        if self._cached is None or self._cached[0] is not fit:
            self._cached = fit, _next_step(fit)
        return self._cached[1]

    def ask(self) -> int:
        step = self._step()
        if isinstance(step, Verdict):
            return self.estimate()
        return step.sizes[self.knowledge.runs % len(step.sizes)]

    def tell(self, size: int, success: bool) -> bool:
        knowledge = self.knowledge
        self._last_run = size, success, self._seen_fit
        if knowledge.fit is self._seen_fit:
            return False
        self._seen_fit = knowledge.fit
        interval = knowledge.interval()
        if interval == self._intervals[-1][1]:
            return False
        self._intervals.append((knowledge.runs, interval))
        return True

    def verdict(self) -> Verdict | None:
        step = self._step()
        return step if isinstance(step, Verdict) else None

    def estimate(self) -> int:
        step = self._step()
        if isinstance(step, Verdict) and step.size:
            return step.size
        return _estimate(self.knowledge.fit)

    def focus(self) -> int:
        return self.ask()

    def reason(self) -> str:
        return f"{self._what_happened()} {self._what_next()}".strip()

    def _what_happened(self) -> str:
        if self._last_run is None:
            return ""
        size, success, fit = self._last_run
        outcome = f"n={size:,} {'succeeded' if success else 'failed'} (q={fit.forecast(size):.3f})"
        run, interval = self._intervals[-1]
        return f"{outcome}: {_claim(*interval)}." if run == self.knowledge.runs else f"{outcome}."

    def _what_next(self) -> str:
        step, size = self._step(), self.ask()
        if isinstance(step, Verdict):
            return step.message
        if not self.knowledge.runs:
            where = (
                "where the prior puts n*" if self.goal.prior else "small, as runs there are cheap"
            )
            return f"Starting at n={size:,}: {where}."
        if step.probing:
            return (
                f"Next n={size:,}: before giving up, check for a hump round a size that did well."
            )
        if step.window is None:
            lower, upper = map(
                self.goal.nearest_size, self.knowledge.fit.posterior.quantiles([0.1, 0.9])
            )
            return f"Next n={size:,}: it says most about n*, which is likely {lower:,}–{upper:,}."
        return f"Next n={size:,}, to prove {self.gauges()[size == step.window.top].text}."

    def gauges(self) -> tuple[Gauge, ...]:
        """On a logarithmic scale, on which evidence grows steadily."""
        step, evidence = self._step(), self.knowledge.evidence
        window = step.window if isinstance(step, Plan) else None
        low, high = self.knowledge.interval()
        under = low - self.goal.size_step
        if window is None and isinstance(step, Plan):
            # While searching, show the next stretch that could be dropped at each end.
            cuts = evidence.cuts or [self.ask()]
            window = Window(cuts[0], cuts[-1])
        window = window or Window(None, None)
        if window.under:
            lower = self._gauge("low end", f"n* > {window.under:,}", evidence.against(window.under))
        else:
            lower = self._gauge("low end", f"n* > {under:,}", None)
        if window.top:
            upper = self._gauge(
                "high end", f"n* ≤ {window.top:,}", evidence.against(window.top + 1)
            )
        elif high:
            upper = self._gauge("high end", f"n* ≤ {high:,}", None)
        else:
            upper = self._gauge("high end", f"n* ≤ {self.goal.sizes[-1]:,}", evidence.against_high)
        return lower, upper

    def _gauge(self, name: str, claim: str, log_wealth: float | None) -> Gauge:
        threshold = self.knowledge.evidence.threshold
        if log_wealth is None:
            return Gauge(name, threshold, threshold, threshold, f"{claim}: settled")
        log_wealth = min(log_wealth, threshold)
        text = f"{claim}: evidence {math.exp(log_wealth):.3g} of {1 / self.goal.delta:.3g}"
        return Gauge(name, max(0.0, log_wealth), threshold, threshold, text)

    def view(self) -> View:
        knowledge = self.knowledge
        sizes = sorted({*knowledge.counts, self.ask()})
        posterior = knowledge.fit.posterior
        # Half of the points go round the estimate, where the curve bends.
        near = np.linspace(0.6, 1.4, CURVE_POINTS // 2) * self.estimate()
        everywhere = np.geomspace(sizes[0] / 2, sizes[-1] * 1.25, CURVE_POINTS // 2)
        points = np.union1d(near, everywhere).tolist()
        low, high = knowledge.interval()
        return View(
            sizes=(self.ask(),),
            columns=(Column("fit", dict(zip(sizes, posterior.mean_rates(sizes), strict=True))),),
            curves=(Curve("fit", tuple(zip(points, posterior.mean_rates(points), strict=True))),),
            bracket=(low, high or max(low, self.goal.sizes[-1])),
            decisions=tuple(f"Run {run:,}: {_claim(*ends)}" for run, ends in self._intervals[1:]),
        )

    def runs_left(self) -> int | None:
        step = self._step()
        if isinstance(step, Verdict):
            return 0
        if step.window is None:
            return None
        ends = step.window.ends
        rates = self.knowledge.fit.posterior.mean_rates(ends)
        return math.ceil(
            sum(
                step.window.evidence_needed(self.knowledge.evidence, end)
                / gain_per_run(self.goal.target, rate)
                for end, rate in zip(ends, rates, strict=True)
            )
        )
