"""One set of controls for an engine's new runs and for the history behind them."""

from collections.abc import Callable
from typing import Any

from textual.message import Message

from popsizer.driver.background import BackgroundDriver, Snapshot
from popsizer.driver.driver import Driver
from popsizer.job.methods import DEFAULT_METHOD
from popsizer.job.subject import USERS_CODE
from popsizer.outcome import Outcome
from popsizer.session.session import Session
from popsizer.workers.options import WorkerOptions
from popsizer.workers.workers import Workers
from popsizer_tui.console import background
from popsizer_tui.explorer.leaving import report
from popsizer_tui.widgets.clock import WATCHING_SPEED, PlaybackClock

SIGNAL_SECONDS = 0.2


class ApprovalNeeded(Message):
    """`proceed` would run code that the user has not agreed to."""

    def __init__(self, proceed: Callable[[], object]) -> None:
        super().__init__()
        self.proceed = proceed


class Player:
    """Looking back moves only the cursor. It never changes the session, nor pauses its job."""

    def __init__(
        self,
        session: Session,
        options: WorkerOptions,
        post: Callable[[Message], object],
        watch_only: bool = False,
    ) -> None:
        self.session = session
        self.options = options
        self.workers = Workers(*options)
        self.watch_only = watch_only
        self.clock = PlaybackClock(None if session.job.subject.users_code else WATCHING_SPEED)
        self.cursor: int | None = None  # the run shown; None to keep up with the newest
        self._post = post
        self._engine: BackgroundDriver | None = None

    def start(self) -> BackgroundDriver:
        """Not before it is needed, as the engine's imports would hold up the first frame."""
        if self._engine is None:
            self._engine = BackgroundDriver(Driver(self.session, self.workers), self.clock.changed)
        return self._engine

    @property
    def engine(self) -> BackgroundDriver:
        return self.start()

    @property
    def started(self) -> bool:
        return self._engine is not None

    @property
    def snapshot(self) -> Snapshot:
        if self._engine:
            return self._engine.snapshot
        session = self.session
        return Snapshot(session.state.history, len(session.runs), session.path, session.saved)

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

    def step_aside(self) -> None:
        """For another screen. A job that is paced for watching waits; any other carries on."""
        self.clock.stop()
        if self.snapshot.speed and not self.session.job.subject.users_code:
            self.pause_job()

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

    def reopen(self) -> None:
        """After another process has halted the engine, read the session as any onlooker."""
        self.engine.join()
        self.session = Session.read(str(self.session.path))
        self._engine = None

    def stop(self) -> None:
        """From any thread: end the runs in flight."""
        if self.started:
            self.engine.stop()

    def close(self) -> None:
        """End the runs in flight, save and free the workers. It may take a moment."""
        if self.started:
            self.engine.stop()
            self.engine.join()
        self.workers.close()

    def leave(self, hung_up: bool, detach: bool) -> None:
        """After the app has ended. A job whose terminal has gone runs on to its end."""
        with background.stopping_on_signals(self.stop):
            if hung_up and self.snapshot.playing and self.snapshot.path:
                self.engine.play()
                while not self.engine.wait_for_rest(SIGNAL_SECONDS):
                    pass
            self.close()
        snapshot = self.snapshot
        if self.watch_only or not (self.session.has_file and snapshot.path):
            return
        if detach and not snapshot.finished:
            background.detach(snapshot.path, self.options)
        else:
            report(snapshot, snapshot.path)
