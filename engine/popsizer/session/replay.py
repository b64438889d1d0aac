"""A cursor that feeds a history's runs to a sizer. Live sessions and rewinds both use it."""

import copy
from typing import Self

from popsizer.methods.sizer import Sizer
from popsizer.session.history import History

RECENT_RUNS = 50
SECONDS_OVERHEAD = 2e-4


class Replay:
    def __init__(self, history: History) -> None:
        self.history = history
        self.job = history.stages[0].job
        self.sizer = Sizer(self.job.goal, self.job.seed)
        self.index = 0  # runs told so far
        self.evaluations: int | None = None
        self.out_of_time = 0
        self.last_milestone: int | None = None
        self._next_stage = 1

    def advance(self, stop: int) -> list[int]:
        """Move on to just after run `stop`, and return the numbers of the milestone runs passed."""
        milestones: list[int] = []
        stages = self.history.stages
        while self._next_stage < len(stages) and stages[self._next_stage].start <= stop:
            start, self.job = stages[self._next_stage]
            self._next_stage += 1
            self._tell_until(start, milestones)
            self.sizer.change(self.job.goal)
        self._tell_until(stop, milestones)
        return milestones

    def _tell_until(self, stop: int, milestones: list[int]) -> None:
        tell = self.sizer.tell
        for run in self.history.runs[self.index : stop]:
            self.index += 1
            if tell(run.size, run.success, run.forecast):
                milestones.append(self.index)
                self.last_milestone = self.index
            if run.evaluations is not None:
                self.evaluations = (self.evaluations or 0) + run.evaluations
            self.out_of_time += run.out_of_time

    def work_left(self) -> tuple[int | None, float | None]:
        """The runs still needed and their seconds on one worker, where the method can tell."""
        runs = None if self.sizer.verdict() else self.sizer.method.runs_left()
        if runs is None:
            return None, None
        runs = min(runs, self.job.goal.max_runs - self.index)
        recent = self.history.runs[max(self.index - RECENT_RUNS, 0) : self.index]
        if not recent or self.job.subject.manual:
            return runs, None
        return runs, runs * (sum(run.seconds for run in recent) / len(recent) + SECONDS_OVERHEAD)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.sizer = self.sizer.copy()
        return twin
