"""A lesson being computed, one moment after another. It writes no file."""

import threading
from collections.abc import Generator
from contextlib import ExitStack
from typing import NamedTuple

from popsizer.classroom.lessons.lesson import Lesson, MomentSpec
from popsizer.classroom.lessons.quantities import Value
from popsizer.classroom.lessons.state import HandOver, LessonState
from popsizer.classroom.lessons.syntax import (
    Condition,
    Phrase,
    Reference,
    Threshold,
    fill_in,
    mark_terms,
    plain_text,
    word_pattern,
)
from popsizer.classroom.repeat import Repeater
from popsizer.classroom.tally import Tally
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError
from popsizer.session.history import History
from popsizer.workers.workers import Workers

MISSED = " (The sizing ended before this moment came.)"
WATCH_SECONDS = 0.1


class Slide(NamedTuple):
    """A moment with the runs that led to it and the values of its figures."""

    moment: MomentSpec
    history: History  # up to this moment
    reached: bool  # False if the sizing ended first
    values: dict[Reference, Value]
    descent: list[HandOver]  # where the moment shows it
    tally: Tally | None
    next_size: int | None  # None once the sizing has ended

    @property
    def run(self) -> int:
        return len(self.history.runs)

    @property
    def question(self) -> list[Phrase]:
        """What the class is asked before the caption shows. A missed moment asks nothing."""
        if not self.reached:
            return []
        return mark_terms(fill_in(self.moment.question, self.values), self.moment.defines)

    @property
    def phrases(self) -> list[Phrase]:
        """The caption. A word that the question has introduced is not marked again."""
        asked = plain_text(self.question)
        new_words = [word for word in self.moment.defines if not word_pattern(word).search(asked)]
        phrases = mark_terms(fill_in(self.moment.caption, self.values), new_words)
        return phrases if self.reached else [*phrases, (MISSED, "text")]

    @property
    def caption(self) -> str:
        return plain_text(self.phrases)


class LessonRunner:
    """One thread takes its slides; any may read its progress or call `interrupt`."""

    def __init__(self, lesson: Lesson, approved: bool = False, workers: int | None = None) -> None:
        """`approved` agrees to the commands and functions that the lesson names."""
        if lesson.users_code and not approved:
            raise PopsizerError(f"This lesson would run {lesson.users_code[0].users_code}.")
        self.lesson = lesson
        self.repeater: Repeater | None = None  # that of the moment under way
        self._workers = workers
        self._driver: Driver | None = None
        self._interrupted = threading.Event()
        self._remembered: dict[Reference, Value] = {}

    @property
    def runs(self) -> int:
        """How many runs the sizing under way has had."""
        return len(self._driver.session.runs) if self._driver else 0

    def slides(self) -> Generator[Slide]:
        """One slide for each moment, computed when it is asked for."""
        with Workers(1) as workers, ExitStack() as sizing:
            for moment in self.lesson.moments:
                if moment.restarts:
                    sizing.close()
                    now = LessonState(moment.job)
                    driver = self._driver = sizing.enter_context(Driver(now.session, workers))
                elif moment.job != now.session.job:
                    driver.change(moment.job)
                    now.note_change()
                reached = moment.until is None or self._run_until(moment.until, driver, now)
                if not moment.repeats:
                    now.tally = None
                elif not now.tally or len(now.tally.sizings) != moment.repeats:
                    now.tally = self._repeat(moment, moment.repeats)
                yield self._slide(moment, now, reached)

    def _run_until(self, condition: Condition, driver: Driver, now: LessonState) -> bool:
        while not (isinstance(condition, Threshold) and condition.holds(now)):
            if self._interrupted.is_set():
                raise Interrupted
            if not driver.step():
                return condition == "end"
            now.note_run()
            if condition == "milestone" and now.at_milestone:
                break
        return True

    def _repeat(self, moment: MomentSpec, repeats: int) -> Tally:
        with Repeater(moment.job, repeats, self._workers) as repeater:
            self.repeater = repeater
            while not (repeater.wait(WATCH_SECONDS) or self._interrupted.is_set()):
                pass
        self.repeater = None
        if self._interrupted.is_set():
            raise Interrupted
        return repeater.tally()

    def _slide(self, moment: MomentSpec, now: LessonState, reached: bool) -> Slide:
        if moment.name:
            # Later captions may quote this moment, so their figures are read while it lasts.
            quoted = (each for later in self.lesson.moments for each in later.references)
            self._remembered |= {ref: ref.read(now) for ref in quoted if ref.moment == moment.name}
        values = {
            reference: self._remembered[reference] if reference.moment else reference.read(now)
            for reference in moment.references
        }
        history = now.session.state.history.up_to(len(now.session.runs))
        descent = now.descent() if moment.panel == "hand-overs" else []
        return Slide(moment, history, reached, values, descent, now.tally, now.sizer.ask())

    def interrupt(self) -> None:
        self._interrupted.set()
        if repeater := self.repeater:
            repeater.close()
        if self._driver:
            self._driver.interrupt()
