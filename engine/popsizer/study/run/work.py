"""The work on one cell: its sizing and its measurement, each a session run by the driver."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from popsizer.driver.checks.allowance import Allowance
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError, RunError, SubjectChanged, UsageError
from popsizer.job import Goal, Job
from popsizer.job.budget import Budget
from popsizer.session.records import job_fields
from popsizer.session.session import Session
from popsizer.session.summary import notes_on
from popsizer.study.analysis.state import CellState
from popsizer.study.run.measuring import advice_after_crash, first_at_each_size, with_missing_runs
from popsizer.study.run.saved import CellFiles, CellSessions, SavedSessions
from popsizer.study.run.sizing import SizingReader
from popsizer.study.run.steps import CellStep, Schedule
from popsizer.study.spec.cell import Cell
from popsizer.study.spec.expand import located
from popsizer.subjects import build_subject
from popsizer.workers.workers import Workers
from popsizer_sessions.errors import SessionError

PUBLISH_SECONDS = 0.5
CHANGED = "Its code or data changed while the study was running. Run the study again."


class Shared(NamedTuple):
    """What all the cells of a running study have in common."""

    workers: Workers
    saved: SavedSessions | None
    size_risk: float | None  # of a cell's interval in a verdict; None in a sweep
    most_measured: int | None  # at one size, however many a session holds
    on_stop: Callable[[], None]  # when `popsizer stop` asks
    allowance: Allowance  # of runs for the checks


class CellWork:
    """Building one checks the subject's options. Any later error ends only this cell."""

    def __init__(self, cell: Cell, keeps_sessions: bool) -> None:
        self.state = CellState(cell)
        self.driver: Driver | None = None
        self.deadline = float("inf")  # on the monotonic clock
        self._keeps_sessions = keeps_sessions
        self._sessions = CellSessions(None, keeps_sessions)
        self._verified = False
        self._interrupted = threading.Event()
        with located(str(cell)):
            try:
                with closing(build_subject(cell.job.subject)) as subject:
                    self._fingerprint = sorted(subject.fingerprint().items())
                    self.one_at_a_time = subject.one_at_a_time
            except PopsizerError as error:  # a missing file is a mistake in the study too
                raise UsageError(str(error)) from None

    @property
    def cell(self) -> Cell:
        return self.state.cell

    @property
    def files(self) -> CellFiles | None:
        return self._sessions.files

    @property
    def progress(self) -> tuple[object, ...]:
        return self.state.runs, self.state.sizing_ended, self.state.error

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def load(self, shared: Shared) -> None:
        """Take up the saved sessions that came from today's GA, if there are any."""
        self._shared, fresh = shared, self.state
        with self._catching():
            for files in shared.saved.of(self.cell) if shared.saved else ():
                self._sessions = CellSessions(files, self._keeps_sessions)
                try:
                    self._resume()
                    return
                except SubjectChanged:
                    self._close(quietly=True)
                    self.state = fresh
            new = shared.saved.new(self.cell, self._fingerprint) if shared.saved else None
            self._sessions = CellSessions(new, self._keeps_sessions)
            self._reader = SizingReader(self.cell.job.goal, shared.size_risk)

    def _resume(self) -> None:
        sizing, measuring = self._session(measures=False), self._session(measures=True)
        self._reader = SizingReader(self._goal_for(sizing), self._shared.size_risk)
        if measuring:
            self._read_measuring(measuring)
        if session := sizing or measuring:
            driver = self._open(session)
            self._change(driver, replace(session.job, subject=self.cell.job.subject))
            driver.verify()
            self._verified = True
            if sizing:
                self._steer(driver, CellStep())
                self._read_sizing(sizing)
            self.update(phase="paused")

    def _goal_for(self, session: Session | None) -> Goal:
        """A sizing keeps the warm start that it began with, whatever lengths were added since."""
        prior = session.state.history.stages[0].job.goal.prior if session else None
        return self._warmed(str(prior) if prior else None)

    def _warmed(self, prior: str | None) -> Goal:
        goal = self.cell.job.goal
        if prior and not goal.prior:
            goal = goal.changed(prior=prior)
            self.update(prior=goal.prior)
        return goal

    def _session(self, measures: bool) -> Session | None:
        if self.driver and bool(self.driver.session.job.schedule) == measures:
            return self.driver.session
        return self._sessions.find(measures)

    def _open(self, session: Session) -> Driver:
        if not (self.driver and self.driver.session is session):
            self._close()
            shared = self._shared
            self.driver = Driver(
                session, shared.workers, verified=self._verified, allowance=shared.allowance
            )
            self.driver.on_stop = shared.on_stop
        if self._interrupted.is_set():
            raise Interrupted
        return self.driver

    def take(self, step: CellStep) -> None:
        if not self.state.error:
            with self._catching():
                if step.schedule:
                    self._measure(step.schedule)
                elif step.until > self.state.own_runs and (step.pin or not self.state.sizing_ended):
                    self._size(step)

    def _size(self, step: CellStep) -> None:
        if not (session := self._session(measures=False)):
            self._reader.goal = self._warmed(step.prior)
            session = self._sessions.new(replace(self.cell.job, goal=self._reader.goal))
        driver = self._open(session)
        self.update(phase="sizing")
        try:
            # The method may find that its budget buys no more; the step's runs are made anyway.
            for steering in dict.fromkeys([step, CellStep()]):
                self._steer(driver, steering)
                self._run(driver, step.until, lambda: self._read_sizing(session, midway=True))
        finally:
            with suppress(SessionError):  # a full disk has been reported by then
                self._steer(driver, CellStep())
            self._read_sizing(session)

    def _steer(self, driver: Driver, step: CellStep) -> None:
        budget = Budget(step.budget, "runs") if step.budget else None
        goal = replace(self._reader.goal, pin=step.pin, budget=budget)
        self._change(driver, replace(self.cell.job, goal=goal))

    def _change(self, driver: Driver, job: Job) -> None:
        session = driver.session
        if not job.schedule and job_fields(job) != job_fields(session.job):
            if session.has_file:
                driver.lock()
            if self.state.sizing_ended or not self.state.sizing:
                self._reader.keep_answer(session)
        driver.change(job)

    def _run(self, driver: Driver, until: float, publish: Callable[[], None]) -> None:
        due = time.monotonic() + PUBLISH_SECONDS
        while len(driver.session.runs) < until and (now := time.monotonic()) < self.deadline:
            if not driver.step():
                break
            self._verified = True
            if now >= due:
                publish()
                due = time.monotonic() + PUBLISH_SECONDS

    def _read_sizing(self, session: Session, midway: bool = False) -> None:
        self.update(**self._reader.read(session, midway))

    def _measure(self, schedule: Schedule) -> None:
        held = Counter(run.size for run in self.state.measured)
        if all(held[size] >= runs for size, runs in schedule):
            return
        job = self.cell.job.measuring(schedule)
        session = self._session(measures=True) or self._sessions.new(job)
        driver = self._open(session)
        self.update(phase="measuring")
        try:
            driver.change(with_missing_runs(job, session))
            self._run(driver, float("inf"), lambda: self._read_measuring(session))
        except RunError as error:
            advice = advice_after_crash(session, self.state.sizing_runs)
            raise RunError(f"{advice}{error}") from error.__cause__
        finally:
            self._read_measuring(session)

    def _read_measuring(self, session: Session) -> None:
        most = self._shared.most_measured if self.cell.sized else None
        runs = first_at_each_size(session.runs, most)
        self.update(measured=runs)
        if not self.cell.sized and session.has_file:
            self.update(session=session.path)
        if not self.state.sizing:
            self.update(remarks=notes_on(session.state, sum(run.out_of_time for run in runs)))

    @contextmanager
    def _catching(self) -> Iterator[None]:
        try:
            yield
        except PopsizerError as error:
            if self._interrupted.is_set():
                raise Interrupted from None  # ending a run in flight can look like its crash
            self._close(quietly=True)
            self.update(error=CHANGED if isinstance(error, SubjectChanged) else str(error))
        finally:
            if self.state.phase in ("sizing", "measuring"):
                self.update(phase="paused")

    def release(self) -> None:
        """Give up its session and its processes, until its next step."""
        with self._catching():
            if self.driver and not self._interrupted.is_set():
                self._conclude(self.driver)
            self._close(quietly=self._interrupted.is_set())

    def _conclude(self, driver: Driver) -> None:
        """The closing checks may add runs to a sizing, and raise or settle a doubt."""
        session = driver.session
        before = len(session.runs), session.state.doubt
        try:
            driver.conclude()
        finally:
            if before != (len(session.runs), session.state.doubt) and not session.job.schedule:
                self._read_sizing(session)

    def _close(self, quietly: bool = False) -> None:
        driver, self.driver = self.driver, None
        if driver:
            with suppress(*([SessionError] if quietly else [])):
                driver.close()
            if driver.session.remarks and self.state.sizing and not driver.session.job.schedule:
                self.update(remarks=driver.session.result().notes)

    def interrupt(self) -> None:
        """From any thread."""
        self._interrupted.set()
        if driver := self.driver:
            driver.interrupt()
