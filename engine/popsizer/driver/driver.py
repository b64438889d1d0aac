"""The one loop: ask the plan for a size, get that run, log it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Self

from popsizer.driver.checks.allowance import Allowance
from popsizer.driver.checks.changes import comparable_fingerprint
from popsizer.driver.checks.checker import Checker, needs_conclusion
from popsizer.driver.hints import hint_for
from popsizer.driver.slow_run import SlowRun, judge_run
from popsizer.errors import (
    Interrupted,
    PopsizerError,
    RunError,
    SubjectChanged,
    UsageError,
)
from popsizer.job import Job
from popsizer.job.subject import PATTERNS
from popsizer.outcome import Outcome, Run
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.workers.runner import Runner
from popsizer.workers.workers import Workers
from popsizer_sessions.errors import SessionError

CHECKPOINT_SECONDS = 1.0


class Driver:
    """Drives one session in the calling thread.

    Only `interrupt` and `slow_run` may be called from another.
    """

    def __init__(
        self,
        session: Session,
        workers: Workers | None = None,
        accept_changes: bool = False,
        verified: bool = False,
        allowance: Allowance | None = None,
    ) -> None:
        """`verified` says that this process has already shown the GA to be the session's own.

        Drivers that are given one `allowance` share it for their checks.
        """
        self.session = session
        self.workers = workers or Workers()
        self.accept_changes = accept_changes
        self.on_stop: Callable[[], None] = self.interrupt  # when `popsizer stop` asks
        self.interrupted = threading.Event()
        self._runner: Runner | None = None
        self._prepared = False
        self._claimed = self._started = False
        self._verified = verified
        self._allowance = allowance or Allowance()
        self._reads_differently = False  # a pattern for the command's output has changed
        self._checker: Checker | None = None
        self._fetching: tuple[int, float] | None = None  # the size, and since when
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
        return self._started

    def prepare(self) -> None:
        """Load or compile the subject. Touches no session file."""
        if not self._prepared:
            self.runner.prepare()
            self._prepared = True

    def lock(self) -> None:
        """Become the session's one writer."""
        self.session.claim(lambda: self.on_stop())

    def claim(self) -> None:
        """Lock the session, and make sure that the subject's code is what it began with."""
        if self._claimed:
            return
        if self.session.has_file:
            self.lock()
        self._check_fingerprint(self.accept_changes)
        self.lock()
        self._claimed = True

    def _check_fingerprint(self, accept_changes: bool) -> None:
        fingerprint = comparable_fingerprint(self.session, self.runner.subject.fingerprint())
        self.session.check_fingerprint(fingerprint, accept_changes)

    def verify(self) -> None:
        """Raise SubjectChanged unless this GA gave the saved runs, redoing a few if need be.

        Raises NotIndependent again for a session that was stopped so. Writes nothing.
        """
        if self.session.runs and self.session.state.fingerprint is not None:
            self._check_fingerprint(accept_changes=False)
            if checker := self._load_checker():
                if not self._verified:
                    self.prepare()
                    checker.verify()
                self._verified = True
                checker.raise_if_stopped()

    def _load_checker(self) -> Checker | None:
        if self._checker is None and self.session.job.subject.users_code:
            self._checker = Checker(self.runner, self._allowance)
        return self._checker

    def change(self, job: Job) -> None:
        """Carry on under another job, from the runs so far."""
        if job == self.session.job:
            return
        if job.subject.command:
            build_subject(job.subject).close()  # A senseless pattern must not be saved.
        if self.session.has_file:
            self.lock()
        if job.subject != self.session.job.subject:
            try:
                self.session.check_patterns(job.subject, self.accept_changes)
            except SubjectChanged:
                self.session.close()  # Nothing will run, so nothing else frees the lock.
                raise
            before = self.session.job.subject
            if any(getattr(job.subject, name) != getattr(before, name) for name in PATTERNS):
                self._reads_differently = True
            self._unload()
        self.session.change(job)

    def step(self) -> bool:
        """Consume one run. False if the plan wants no more."""
        # A finished session needs neither its subject nor its lock.
        if not self.ready and self.has_work:
            self.start()
        with self._pausing_on_error():
            has_run = self._run_in_doubt() or self._run_at(self.session.plan.ask())
            is_over = self._checker and not (self.session.plan.ask() or self._size_in_doubt())
        if is_over:
            self.conclude()
        return has_run or self.session.plan.ask() is not None

    def _size_in_doubt(self) -> int | None:
        return self._checker.size_in_doubt() if self._checker and self._started else None

    def _run_in_doubt(self) -> bool:
        return self._run_at(self._size_in_doubt())

    def _run_at(self, size: int | None) -> bool:
        if size is None:
            return False
        self._consume(self._fetch(size))
        if self._checker:
            self._checker.after_run()
        return True

    @property
    def has_work(self) -> bool:
        """Whether a run or a closing check is still to be done."""
        return self.session.plan.ask() is not None or needs_conclusion(self.session)

    def start(self) -> None:
        """Get ready for runs, which may take seconds. The first step does so if need be."""
        if self.ready:
            return
        session = self.session
        with self._pausing_on_error():
            known = session.state.fingerprint
            # A user's code is loaded before a new file is made, so that a typo leaves none.
            if session.has_file or not session.job.subject.users_code:
                self.claim()
            self.prepare()
            checker = self._load_checker()
            self.claim()
            if checker:
                self._begin_checks(checker, changed=known != session.state.fingerprint)
            session.checkpoint()  # After a full disk, no new run starts until the last is safe.
            self._started, self.accept_changes = True, False

    def _begin_checks(self, checker: Checker, changed: bool) -> None:
        """`changed` says that the fingerprint is new, or that its change was accepted."""
        try:
            if not (changed or self._verified or self._reads_differently):
                checker.verify()
        except SubjectChanged:
            if not self.accept_changes:
                raise
            self.session.record(["fingerprint", self.session.state.fingerprint])
            changed = True
        checker.raise_if_stopped()
        checker.begin(changed or self._reads_differently)
        self._reads_differently = False

    def conclude(self) -> None:
        """Raise NotIndependent if the runs so far can give no answer. The last step does this.

        It may add runs to the session.
        """
        if needs_conclusion(self.session):
            self.start()
            with self._pausing_on_error():
                while self._run_in_doubt():
                    pass
                if self._checker:
                    self._checker.conclude()

    def slow_run(self) -> SlowRun | None:
        """The run that is being waited for, if it is taking far longer than the others did."""
        if (fetching := self._fetching) is None or self.workers.waiting:
            return None
        size, since = fetching
        return judge_run(size, time.monotonic() - since, self.session.runs)

    @contextmanager
    def _pausing_on_error(self) -> Iterator[None]:
        try:
            yield
        except PopsizerError as error:
            self._error = None if isinstance(error, UsageError) else str(error)
            self._unload()  # The next try loads the subject afresh, and so sees a fix.
            raise

    def _fetch(self, size: int) -> Run:
        self._fetching = size, time.monotonic()
        try:
            return self.runner.fetch(size, self.session.state.consumed[size])
        except RunError as error:
            if hint := hint_for(error, size, self.session):
                raise RunError(f"{error}\n{hint}") from error.__cause__
            raise
        finally:
            self._fetching = None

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
        checker, self._checker = self._checker if self._started else None, None
        self._prepared = self._claimed = self._started = self._verified = False
        if runner:
            runner.close()
        if checker:
            checker.end()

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
        with suppress(SessionError) if error else nullcontext():
            self.close()
