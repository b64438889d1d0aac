"""The certified method: run until one size is within the tolerance of the whole interval.

Its next step is a pure function of the knowledge, so it keeps no state but what it shows, and it
can carry on from any other method's runs.
"""

import math

from popsizer.job.goal import Goal
from popsizer.methods.base import Method, Verdict
from popsizer.methods.certified import view as certified_view
from popsizer.methods.certified.plan import Step
from popsizer.methods.certified.planner import Planner
from popsizer.methods.evidence.bets import LARGEST_LOG, scaled_forecast
from popsizer.methods.evidence.forecast import neutral_forecast
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.view import Gauge, View

ROUNDING = 1e-6  # in log wealth


class Certified(Method):
    milestone = "narrowing"
    gauge_title = "How much of each end is proven"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self._intervals = [(knowledge.runs, knowledge.interval())]  # each with its first run
        self._planner = Planner(knowledge.fit, goal)

    @property
    def planner(self) -> Planner:
        """A plan lasts as long as its fit."""
        if self._planner.fit is not self.knowledge.fit or self._planner.goal is not self.goal:
            self._planner = Planner(self.knowledge.fit, self.goal)
        return self._planner

    def ask(self) -> int:
        step = self.planner.step
        return step.size if isinstance(step, Step) else self.estimate()

    def forecast(self, size: int) -> float:
        step = self.planner.step
        if isinstance(step, Verdict) or step.size != size:
            return super().forecast(size)
        knowledge, target = self.knowledge, self.goal.target
        if not step.trusts_fit:
            return neutral_forecast(target, knowledge.counts.get(size, (0, 0)))
        forecast = scaled_forecast(knowledge, size, step.boldness)
        if step.purpose == "too small":
            return min(max(forecast, self._winning_forecast(step)), target)
        return max(forecast, target) if step.purpose == "large enough" else forecast

    def _winning_forecast(self, step: Step) -> float:
        """The bet with which one failure ends the proof. A bolder one would only risk more."""
        now, then = (each.evidence.extra for each in (self.knowledge, self.knowledge.fit))
        lacking = step.lacking - now.get(step.size, 0) + then.get(step.size, 0)
        if not (step.lacking and lacking > 0):
            return 0
        return 1 - (1 - self.goal.target) * math.exp(min(lacking + ROUNDING, LARGEST_LOG))

    def tell(self, size: int, success: bool) -> bool:
        interval = self.knowledge.interval()
        if interval == self._intervals[-1][1]:
            return False
        self._intervals.append((self.knowledge.runs, interval))
        return True

    def verdict(self) -> Verdict | None:
        step = self.planner.step
        return step if isinstance(step, Verdict) else None

    def estimate(self) -> int:
        verdict = self.verdict()
        named = verdict and (verdict.size or verdict.estimate)
        return named or self.knowledge.fit.quantiles([0.5])[0]

    def focus(self) -> int:
        return self.ask()

    def runs_left(self) -> int | None:
        """Unknown until some run has succeeded."""
        return math.ceil(self.planner.runs_left) if self.knowledge.has_success else None

    def reason(self) -> str:
        step = self.planner.step
        if isinstance(step, Verdict):
            return step.message
        narrowed = self._intervals[-1][0] == self.knowledge.runs and len(self._intervals) > 1
        return certified_view.reason(self.knowledge, step, narrowed)

    def gauges(self) -> tuple[Gauge, ...]:
        return certified_view.gauges(self.knowledge, self.planner.step)

    def view(self) -> View:
        step, narrowings = self.planner.step, self._intervals[1:]
        progress = self.progress() or 0.0
        return certified_view.view(self.knowledge, step, self.estimate(), progress, narrowings)
