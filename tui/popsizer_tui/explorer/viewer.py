"""From a history to all that is drawn of one moment in it. No widget is touched here, so this
may run off the UI thread, one call at a time."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from popsizer.classroom.truth import true_size
from popsizer.errors import PopsizerError
from popsizer.job import Job
from popsizer.methods.base import Verdict
from popsizer.methods.wording import without_confidence
from popsizer.outcome import Run
from popsizer.session.history import History
from popsizer.session.result import Result
from popsizer.session.state import State
from popsizer.session.timeline import Frame, Point, Timeline
from popsizer.subjects.curve import CurveSubject


class Truth(NamedTuple):
    """What is known of a simulated subject."""

    rate: Callable[[float], float]
    size: int | None  # n*


class ParentCourse(NamedTuple):
    """How a fork's parent has gone, up to its newest run."""

    forked_at: int
    trace: list[Point]
    end: Frame


class Parent(NamedTuple):
    """The history that a fork came from. It may still be growing."""

    timeline: Timeline
    run: int  # how many runs the two share

    def course(self) -> ParentCourse:
        end = len(self.timeline.history.runs)
        return ParentCourse(self.run, self.timeline.trace(end), self.timeline.frame(end))


class Moment(NamedTuple):
    frame: Frame
    trace: list[Point]
    runs: Sequence[Run]  # the history's; those past `frame.run` are the future
    milestones: Sequence[int]  # the method's own, up to this moment
    truth: Truth | None
    guaranteed: bool = True  # False for a fork made with hindsight, or runs that are in doubt
    parent: ParentCourse | None = None


class Viewer:
    def __init__(
        self, history: History, state: State | None = None, parent: Parent | None = None
    ) -> None:
        """A session's `state` adds what its runs don't tell: its saved answer, and any doubts."""
        self.timeline = Timeline(history)
        self.state = state or State(History(history.stages))
        self.parent = parent
        self._truths: dict[Job, Truth | None] = {}

    def moment(self, run: int) -> Moment:
        timeline = self.timeline
        trace = timeline.trace(run)
        frame, saved = timeline.frame(run), self.state.saved_result
        if saved and saved.runs == run:
            frame = _as_saved(frame, saved)
        if frame.verdict and self.state.dependence:
            frame = frame._replace(verdict=None, sentence="These runs support no answer.")
        if not (guaranteed := self.state.is_proven):
            frame = frame._replace(
                sentence=without_confidence(frame.sentence, frame.job.goal.delta)
            )
        span = _method_began(timeline.history, frame), run
        passed = timeline.milestones[slice(*(bisect_right(timeline.milestones, n) for n in span))]
        if frame.job not in self._truths:
            self._truths[frame.job] = _truth(frame.job)
        truth, runs = self._truths[frame.job], timeline.history.runs
        parent = self.parent.course() if self.parent else None
        return Moment(frame, trace, runs, passed, truth, guaranteed, parent)


def _as_saved(frame: Frame, saved: Result) -> Frame:
    """An earlier version's ending stands, even where today's method would end elsewhere."""
    if saved.status == "unfinished":
        return frame
    status = "undecided" if saved.status == "not_monotone" else saved.status
    interval = saved.interval if status == "found" else frame.interval
    ending = frame.verdict and (frame.verdict.status, frame.verdict.size, frame.interval)
    if ending == (status, saved.size, interval):
        return frame
    return frame._replace(
        verdict=Verdict(status, saved.size, saved.message),
        sentence=f"An earlier version of popsizer ended this session. {saved.message}",
        estimate=saved.estimate,
        interval=interval,
        view=replace(frame.view, why=None),
        next_size=None,
        runs_left=None,
        seconds_left=None,
    )


def _method_began(history: History, frame: Frame) -> int:
    """After how many runs the frame's method took over."""
    began = 0
    for before, stage in pairwise(history.stages):
        takes_over = before.job.goal.method != stage.job.goal.method == frame.job.goal.method
        if takes_over and stage.start <= frame.run:
            began = stage.start
    return began


def _truth(job: Job) -> Truth | None:
    # A curve's file may be gone, and its session is still worth looking at.
    with suppress(PopsizerError):
        if job.subject.curve:
            rate = CurveSubject(job.subject).rate
            return Truth(rate, true_size(job.goal, rate))
    return None
