"""A cursor that feeds a history's runs to a sizer. Live sessions and rewinds both use it."""

import copy
from typing import NamedTuple, Self

from popsizer.methods.sizer import Sizer
from popsizer.outcome import Run
from popsizer.session.history import History

RECENT_RUNS = 50
SECONDS_OVERHEAD = 2e-4


class Outlook(NamedTuple):
    """What is expected of the rest of a sizing. Each figure is None where it is unknown."""

    likely: tuple[int, int] | None  # where the fit puts n*, with a chance of 90%
    runs_left: int | None
    seconds_left: float | None  # on one worker
    progress: float | None  # from 0 to 1


class Replay:
    def __init__(self, history: History) -> None:
        self.history = history
        self.job = history.stages[0].job
        self.sizer = Sizer(self.job.goal, self.job.seed)
        self.index = 0  # runs told so far
        self.evaluations: int | None = None
        self.out_of_time = 0
        self.seconds = 0.0
        self.last_milestone: int | None = None
        self._next_stage = 1
        self._block_runs = self._block_successes = 0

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
        runs, add = self.history.runs, self.sizer.add
        for run in runs[self.index : stop]:
            self.index += 1
            if run.evaluations is not None:
                self.evaluations = (self.evaluations or 0) + run.evaluations
            self.out_of_time += run.out_of_time
            self.seconds += run.seconds
            if run.imported:
                self._add_imported(run, runs[self.index] if self.index < len(runs) else None)
            elif add(run):
                milestones.append(self.index)
                self.last_milestone = self.index

    def _add_imported(self, run: Run, following: Run | None) -> None:
        """Imported runs in a row that share a size and a forecast are told as one block."""
        self._block_runs += 1
        self._block_successes += run.success
        if (
            following
            and following.forecast == run.forecast
            and following.size == run.size
            and following.imported
        ):
            return
        successes, failures = self._block_successes, self._block_runs - self._block_successes
        self._block_runs = self._block_successes = 0
        forecast = run.forecast or self.job.goal.target
        self.sizer.tell_imported(run.size, successes, failures, forecast)

    def sentence(self) -> str:
        """What the last run did, and what the method makes of it."""
        verdict = self.sizer.verdict()
        reason = verdict.message if verdict else self.sizer.method.reason()
        if not self.index:
            return reason
        run = self.history.runs[self.index - 1]
        happened = (
            "succeeded" if run.success else "ran out of time" if run.out_of_time else "failed"
        )
        name = "Imported run" if run.imported else "Run"
        return f"{name} {self.index:,}: size {run.size:,} {happened}. {reason}"

    def outlook(self) -> Outlook:
        sizer = self.sizer
        runs, verdict = sizer.runs_left(), sizer.verdict()
        likely = None if verdict and verdict.status == "out_of_range" else sizer.likely_range()
        return Outlook(likely, runs, self._seconds_for(runs), sizer.progress())

    def _seconds_for(self, runs: int | None) -> float | None:
        recent = self.history.runs[max(self.index - RECENT_RUNS, 0) : self.index]
        seconds = [run.seconds for run in recent if not run.imported]
        if runs is None or not seconds or self.job.subject.manual:
            return None
        return runs * (sum(seconds) / len(seconds) + SECONDS_OVERHEAD)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.sizer = self.sizer.copy()
        return twin
