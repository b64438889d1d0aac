"""How one session's runs get done."""

import time

from popsizer.errors import RunError
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.subjects.base import Subject
from popsizer.workers.pool import Pool

MOST_TIMES_KEPT = 10_000
CLOCK_LAG = 0.02  # seconds


def attempt(subject: Subject, size: int, seed: int, afresh: bool = False) -> Run:
    """Do one timed run. An error gets one more try with the same seed, and is never skipped."""
    try:
        return _timed(subject, size, seed, afresh)
    except RunError:
        pass
    return _timed(subject, size, seed, afresh)


def _timed(subject: Subject, size: int, seed: int, afresh: bool) -> Run:
    # C's `time` lags a little, so a run just after a tick has no certain second.
    second, started = int(time.time() - CLOCK_LAG), time.perf_counter()
    outcome = (subject.run_afresh if afresh else subject.run)(size, seed)
    seconds = time.perf_counter() - started
    if second == int(time.time()) and len(subject.second_of) < MOST_TIMES_KEPT:
        subject.second_of.setdefault(seed, second)
    return Run(size, seed, *outcome, seconds)


class Runner:
    """Does each run when it is asked for, in the driver's thread."""

    def __init__(self, subject: Subject, session: Session, pool: Pool) -> None:
        self.subject = subject
        self.session = session
        self.pool = pool  # other sessions may share it
        self.closed = False

    def prepare(self) -> None:
        self.subject.prepare()

    def fetch(self, size: int, index: int) -> Run:
        """Run `index` at `size`, which the plan wants now. Raises RunError or Interrupted."""
        if ahead := self.session.state.ahead.get((size, index)):
            return ahead
        return self.run_here(size, self.session.job.run_seed(size, index))

    def run_unlogged(self, size: int, seed: int, afresh: bool) -> Run:
        """Do a run for a check, where the session's runs are done."""
        return self.run_here(size, seed, afresh)

    def run_here(self, size: int, seed: int, afresh: bool = False) -> Run:
        self.pool.borrow_slot(give_up=lambda: self.closed)
        try:
            return attempt(self.subject, size, seed, afresh)
        finally:
            self.pool.return_slot()

    def rest(self) -> None:
        """Start no more runs until the next fetch."""

    def close(self) -> None:
        """From any thread: end the runs in flight. Once it returns, nothing more is logged."""
        with self.pool.changed:
            self.closed = True
            self.pool.changed.notify_all()
        self.subject.close()
