"""The public ask/tell interface: a method, the evidence along its runs, and the budget."""

import copy
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, Self, Unpack, overload

from popsizer.errors import UsageError
from popsizer.job.goal import LARGEST_SIZE, MOST_RUNS, Goal
from popsizer.job.keywords import GoalOptions, with_keywords
from popsizer.job.methods import DEFAULT_METHOD, METHODS
from popsizer.job.options import parse_value, whole
from popsizer.methods.base import Method, Verdict
from popsizer.outcome import Outcome, Run
from popsizer.seeds import derive_seed
lazy from popsizer.methods.batch import likely_sizes
lazy from popsizer.methods.budget import limit_reached
lazy from popsizer.methods.evidence.bets import cautious_forecast
lazy from popsizer.methods.evidence.falls import likeliest_fall
lazy from popsizer.methods.evidence.knowledge import Knowledge
lazy from popsizer.returned import outcome_from


def _checked(size: Any, returned: Any) -> tuple[int, Outcome]:
    """A tuple or a fitness is truthy, and must not pass for a success."""
    if type(returned) is bool and type(size) is int and size > 0:
        return size, Outcome(returned)
    try:
        outcome = outcome_from(returned)
    except ValueError as error:
        raise UsageError(f"The GA's outcome cannot be told: {error}.") from None
    return parse_value("size", whole(1, LARGEST_SIZE), size), outcome


class Sizer:
    """Find a population size while you run the GA yourself.

    Ask for a size, run the GA there with a fresh seed, and tell the outcome. Repeat until `ask`
    gives None.

    Args:
        goal: A `Goal`, in place of the keywords.
        seed: Fixes the method's own random choices.
        **options: The goal's options, such as `target`, `tolerance` and `budget`.

    Example:
        >>> sizer = popsizer.Sizer(tolerance="20%")
        >>> while size := sizer.ask():
        ...     _ = sizer.tell(size, size >= 100)
        >>> low, high = sizer.interval()
        >>> low <= 100 <= high
        True
    """

    @with_keywords
    def __init__(
        self, goal: Goal | None = None, seed: int = 0, **options: Unpack[GoalOptions]
    ) -> None:
        if goal is not None and not isinstance(goal, Goal):
            raise UsageError(f"Give options by name, like `target=0.9`, not as {goal!r:.80}.")
        if goal and options:
            names = ", ".join(f"`{name}`" for name in options)
            raise UsageError(f"Give a goal or keywords, not both: put {names} in the goal.")
        self.goal = goal or Goal.from_options(options)
        self.seed = seed
        self.knowledge = Knowledge(self.goal)
        self._method: Method | None = None
        self._told_at: float | None = time.monotonic()  # None in a copy, whose runs are imagined
        self._batch: list[int] = []  # the sizes that `ask(count)` last gave
        self._batch_told: list[tuple[int, Outcome]] = []
        self._waiting: dict[int, list[Outcome]] = {}  # told, but not wanted by the method yet

    @property
    def method(self) -> Method:
        if self._method is None:
            kind: type[Method] = resolve_name(METHODS[self.goal.method].location)
            self._method = kind(self.goal, self.seed, self.knowledge)
        return self._method

    @overload
    def ask(self) -> int | None: ...

    @overload
    def ask(self, count: int) -> list[int]: ...

    def ask(self, count: int | None = None) -> int | list[int] | None:
        """The size to run next, or None once there is a verdict.

        With `count`, a list of that many sizes to run at once, which is shorter near the end and
        empty once there is a verdict. Tell their outcomes in the same order to get the answer
        that asking one at a time would give.
        """
        if self._batch:
            self._end_batch()
        if count is None:
            return self._next_size()
        count = parse_value("count", whole(1, MOST_RUNS), count)
        waiting = {n: [each.success for each in queue] for n, queue in self._waiting.items()}
        self._batch = likely_sizes(self.copy(), waiting, count) if self._next_size() else []
        return self._batch.copy()

    def _next_size(self) -> int | None:
        return self._pinned_size() or (None if self._ending() else self.method.ask())

    def _pinned_size(self) -> int | None:
        pin = self.goal.pin
        return pin[0] if pin and self.knowledge.runs < pin[1] else None

    def forecast(self, size: int) -> float:
        """q: the chance of success on which a run at `size` would bet."""
        if self._pinned_size():
            return cautious_forecast(self.knowledge, size)
        return self.method.forecast(size)

    def tell(self, size: int, success: Any, forecast: float | None = None) -> bool:
        """Record what the GA returned: a bool, (success, evaluations) or an `Outcome`.

        Returns True if that made a milestone, such as a narrower interval.
        """
        size, outcome = _checked(size, success)
        if self._batch:
            self._batch_told.append((size, outcome))
            return len(self._batch_told) == len(self._batch) and self._end_batch()
        milestone = self._consume(size, outcome, forecast)
        return self._consume_waiting() or milestone

    def _end_batch(self) -> bool:
        told, asked = self._batch_told, self._batch
        self._batch_told, self._batch = [], []
        if [size for size, _ in told] != asked[: len(told)]:
            # Another order may depend on the outcomes, as successes often finish first.
            random.Random(derive_seed(self.seed, "batch", self.knowledge.runs)).shuffle(told)
        for size, outcome in told:
            self._waiting.setdefault(size, []).append(outcome)
        return self._consume_waiting()

    def _consume_waiting(self) -> bool:
        milestone = False
        while self._waiting and (size := self._next_size()) and self._waiting.get(size):
            milestone |= self._consume(size, self._waiting[size].pop(0), None)
        return milestone

    def _consume(self, size: int, outcome: Outcome, forecast: float | None) -> bool:
        method, budget = self.method, self.goal.budget
        evaluations, seconds = outcome.evaluations, None
        if budget and budget.unit == "seconds" and self._told_at is not None:
            now = time.monotonic()
            seconds, self._told_at = now - self._told_at, now
        elif budget and budget.unit == "seconds":
            seconds = self.knowledge.spent.cost(budget, size)
        elif budget and budget.unit == "evaluations" and evaluations is None:
            evaluations = round(self.knowledge.spent.cost(budget, size)) or None
        bet = forecast or self.forecast(size)
        self.knowledge.add(size, outcome.success, bet, evaluations, seconds)
        return method.tell(size, outcome.success)

    def add(self, run: Run) -> bool:
        """Replay a logged run. True if it made a milestone."""
        method, bet = self.method, run.forecast or self.forecast(run.size)
        self.knowledge.add(run.size, run.success, bet, run.evaluations, run.elapsed)
        return method.tell(run.size, run.success)

    def tell_imported(self, size: int, successes: int, failures: int, forecast: float) -> None:
        """Take in runs done elsewhere, which share one forecast. The method then starts afresh."""
        self.knowledge.add_block(size, successes, failures, forecast)
        self._method = None

    def verdict(self) -> Verdict | None:
        """The conclusion, or None while more runs are wanted."""
        verdict = self._ending()
        if verdict is None or METHODS[self.goal.method].proves:
            return verdict
        fall = likeliest_fall(self.knowledge.bars(), self.goal.target)
        if not (fall and fall.is_clear):
            return verdict
        advice = f'This method does not allow for that, but `method="{DEFAULT_METHOD}"` does.'
        return verdict._replace(fall=f"{fall} {advice}")

    def _ending(self) -> Verdict | None:
        if self._pinned_size():
            return None
        verdict = self.method.verdict()
        if verdict or not (self.goal.budget or self.knowledge.runs >= self.goal.max_runs):
            return verdict
        return limit_reached(self.goal, self.knowledge, self.method.ask())

    def estimate(self) -> int:
        """The answer if there is one, else the best guess so far."""
        verdict = self._ending()
        return verdict.size if verdict and verdict.size else self.method.estimate()

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*. Its high end is None until some size is proven good."""
        return self.knowledge.interval()

    def likely_range(self) -> tuple[int, int] | None:
        """Where a fitted curve puts n*, with a chance of 90%. None until a run has succeeded."""
        return self.knowledge.likely_range()

    def quantiles(self, shares: Sequence[float]) -> list[int]:
        """The sizes that n* is at or under with these chances, by the fitted curve."""
        return self.knowledge.fit.quantiles(shares)

    def runs_left(self) -> int | None:
        """A rough count of the runs still to come. None after a verdict, or if it is unknown."""
        return None if self._ending() else self.method.runs_to_come()

    def progress(self) -> float | None:
        """The share of the work that is done, from 0 to 1. None if it is unknown."""
        return 1.0 if self._ending() else self.method.progress()

    def runs_to_reach(self, tolerance: str | float) -> int:
        """Roughly how many more runs the certified method would need for this tolerance.

        Until a run has succeeded nothing is known, and this is the goal's `max_runs`.
        """
        twin = self.copy()
        twin.change(
            self.goal.changed(method=DEFAULT_METHOD, tolerance=tolerance, max_runs=MOST_RUNS)
        )
        runs = twin.method.runs_left()
        return self.goal.max_runs if runs is None else runs

    def change(self, goal: Goal) -> None:
        """Carry on towards another goal with the same target and δ, from the runs so far."""
        method, previous, self.goal = self.method, self.goal, goal
        if goal == replace(previous, max_runs=goal.max_runs, pin=goal.pin, budget=goal.budget):
            # A limit that is set and lifted again must leave no trace on later runs.
            method.goal = self.knowledge.goal = goal
        else:
            self.knowledge.change(goal)
            self._method = None

    def copy(self) -> Self:
        """An independent twin, without the outcomes of `ask(count)` that are still waiting."""
        twin = copy.copy(self)
        twin.knowledge = self.knowledge.copy()
        twin._method = self._method and self._method.copy(twin.knowledge)
        twin._told_at, twin._batch, twin._batch_told, twin._waiting = None, [], [], {}
        return twin
