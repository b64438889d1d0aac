"""The interface of a sizing method.

A method is a state machine that does no I/O. Its state is a function of its goal, its seed and
the outcomes told so far: asking or looking never changes what it does next, and a replay that
only tells arrives where the live session was. `tell` therefore takes a few microseconds and
leaves costly work to the questions.
"""

import copy
import math
from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple, Self

from popsizer.job.goal import Goal, Tolerance
from popsizer.methods.view import Gauge, View
lazy from popsizer.methods.evidence.knowledge import Knowledge


class Verdict(NamedTuple):
    status: Literal["found", "undecided", "out_of_range"]
    size: int | None  # None unless found
    message: str  # why; without an answer, also what to try next
    estimate: int | None = None  # where it overrules the method's running guess
    fall: str = ""  # how success fell with size, where the method took no notice of it
    tolerance: Tolerance | None = None  # the one that a budget reached, in place of the goal's


class Method(ABC):
    milestone: ClassVar[str]  # what its notable moments are called, such as "hand-over"
    gauge_title: ClassVar[str]  # what its gauges measure, and against what

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        """`knowledge` may already hold runs that another method asked for, at any sizes."""
        self.goal = goal
        self.seed = seed
        self.knowledge = knowledge

    @abstractmethod
    def ask(self) -> int:
        """The size to run next: one of `goal.sizes`."""

    @abstractmethod
    def tell(self, size: int, success: bool) -> bool:
        """Take in a run that `knowledge` already holds. True if it made a milestone."""

    @abstractmethod
    def verdict(self) -> Verdict | None:
        """The method's conclusion, or None while it wants more runs."""

    @abstractmethod
    def estimate(self) -> int:
        """The best guess at n* so far."""

    @abstractmethod
    def focus(self) -> int:
        """The bar that the method is working on, such as GARL's greedy bar."""

    @abstractmethod
    def reason(self) -> str:
        """One sentence with the real numbers: what the last run did, and why `ask` comes next."""

    @abstractmethod
    def gauges(self) -> tuple[Gauge, ...]:
        """How close the method is to its next decision."""

    @abstractmethod
    def view(self) -> View:
        """The rest of what it shows."""

    def runs_left(self) -> int | None:
        """A rough count of the runs still needed, if the method can tell."""
        return None

    def forecast(self, size: int) -> float:
        """q: the chance of success on which the next run at `size` bets."""
        return self.knowledge.forecast(size)

    def runs_to_come(self) -> int | None:
        """`runs_left`, or fewer where the budget or `max_runs` ends the sizing first."""
        runs, spent, budget = self.runs_left(), self.knowledge.spent, self.goal.budget
        if budget and spent.cost(budget, 1):
            affordable = math.floor(spent.runs_left(budget, self.estimate()))
            is_open_ended = runs is None or self.goal.only_has_budget
            runs = affordable if is_open_ended else min(runs or 0, affordable)
        return runs and max(0, min(runs, self.goal.max_runs - spent.runs))

    def progress(self) -> float | None:
        """The share of the work that is done, from 0 to 1, if the method can tell."""
        left, done = self.runs_to_come(), self.knowledge.runs
        return None if left is None else done / max(done + left, 1)

    def copy(self, knowledge: Knowledge) -> Self:
        """An independent twin on a copy of the knowledge. Attributes are copied one level deep."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(twin, name, value.copy())
        twin.knowledge = knowledge
        return twin
