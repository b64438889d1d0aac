"""A lesson's sizing as it stands: what its conditions and captions are read from."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from popsizer.classroom.tally import Tally
from popsizer.classroom.truth import true_size
from popsizer.job import Goal, Job
from popsizer.methods.garl_grid import handover_cost
from popsizer.methods.sizer import Sizer
from popsizer.outcome import Bar
from popsizer.session.session import Session
from popsizer.subjects.curve import CurveSubject


class Stay(NamedTuple):
    """The runs from one milestone to the next."""

    size: int  # the bar in focus meanwhile
    runs: int
    until: int  # the number of the run that ended it


class HandOver(NamedTuple):
    stay: Stay
    predicted: float  # by Eq. 16


class LessonState:
    def __init__(self, job: Job) -> None:
        self.session = Session(job)
        self.stays: list[Stay] = []
        self.tally: Tally | None = None
        self._focus = self.sizer.method.focus()

    @property
    def goal(self) -> Goal:
        return self.session.job.goal

    @property
    def sizer(self) -> Sizer:
        return self.session.replay.sizer

    @cached_property
    def rate(self) -> Callable[[float], float]:
        """The true curve of a simulated job."""
        return CurveSubject(self.session.job.subject).rate

    @property
    def true_size(self) -> int | None:
        return true_size(self.goal, self.rate)

    @property
    def at_milestone(self) -> bool:
        return self.session.replay.last_milestone == len(self.session.runs)

    def note_run(self) -> None:
        """Call it after each run."""
        if self.at_milestone:
            run, since = len(self.session.runs), self.stays[-1].until if self.stays else 0
            self.stays.append(Stay(self._focus, run - since, run))
            self._focus = self.sizer.method.focus()

    def note_change(self) -> None:
        """Call it after each change of goal."""
        self._focus = self.sizer.method.focus()
        self.tally = None

    def bar(self, size: int) -> Bar:
        return Bar(size, *self.sizer.knowledge.counts.get(size, (0, 0)))

    def descent(self) -> list[HandOver]:
        """GARL's hand-overs for as long as each went to the left, as Eq. 16 assumes."""
        successors = [stay.size for stay in self.stays[1:]] + [self._focus]
        descent = []
        for stay, successor in zip(self.stays, successors, strict=False):
            rate = self.rate(stay.size)
            if successor > stay.size or rate <= self.goal.target:
                break
            descent.append(HandOver(stay, handover_cost(self.goal, stay.size, rate)))
        return descent
