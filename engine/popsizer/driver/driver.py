"""The one loop: ask the plan for a size, get that run, log it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from popsizer.errors import (
    Interrupted,
    PopsizerError,
    RunError,
    SubjectChanged,
    TimedOut,
    UsageError,
)
from popsizer.job import Job
from popsizer.outcome import Outcome, Run
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.subjects.python.loading import note_runs_over
from popsizer.workers.runner import Runner
from popsizer.workers.workers import Workers
from popsizer_sessions.errors import SessionError

CHECKPOINT_SECONDS = 1.0
TINY_SIZE = 10


class Driver:
    """Drives one session in the calling thread. Only `interrupt` may be called from another."""

    def __init__(
        self, session: Session, workers: Workers | None = None, accept_changes: bool = False
    ) -> None:
        self.session = session
        self.workers = workers or Workers()
        self.accept_changes = accept_changes
        self.on_stop: Callable[[], None] = self.interrupt  # when `popsizer stop` asks
        self.interrupted = threading.Event()
        self._runner: Runner | None = None
        self._prepared = False
        self._checked = False
        self._error: str | None = None
        self._checkpoint_due = 0.0

    @property
    def runner(self) -> Runner:
        if self._runner is None:
            self._runner = self.workers.runner(self.session)
        if self.interrupted.is_set():
            raise Interrupted
        return self._runner

    @property
    def ready(self) -> bool:
        """Whether the next step has nothing to load, compile or check."""
        return self._prepared and self._checked

    def prepare(self) -> None:
        """Load or compile the subject. Touches no session file."""
        if not self._prepared:
            self.runner.prepare()
            self._prepared = True

    def lock(self) -> None:
        """Become the session's one writer."""
        self.session.claim(lambda: self.on_stop())

    def claim(self) -> None:
        """Lock the session, and make sure that the subject is the one that it began with."""
        if self._checked:
            return
        session = self.session
        if session.has_file:
            self.lock()
        session.check_fingerprint(self.runner.subject.fingerprint(), self.accept_changes)
        self.lock()
        self._checked, self.accept_changes = True, False

    def change(self, job: Job) -> None:
        """Carry on under another job, from the runs so far."""
        if job == self.session.job:
            return
        if job.subject.command:
            build_subject(job.subject).close()  # so that a pattern that makes no sense is not saved
        if self.session.has_file:
            self.lock()
        if job.subject != self.session.job.subject:
            try:
                self.session.check_patterns(job.subject, self.accept_changes)
            except SubjectChanged:
                self.session.close()  # nothing will run, and so nothing else gives up the lock
                raise
            self._unload()
        self.session.change(job)

    def step(self) -> bool:
        """Consume one run. False if the plan wants no more."""
        # A finished session needs neither its subject nor its lock.
        if not self.ready and self.session.plan.ask() is not None:
            self.start()
        size = self.session.plan.ask()
        if size is None:
            return False
        try:
            self._consume(self._fetch(size))
        except PopsizerError as error:
            self._fail(error)
            raise
        return True

    def start(self) -> None:
        """Get ready for runs, which may take seconds. The first step does so if need be."""
        try:
            # A user's code is loaded before a new file is made, so that a typo leaves none.
            if self.session.has_file or not self.session.job.subject.users_code:
                self.claim()
            self.prepare()
            self.claim()
            self.session.checkpoint()  # after a full disk, no new run until the last is safe
        except PopsizerError as error:
            self._fail(error)
            raise

    def _fail(self, error: Exception) -> None:
        self._error = None if isinstance(error, UsageError) else str(error)
        self._unload()  # the next try loads the subject afresh, and so sees a fix

    def _fetch(self, size: int) -> Run:
        try:
            return self.runner.fetch(size, self.session.state.consumed[size])
        except RunError as error:
            if not isinstance(error, TimedOut) and (hint := self._size_hint(size)):
                raise RunError(f"{error}\n{hint}") from error.__cause__
            raise

    def _size_hint(self, size: int) -> str | None:
        job = self.session.job
        worked = [tried for tried, runs in self.session.state.consumed.items() if runs]
        if job.schedule or not job.subject.users_code or size in worked:
            return None
        tiny = size <= TINY_SIZE or size < min(worked, default=2 * TINY_SIZE)
        if tiny or (size % 2 and not any(tried % 2 for tried in worked)):
            return (
                f"If the GA can't run with a population of {size}, rule such sizes out with "
                "`min_size` and `size_step`."
            )
        return None

    def _consume(self, run: Run) -> None:
        self._error = None
        self.session.consume(run)
        if (now := time.monotonic()) >= self._checkpoint_due:
            self._checkpoint_due = now + CHECKPOINT_SECONDS
            self.session.checkpoint()

    def enter(self, outcome: Outcome) -> None:
        """Consume an outcome that a person got elsewhere, for the size that the plan wants."""
        self.claim()
        if (size := self.session.plan.ask()) is not None:
            seed = self.session.job.run_seed(size, self.session.state.consumed[size])
            self._consume(Run(size, seed, *outcome, 0.0))

    def undo(self) -> None:
        self.claim()
        self.session.undo()

    def run(self) -> None:
        """Consume runs until the plan wants no more."""
        while self.step():
            pass

    def rest(self) -> None:
        """Bring the log's summary up to date, as no run follows for now."""
        if self._runner:
            self._runner.rest()
        self._gather_remarks()
        saved = self.session.state.saved_result
        if saved is None or saved.error != self._error:
            self.session.checkpoint(self._error, closing=True)

    def _gather_remarks(self) -> None:
        if self._runner:
            self.session.remarks = self._runner.subject.remarks(self.session.runs)

    def interrupt(self) -> None:
        """End the runs in flight, for good: this and every later step raises Interrupted."""
        self.interrupted.set()
        if runner := self._runner:
            runner.close()

    def _unload(self) -> None:
        self._gather_remarks()
        runner, self._runner = self._runner, None
        self._prepared = self._checked = False
        if runner:
            runner.close()
            if runner.subject.runs_in_caller:
                note_runs_over(runner.subject.spec)

    def close(self) -> None:
        try:
            self._unload()
            self.rest()
        finally:
            self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A full disk must not hide the error that is already on its way.
        with suppress(*([SessionError] if error else [])):
            self.close()
