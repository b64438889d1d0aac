"""The interface of a sizing method.

A method is a state machine that does no I/O. Its state is a function of its goal, its seed and
the outcomes told so far: asking or looking never changes what it does next, and a replay that
only tells arrives where the live session was. `tell` therefore takes a few microseconds and
leaves costly work to the questions.
"""

import copy
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Self

from popsizer.job.goal import Goal
from popsizer.methods.view import Gauge, View

if TYPE_CHECKING:
    from popsizer.methods.evidence.knowledge import Knowledge


class Verdict(NamedTuple):
    status: Literal["found", "undecided", "out_of_range", "not_monotone"]
    size: int | None  # None unless found
    message: str  # why; without an answer, also what was assumed and what to try next
    estimate: int | None = None  # where it overrules the method's running guess
    fall: str = ""  # how success fell with size, where the method took no notice of it

    @property
    def voids_interval(self) -> bool:
        """Whether the runs contradict what the interval for n* assumes."""
        return self.status == "not_monotone" or bool(self.fall)


class Method(ABC):
    milestone: ClassVar[str]  # what its notable moments are called, such as "hand-over"
    gauge_title: ClassVar[str]  # what its gauges measure, and against what

    def __init__(self, goal: Goal, seed: int, knowledge: "Knowledge") -> None:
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

    def copy(self, knowledge: "Knowledge") -> Self:
        """An independent twin on a copy of the knowledge. Attributes are copied one level deep."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(twin, name, value.copy())
        twin.knowledge = knowledge
        return twin
