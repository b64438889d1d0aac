"""The public ask/tell interface: a method, the evidence along its runs, and the budget."""

import copy
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, Self

from popsizer.errors import UsageError
from popsizer.job.goal import LARGEST_SIZE, Goal
from popsizer.job.methods import METHODS
from popsizer.job.options import parse_value, whole
from popsizer.methods.base import Method, Verdict


def _checked(size: Any, returned: Any) -> tuple[int, bool]:
    """A tuple or a fitness is truthy, and must not pass for a success."""
    from popsizer.returned import outcome_from

    try:
        success = outcome_from(returned).success
    except ValueError as error:
        raise UsageError(f"The GA's outcome cannot be told: {error}.") from None
    return parse_value("size", whole(1, LARGEST_SIZE), size), success


class Sizer:
    """Ask for a size, run the GA there, tell the outcome; repeat until `ask` gives None.

    Takes a `Goal`, or the goal's options as keywords.
    """

    def __init__(self, goal: Goal | None = None, seed: int = 0, **options: Any) -> None:
        from popsizer.methods.evidence.knowledge import (
            Knowledge,  # needs numpy, which `show` does not
        )

        self.goal = goal or Goal.from_options(options)
        self.seed = seed
        self.knowledge = Knowledge(self.goal)
        self.method = self._start_method()

    def _start_method(self) -> Method:
        method: type[Method] = resolve_name(METHODS[self.goal.method].location)
        return method(self.goal, self.seed, self.knowledge)

    def ask(self) -> int | None:
        """The size to run next, or None once there is a verdict."""
        return self._pinned_size() or (None if self._ending() else self.method.ask())

    def _pinned_size(self) -> int | None:
        pin = self.goal.pin
        return pin[0] if pin and self.knowledge.runs < pin[1] else None

    def forecast(self, size: int) -> float:
        """q: the chance of success at `size`, judged from the runs so far."""
        return self.knowledge.forecast(size)

    def tell(self, size: int, success: Any, forecast: float | None = None) -> bool:
        """Record what the GA returned; True if it made a milestone. A replay passes the logged
        forecast."""
        if forecast is None:
            if type(success) is not bool or type(size) is not int or size < 1:
                size, success = _checked(size, success)
            forecast = self.knowledge.forecast(size)
        self.knowledge.add(size, success, forecast)
        return self.method.tell(size, success)

    def verdict(self) -> Verdict | None:
        verdict = self._ending()
        if verdict is None or self.goal.method == "certified":
            return verdict
        from popsizer.methods.endings import not_monotone

        # The paper's methods end without looking whether success falls with size.
        fall = not_monotone(self.knowledge.bars())
        return verdict._replace(fall=fall.message) if fall else verdict

    def _ending(self) -> Verdict | None:
        if self._pinned_size():
            return None
        verdict = self.method.verdict()
        if verdict or self.knowledge.runs < self.goal.max_runs:
            return verdict
        other = "a wider `tolerance`" if self.goal.method == "certified" else '`method="certified"`'
        advice = f"Resume with a higher `max_runs` or {other}."
        if self.interval()[0] > self.goal.sizes[-1]:
            advice = "The runs rule out every allowed size, so resume with a higher `max_size`."
        return Verdict(
            "undecided",
            None,
            f"The budget of {self.goal.max_runs:,} runs is spent, and the method has no answer. "
            f"The interval assumes that success never falls as size grows. {advice}",
        )

    def estimate(self) -> int:
        """The answer if there is one, else the best guess so far."""
        verdict = self.method.verdict()
        return verdict.size if verdict and verdict.size else self.method.estimate()

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*; its high end is None while n* may pass the ceiling."""
        return self.knowledge.interval()

    def change(self, goal: Goal) -> None:
        """Carry on towards another goal with the same target and δ, from the runs so far."""
        previous, self.goal = self.goal, goal
        if goal == replace(previous, max_runs=goal.max_runs, pin=goal.pin):
            # A larger budget must give the runs of a session that had it from the start.
            self.method.goal = goal
        else:
            self.knowledge.change(goal)
            self.method = self._start_method()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.knowledge = self.knowledge.copy()
        twin.method = self.method.copy(twin.knowledge)
        return twin
