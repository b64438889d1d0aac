"""The transport: one set of controls for an engine's new runs and for the history behind them."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from popsizer.driver.background import BackgroundDriver, Snapshot
from popsizer.driver.driver import Driver
from popsizer.outcome import Outcome
from popsizer.session.session import Session
from popsizer.workers.options import WorkerOptions
from popsizer.workers.workers import Workers
from popsizer_tui.console import background
from popsizer_tui.explorer.leaving import report

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, None)  # runs a second; None is flat out
WATCHING_SPEED = 20
SIGNAL_SECONDS = 0.2


class Player:
    """Rewinding moves only the cursor. It never changes the session."""

    def __init__(self, session: Session, options: WorkerOptions, watch_only: bool = False) -> None:
        self.session = session
        self.options = options
        self.workers = Workers(*options)
        self.watch_only = watch_only
        self.on_change: Callable[[], object] = lambda: None
        self.speed: int | None = None if session.job.subject.users_code else WATCHING_SPEED
        self.cursor: int | None = None  # the run shown; None to keep up with the newest
        self.milestones: Sequence[int] = ()
        self.unapproved: Callable[[], object] | None = None  # waits for the user's consent
        self.detach_wanted = False
        self._engine: BackgroundDriver | None = None
        self._replayed_at: float | None = None  # while playing through the history

    def start(self) -> BackgroundDriver:
        """Not before it is needed, as the engine's imports would hold up the first frame."""
        if self._engine is None:
            self._engine = BackgroundDriver(
                Driver(self.session, self.workers), lambda: self.on_change()
            )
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
        return self._replayed_at is not None

    @property
    def playing(self) -> bool:
        return self.replaying or self.snapshot.playing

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
    def can_advance(self) -> bool:
        return self.cursor is not None or self.can_run

    def go_to(self, run: int) -> None:
        self.pause()
        self._place(run)

    def _place(self, run: int) -> None:
        self.cursor = max(run, 0) if max(run, 0) < self.snapshot.runs else None

    def step(self) -> None:
        if self.cursor is not None:
            self.go_to(self.cursor + 1)
        elif self.can_run:
            self.when_approved(self.engine.step)

    def play(self) -> None:
        if self.cursor is not None:
            self._replayed_at = time.monotonic()
        elif self.can_run:
            self.when_approved(self._play_on)

    def replay(self) -> None:
        self._place(0)
        self.play()

    def _play_on(self) -> None:
        self.engine.play(self.speed)

    def when_approved(self, running: Callable[[], object]) -> None:
        if self.session.needs_approval:
            self.unapproved = running
        else:
            running()

    def pause(self) -> None:
        self._replayed_at, self.detach_wanted = None, False
        if self.snapshot.playing or self.snapshot.busy:
            self.engine.pause()

    def step_aside(self) -> None:
        """For another screen. A demo waits, but the user's own job must not stop unseen."""
        if not self.session.job.subject.users_code:
            self.pause()

    def keep_replaying(self) -> None:
        """Move the cursor on by the time that has passed. Past the history, new runs follow."""
        if self._replayed_at is None or self.cursor is None:
            return
        speed = self.speed or max(self.snapshot.runs, 1)
        due = int((time.monotonic() - self._replayed_at) * speed)
        self._replayed_at += due / speed
        self._place(self.cursor + due)
        if self.cursor is None:
            self._replayed_at = None
            self.play()

    def faster(self) -> None:
        self._change_speed(1)

    def slower(self) -> None:
        self._change_speed(-1)

    @property
    def pace(self) -> int | None:
        """The speed in force: running to the end is flat out, whatever speed is set."""
        return None if self.snapshot.playing and not self.snapshot.speed else self.speed

    def _change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[SPEEDS.index(self.pace) + notches]
        if self.snapshot.playing:
            self._play_on()

    def back(self) -> None:
        self.go_to(self.run - 1)

    def leap(self, tenths: int) -> None:
        self.go_to(self.run + tenths * max(self.snapshot.runs // 10, 1))

    def next_milestone(self) -> None:
        place = bisect_right(self.milestones, self.run)
        if self.cursor is not None and place < len(self.milestones):
            self.go_to(self.milestones[place])
        else:
            self.to_the_end(until_milestone=True)

    def previous_milestone(self) -> None:
        place = bisect_left(self.milestones, self.run)
        self.go_to(self.milestones[place - 1] if place else 0)

    def to_the_end(self, until_milestone: bool = False) -> None:
        self.cursor = self._replayed_at = None
        if self.can_run:
            self.when_approved(lambda: self.engine.play(None, until_milestone))

    def carry_on(self, changes: dict[str, Any]) -> None:
        """With another goal, from the newest run."""
        self.engine.change(**changes)
        self.cursor = self._replayed_at = None
        if not self.session.job.subject.manual:
            self.when_approved(self._play_on)

    def certify(self) -> None:
        self.carry_on({"method": "certified"})

    def enter(self, success: bool) -> None:
        self.engine.enter(Outcome(success))

    def undo(self) -> None:
        self.cursor = self._replayed_at = None
        self.engine.undo()

    def take_over(self) -> None:
        def take() -> None:
            self.engine.take_over()
            if not self.session.job.subject.manual:
                self.engine.play()

        self.when_approved(take)

    def detach(self) -> None:
        """Run here first, so that a subject that can't start is reported on the screen."""

        def run() -> None:
            self.engine.play()
            self.detach_wanted = True

        self.when_approved(run)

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
