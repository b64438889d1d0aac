"""One set of controls for an engine's new runs and for the history behind them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textual.message import Message

from popsizer.job.methods import DEFAULT_METHOD
from popsizer.job.subject import USERS_CODE
from popsizer.outcome import Outcome
from popsizer.session.session import Session
from popsizer.workers.options import WorkerOptions
from popsizer_tui.explorer.open_session import OpenSession


@dataclass
class ApprovalNeeded(Message):
    """`proceed` would run code that the user has not agreed to."""

    proceed: Callable[[], object]


class Player(OpenSession):
    """Looking back moves only the cursor. It never changes the session, nor pauses its job."""

    def __init__(
        self,
        session: Session,
        options: WorkerOptions,
        watch_only: bool,
        parent: OpenSession | None,
        post: Callable[[Message], object],
    ) -> None:
        super().__init__(session, options, watch_only, parent)
        self.cursor: int | None = None  # the run shown; None to keep up with the newest
        self._post = post

    @property
    def replaying(self) -> bool:
        return self.clock.running

    @property
    def playing(self) -> bool:
        """Whether what is on the screen moves on by itself."""
        return self.snapshot.playing if self.cursor is None else self.replaying

    @property
    def delay(self) -> str:
        """Why no run is finishing, if that needs saying."""
        if slow_run := self.snapshot.slow_run:
            return f"Still waiting: {slow_run}."
        if self.workers.waiting and (self.snapshot.playing or self.snapshot.busy):
            return f"{self.workers.waiting}."
        return ""

    @property
    def run(self) -> int:
        newest = self.snapshot.runs
        return newest if self.cursor is None else min(self.cursor, newest)

    @property
    def may_steer(self) -> bool:
        return not (self.watch_only or self.snapshot.following or self.snapshot.closed)

    @property
    def can_run(self) -> bool:
        """Whether new runs can be started from here."""
        manual = self.session.job.subject.manual
        return self.may_steer and not (manual or self.snapshot.finished)

    @property
    def can_step(self) -> bool:
        """A step would pause a job that is running, so it is not offered then."""
        return self.can_run and not self.snapshot.playing

    @property
    def can_advance(self) -> bool:
        return self.cursor is not None or self.can_run

    def go_to(self, run: int) -> None:
        self.clock.stop()
        self._place(run)

    def _place(self, run: int) -> None:
        self.cursor = max(run, 0) if max(run, 0) < self.snapshot.runs else None

    def _to_the_newest(self) -> None:
        self.clock.stop()
        self.cursor = None

    def step(self) -> None:
        if self.cursor is not None:
            self.go_to(self.cursor + 1)
        elif self.can_step:
            self.when_approved(self.engine.step)

    def play(self) -> None:
        if self.cursor is not None:
            self.clock.start()
        elif self.can_step:
            self.when_approved(self._play_on)

    def replay(self) -> None:
        self._place(0)
        self.play()

    def _play_on(self) -> None:
        self.engine.play(self.clock.speed)

    def when_approved(self, proceed: Callable[[], object]) -> None:
        if self.session.needs_approval:
            self._post(ApprovalNeeded(proceed))
        else:
            proceed()

    def pause(self) -> None:
        """Pause what is on the screen: a replay or, at the newest run, the job."""
        self.clock.stop()
        if self.cursor is None:
            self.pause_job()

    def pause_job(self) -> None:
        if self.snapshot.playing or self.snapshot.busy:
            self.engine.pause()

    def keep_replaying(self) -> None:
        """Move the cursor on by the time that has passed. Past the history, new runs follow."""
        if self.replaying and self.cursor is not None:
            flat_out = max(self.snapshot.runs // 12, 1)  # the whole history in about a second
            self._place(self.cursor + self.clock.due(self.snapshot.runs if self.pace else flat_out))
            if self.cursor is None:
                self.clock.stop()
                self.play()

    @property
    def pace(self) -> float | None:
        """The speed in force: running to the end is flat out, whatever speed is set."""
        is_live = self.cursor is None and self.snapshot.playing
        return self.snapshot.speed if is_live else self.clock.speed

    def faster(self) -> None:
        self._change_speed(1)

    def slower(self) -> None:
        self._change_speed(-1)

    def _change_speed(self, notches: int) -> None:
        self.clock.speed = self.pace
        self.clock.change_speed(notches)
        if self.cursor is None and self.snapshot.playing:
            self._play_on()

    def back(self) -> None:
        self.go_to(self.run - 1)

    def leap(self, tenths: int) -> None:
        self.go_to(self.run + tenths * max(self.snapshot.runs // 10, 1))

    def to_next_milestone(self) -> None:
        """By new runs. A job that is running is left to run, as it would stop there."""
        self._to_the_newest()
        if self.can_step:
            self.when_approved(lambda: self.engine.play(None, until_milestone=True))

    def to_the_end(self) -> None:
        self._to_the_newest()
        if self.can_run:
            self.when_approved(self.engine.play)

    def carry_on(self, changes: dict[str, Any]) -> None:
        """With another goal, from the newest run."""
        was_manual = self.session.job.subject.manual
        self.engine.change(**changes)
        self._to_the_newest()
        if was_manual and changes.keys() & set(USERS_CODE):
            self.clock.speed = None
            self._play_on()
        elif not was_manual:
            self.when_approved(self._play_on)

    def certify(self) -> None:
        self.carry_on({"method": DEFAULT_METHOD})

    def enter(self, success: bool) -> None:
        self.engine.enter(Outcome(success))

    def undo(self) -> None:
        self._to_the_newest()
        self.engine.undo()

    def take_over(self) -> None:
        def take() -> None:
            self.engine.take_over()
            if not self.session.job.subject.manual:
                self.engine.play()

        self.when_approved(take)
