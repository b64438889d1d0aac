"""A driver in a background thread, steered from any other.

Every method returns at once. The newest `snapshot` says what is going on, and `on_change` is
called, from either thread, after each new one: it must be quick.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.driver.checks.checker import needs_conclusion
from popsizer.driver.driver import Driver
from popsizer.driver.slow_run import SlowRun
from popsizer.errors import Interrupted, PopsizerError
from popsizer.outcome import Outcome
from popsizer.session.changes import changed_job
from popsizer.session.history import History
from popsizer.session.result import Result
from popsizer_sessions.errors import SessionError
from popsizer_sessions.lock import is_locked, stop_writer

FOLLOW_SECONDS = 0.25
RESULT_SECONDS = 0.25
SLOW_RUN_SECONDS = 1.0
TURN_SECONDS, YIELD_SECONDS = 0.0004, 0.0001

Task = Callable[[], object]


class Snapshot(NamedTuple):
    history: History  # another object after an undo, and so in need of a new timeline
    runs: int  # how many of the history's runs to read
    path: Path | None  # where the session is, or will be, saved
    saved: bool = False  # a file holds every run
    playing: bool = False
    speed: float | None = None  # runs a second; None for flat out
    busy: bool = False  # a step or another task is under way or queued
    preparing: bool = False  # loading or compiling the subject
    following: bool = False  # another process is running the session
    needs_approval: bool = False  # nothing runs until `approve`
    finished: bool = False
    closed: bool = False
    error: Exception | None = None  # what paused it; a bug unless a PopsizerError
    result: Result | None = None  # exact when at rest, a moment old while playing
    slow_run: SlowRun | None = None  # the run in progress, if it takes far longer than the others


class BackgroundDriver:
    def __init__(
        self, driver: Driver, on_change: Callable[[], object] = lambda: None, watched: bool = True
    ) -> None:
        """If `watched` on a screen, it gives that screen turns at the interpreter, and code named
        by a session from elsewhere waits for `approve`."""
        self.driver = driver
        self.session = session = driver.session
        self.on_change = on_change
        self._watched = watched
        self.snapshot = Snapshot(
            session.state.history,
            len(session.runs),
            session.path,
            session.saved,
            busy=True,
            needs_approval=watched and session.needs_approval,
            error=self._saved_error(),
        )
        self._wake = threading.Condition()
        self._tasks: deque[Task] = deque([self._follow])
        self._until_milestone = False
        self._stopping = False
        self._last_run_at = self._result_at = self._yielded_at = 0.0
        driver.on_stop = self.stop
        self._thread = threading.Thread(target=self._work, name="popsizer-driver", daemon=True)
        self._thread.start()
        threading.Thread(target=self._watch_for_slow_runs, daemon=True).start()

    def warm_up(self) -> None:
        """Load or compile the subject now, so that the first step is quick."""
        self._submit(self._prepare)

    def step(self) -> None:
        self._submit(self._step, playing=False)

    def play(self, speed: float | None = None, until_milestone: bool = False) -> None:
        """Run at `speed` runs a second or flat out, to the end or to the next milestone."""
        with self._wake:
            self._until_milestone = until_milestone
            self._publish(playing=True, speed=speed, error=None)

    def pause(self) -> None:
        """Start no more runs. Those in flight finish and are kept."""
        with self._wake:
            self._tasks = deque(task for task in self._tasks if task != self._step)
            self._submit(lambda: None, playing=False)

    def change(self, **changes: Any) -> None:
        """Carry on with other options. Raises UsageError at once if they make no sense."""
        changed_job(self.session, changes)
        self._submit(lambda: self.driver.change(changed_job(self.session, changes)))

    def enter(self, outcome: Outcome) -> None:
        self._submit(lambda: self.driver.enter(outcome))

    def undo(self) -> None:
        self._submit(self.driver.undo)

    def approve(self) -> None:
        """Agree to run the code that the session names."""
        self.session.approve()
        self._publish(needs_approval=False)

    def accept_changes(self) -> None:
        """Agree, once, to mix the runs of a changed subject with the earlier ones."""
        self.driver.accept_changes = True

    def take_over(self) -> None:
        """Halt the process that is running the session, so that this one can."""
        self._submit(self._take_over)

    def stop(self) -> None:
        """End the runs in flight, save and close."""
        with self._wake:
            already, self._stopping = self._stopping, True
            self._wake.notify_all()
        if not already:
            threading.Thread(target=self.driver.interrupt, daemon=True).start()

    def wait_for_rest(self, timeout: float | None = None) -> bool:
        """Wait until it has nothing to do: paused, finished, failed or closed."""
        with self._wake:
            return self._wake.wait_for(
                lambda: not (self.snapshot.playing or self.snapshot.busy), timeout
            )

    def join(self, timeout: float | None = None) -> bool:
        """Wait until it has closed."""
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def _submit(self, task: Task, **changes: Any) -> None:
        with self._wake:
            self._tasks.append(task)
            self._publish(busy=True, **changes)

    def _publish(self, notify: bool = True, **changes: Any) -> None:
        with self._wake:
            before = self.snapshot
            if before.closed:
                return
            self.snapshot = before._replace(**changes)
            if notify:
                self._wake.notify_all()
        if self.snapshot != before:
            self.on_change()

    def _publish_session(self, notify: bool = True, **changes: Any) -> None:
        session = self.session
        history = session.state.history
        self._publish(
            notify,
            history=history,
            runs=len(history.runs),
            saved=session.saved,
            slow_run=None,
            **changes,
        )

    def _work(self) -> None:
        while task := self._next_task():
            self._attempt(task)
            self._yield_gil()
            if self.snapshot.busy and not (self._tasks or self._stopping):
                self._attempt(self._come_to_rest)
                with self._wake:
                    self._publish(busy=bool(self._tasks))
        self._attempt(self.driver.close)
        self._attempt(self._report)
        self._publish(playing=False, busy=False, preparing=False, closed=True)

    def _watch_for_slow_runs(self) -> None:
        while not self.join(SLOW_RUN_SECONDS):
            self._publish(notify=False, slow_run=self.driver.slow_run())

    def _yield_gil(self) -> None:
        """Logging a run frees the GIL too briefly for a waiting thread to get it, yet restarts
        that thread's wait for a forced switch. Quick runs would so starve the screen."""
        if self._watched and time.monotonic() > self._yielded_at + TURN_SECONDS:
            time.sleep(YIELD_SECONDS)
            self._yielded_at = time.monotonic()

    def _next_task(self) -> Task | None:
        with self._wake:
            while not self._stopping:
                if self._tasks:
                    return self._tasks.popleft()
                if self.snapshot.playing:
                    speed = self.snapshot.speed
                    early = self._last_run_at + 1 / speed - time.monotonic() if speed else 0
                    if early <= 0:
                        return self._step
                    self._wake.wait(early)
                elif self.session.has_file and not self.session.is_writer:
                    if not self._wake.wait(FOLLOW_SECONDS):
                        return self._follow
                else:
                    self._wake.wait()
        return None

    def _attempt(self, task: Task) -> None:
        try:
            task()
        except Interrupted:
            self._stopping = True
        except Exception as error:  # The caller shows it or, if it is a bug, raises it again.
            if self._stopping and not isinstance(error, SessionError):
                return  # ending a run in flight can look like its crash
            with self._wake:
                self._tasks.clear()
                earlier = self.snapshot.error
                expected = isinstance(error, PopsizerError)
                self._publish_session(
                    error=earlier if earlier and expected else error,
                    playing=False,
                    preparing=False,
                    busy=task != self._follow or self.snapshot.busy,
                )

    def _may_run(self) -> bool:
        waits = self._watched and self.session.needs_approval
        self._publish(needs_approval=waits, **({"playing": False, "busy": True} if waits else {}))
        return not waits

    def _prepare(self) -> None:
        if not self.driver.ready and self._may_run():
            self._publish(preparing=True)
            self.driver.prepare()
            self._publish(preparing=False)

    def _step(self) -> None:
        driver = self.driver
        self._last_run_at = time.monotonic()
        if not driver.ready and not self._begin():
            return
        more = driver.step() and driver.has_work
        if not more or (self._until_milestone and self._at_milestone()):
            self._publish_session(playing=False, busy=True, error=None)
        elif self._last_run_at >= self._result_at + RESULT_SECONDS:
            self._report(error=None)
        else:
            self._publish_session(notify=False, error=None)

    def _begin(self) -> bool:
        if not self.driver.has_work:
            return True
        if self.session.has_file:
            # First, as the other writer's last records may name other code.
            self.driver.lock()
        if not self._may_run():
            return False
        self._publish(preparing=True, following=False, error=None)
        self.driver.start()
        self._publish_session(preparing=False)
        return True

    def _at_milestone(self) -> bool:
        return self.session.replay.last_milestone == len(self.session.runs)

    def _come_to_rest(self) -> None:
        if not self.snapshot.playing:
            try:
                self.driver.rest()
            finally:
                self._report()

    def _report(self, **changes: Any) -> None:
        session = self.session
        self._result_at = time.monotonic()
        if session.job.schedule:
            self._publish_session(finished=not self.driver.has_work, **changes)
        else:
            result = session.result()
            finished = result.status != "unfinished" and not needs_conclusion(session)
            self._publish_session(result=result, finished=finished, **changes)

    def _follow(self) -> None:
        session = self.session
        if session.path and session.has_file and not session.is_writer:
            following = is_locked(session.path)
            session.refresh()
            if following != self.snapshot.following or len(session.runs) != self.snapshot.runs:
                self._report(following=following, error=self._saved_error())

    def _saved_error(self) -> PopsizerError | None:
        """What paused the session in another process, for a screen to show."""
        saved = self.session.state.saved_result
        return PopsizerError(saved.error) if self._watched and saved and saved.error else None

    def _take_over(self) -> None:
        if self.session.path and self.session.has_file and not self.session.is_writer:
            stop_writer(self.session.path)
            self.driver.lock()
            self._publish(following=False, error=None)
