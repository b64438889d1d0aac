"""Any moment of a history, ready to draw. Looking never changes the session.

A timeline has a sizer of its own, so it never waits for the engine. Use it from one thread.
"""

from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from popsizer.job import Job
from popsizer.job.methods import METHODS
from popsizer.methods.base import Verdict
from popsizer.methods.view import Gauge, View
from popsizer.outcome import Bar, Run
from popsizer.session.history import History
from popsizer.session.replay import Replay

MOST_CHECKPOINTS = 256
MOST_POINTS = 128


class Frame(NamedTuple):
    """The session just after run number `run`; 0 is before the first."""

    run: int
    job: Job
    last: Run | None
    next_size: int | None  # None once there is a verdict
    focus: int
    bars: tuple[Bar, ...]  # with the method's bars that have no runs yet
    view: View
    gauges: tuple[Gauge, ...]
    gauge_title: str
    milestone_name: str
    is_milestone: bool
    sentence: str
    verdict: Verdict | None
    estimate: int
    interval: tuple[int, int | None]
    evaluations: int | None
    runs_left: int | None
    seconds_left: float | None  # on one worker
    likely: tuple[int, int | None] | None  # where the fitted curve puts n*
    progress: float | None  # from 0 to 1

    @property
    def proves(self) -> bool:
        """Whether the method's own answer is the proven interval."""
        return METHODS[self.job.goal.method].proves


class Point(NamedTuple):
    """The few figures of one moment that are plotted by run."""

    run: int
    gauges: tuple[Gauge, ...]
    interval: tuple[int, int | None]
    estimate: int
    counts: Mapping[int, tuple[int, int]]  # size: successes, failures


class Timeline:
    def __init__(self, history: History) -> None:
        self.history = history
        self.milestones: list[int] = []  # run numbers, ascending
        self._head = Replay(history)
        self._cursor = self._head.copy()
        self._checkpoints = [self._head.copy()]
        self._spacing = 128
        self._points: dict[int, Point] = {}

    @property
    def replayed(self) -> int:
        """How many runs it has taken in."""
        return self._head.index

    def extend(self, count: int) -> None:
        """Take in the history's first `count` runs."""
        head = self._head
        while (due := self._checkpoints[-1].index + self._spacing) <= count:
            self.milestones += head.advance(due)
            self._checkpoints.append(head.copy())
            if len(self._checkpoints) > MOST_CHECKPOINTS:
                self._checkpoints = self._checkpoints[::2]
                self._spacing *= 2
        self.milestones += head.advance(max(count, head.index))

    def _replay_at(self, run: int) -> Replay:
        self.extend(run)
        if run == self._head.index:
            return self._head
        place = bisect_right(self._checkpoints, run, key=lambda replay: replay.index)
        checkpoint = self._checkpoints[place - 1]
        if not checkpoint.index <= self._cursor.index <= run:
            self._cursor = checkpoint.copy()
        self._cursor.advance(run)
        return self._cursor

    def frame(self, run: int) -> Frame:
        replay = self._replay_at(run)
        sizer, method = replay.sizer, replay.sizer.method
        verdict, view = sizer.verdict(), method.view()
        last = self.history.runs[run - 1] if run else None
        counts = dict.fromkeys(view.sizes, (0, 0)) | sizer.knowledge.counts
        outlook = replay.outlook()
        return Frame(
            run=run,
            job=replay.job,
            last=last,
            next_size=sizer.ask(),
            focus=method.focus(),
            bars=tuple(Bar(size, *counts[size]) for size in sorted(counts)),
            view=view,
            gauges=method.gauges(),
            gauge_title=method.gauge_title,
            milestone_name=method.milestone,
            is_milestone=replay.last_milestone == run,
            sentence=replay.sentence(),
            verdict=verdict,
            estimate=sizer.estimate(),
            interval=sizer.interval(),
            evaluations=replay.evaluations,
            runs_left=outlook.runs_left,
            seconds_left=outlook.seconds_left,
            likely=outlook.likely,
            progress=outlook.progress,
        )

    def trace(self, run: int) -> list[Point]:
        """Evenly spaced points from the start to `run`: about MOST_POINTS at the most."""
        # Powers of two keep the points where they are as the history grows, and on checkpoints.
        stride = 1 << (run // MOST_POINTS).bit_length()
        for earlier in range(0, run, stride):
            if earlier not in self._points:
                self._points[earlier] = self._point(earlier)
        return [*(self._points[earlier] for earlier in range(0, run, stride)), self._point(run)]

    def _point(self, run: int) -> Point:
        sizer = self._replay_at(run).sizer
        counts = sizer.knowledge.counts.copy()
        return Point(run, sizer.method.gauges(), sizer.interval(), sizer.estimate(), counts)
