"""A session that is open in an explorer: its engine and workers, and how it is left."""

from pathlib import Path

from popsizer.driver.background import BackgroundDriver, Snapshot
from popsizer.driver.driver import Driver
from popsizer.errors import PopsizerError
from popsizer.naming import as_flags
from popsizer.session.session import Session
from popsizer.workers.options import WorkerOptions
from popsizer.workers.workers import Workers
from popsizer_tui.console import background
from popsizer_tui.console.output import say, warn
from popsizer_tui.console.results import print_result, session_word
from popsizer_tui.widgets.clock import WATCHING_SPEED, PlaybackClock

SIGNAL_SECONDS = 0.2


class OpenSession:
    def __init__(
        self, session: Session, options: WorkerOptions, watch_only: bool, parent: OpenSession | None
    ) -> None:
        """A fork shares its `parent`'s workers, so both can run with no more runs at once."""
        self.session, self.options, self.parent = session, options, parent
        self.watch_only = watch_only
        self.workers: Workers = parent.workers if parent else Workers(*options)
        self.clock = PlaybackClock(None if session.job.subject.users_code else WATCHING_SPEED)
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
    def snapshot(self) -> Snapshot:
        if self._engine:
            return self._engine.snapshot
        session = self.session
        return Snapshot(session.state.history, len(session.runs), session.path, session.saved)

    def reopen(self) -> None:
        """After another process has halted the engine, read the session as any onlooker."""
        self.engine.join()
        self.session = Session.read(str(self.session.path))
        self._engine = None

    def pause_with_parents(self) -> bool:
        """For a job that has workers of its own. Returns whether any of them was playing."""
        if was_playing := self.snapshot.playing:
            self.engine.pause()
        return bool(self.parent and self.parent.pause_with_parents()) or was_playing

    def stop(self) -> None:
        """From any thread: end the runs in flight."""
        if self._engine:
            self._engine.stop()

    def close(self) -> None:
        """End the runs in flight, save and free the workers. It may take a moment."""
        if self._engine:
            self._engine.stop()
            self._engine.join()
        if self.parent is None:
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
            _report(snapshot, snapshot.path)


def _report(snapshot: Snapshot, path: Path) -> None:
    if snapshot.following:
        say(f"It is still running. Watch it with: popsizer open {session_word(path)}")
    elif result := snapshot.result:
        print_result(result)
        if not (snapshot.finished or snapshot.history.job.subject.manual):
            say(f"Or in the explorer: popsizer open {session_word(path)}")
    # An error is otherwise kept in the session, and printed with its result.
    if isinstance(snapshot.error, PopsizerError) and not snapshot.saved:
        warn(f"popsizer: {as_flags(str(snapshot.error))}")
