"""The work on one cell: its sizing and its measurement, each a session run by the driver."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError, RunError, SubjectChanged, UsageError
from popsizer.job import Goal, Job
from popsizer.job.budget import Budget
from popsizer.session.records import job_fields
from popsizer.session.session import Session
from popsizer.session.summary import notes_on
from popsizer.study.analysis.state import CellState
from popsizer.study.run.saved import CellFiles, SavedSessions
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


class CellWork:
    """Building one checks the subject's options. Any later error ends only this cell."""

    def __init__(self, cell: Cell) -> None:
        self.state = CellState(cell)
        self.files: CellFiles | None = None
        self.driver: Driver | None = None
        self.deadline = float("inf")  # on the monotonic clock
        self._unsaved: dict[bool, Session] = {}  # with no folder; by whether it measures
        self._verified = False
        self._interrupted = threading.Event()
        with located(str(cell)):
            try:
                subject = build_subject(cell.job.subject)
                try:
                    self._fingerprint = sorted(subject.fingerprint().items())
                    self.one_at_a_time = subject.one_at_a_time
                finally:
                    subject.close()
            except PopsizerError as error:  # a missing file is a mistake in the study too
                raise UsageError(str(error)) from None

    @property
    def cell(self) -> Cell:
        return self.state.cell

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
                self.files = files
                try:
                    self._resume()
                    return
                except SubjectChanged:
                    self._close(quietly=True)
                    self.state = fresh
            self.files = shared.saved.new(self.cell, self._fingerprint) if shared.saved else None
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

    def _path(self, measures: bool) -> Path | None:
        return self.files and (self.files.measuring if measures else self.files.sizing)

    def _session(self, measures: bool) -> Session | None:
        if self.driver and bool(self.driver.session.job.schedule) == measures:
            return self.driver.session
        if (path := self._path(measures)) is None:
            return self._unsaved.get(measures)
        if path.exists() and not path.stat().st_size:  # a power cut came before its first sync
            path.unlink()
        return Session.read(path) if path.exists() else None

    def _open(self, session: Session) -> Driver:
        if not (self.driver and self.driver.session is session):
            self._close()
            self.driver = Driver(session, self._shared.workers, verified=self._verified)
            self.driver.on_stop = self._shared.on_stop
            if not self.files:
                self._unsaved[bool(session.job.schedule)] = session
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
            job = replace(self.cell.job, goal=self._reader.goal)
            session = Session(job, self._path(measures=False), listed=False)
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
        session = self._session(measures=True) or Session(job, self._path(True), listed=False)
        driver = self._open(session)
        self.update(phase="measuring")
        try:
            driver.change(_with_missing_runs(job, session))
            self._run(driver, float("inf"), lambda: self._read_measuring(session))
        except RunError as error:
            raise RunError(self._floor_advice(session) + str(error)) from error.__cause__
        finally:
            self._read_measuring(session)

    def _floor_advice(self, session: Session) -> str:
        size, tried = session.plan.ask(), [run.size for run in self.state.sizing_runs]
        if size and size < min(tried, default=0):
            return f"If the GA can't run with a population of {size}, set min_size. "
        return ""

    def _read_measuring(self, session: Session) -> None:
        most = self._shared.most_measured if self.cell.sized else None
        seen, runs = Counter[int](), []
        for run in session.runs:
            seen[run.size] += 1
            if most is None or seen[run.size] <= most:
                runs.append(run)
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
                self.driver.conclude()
            self._close(quietly=self._interrupted.is_set())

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


def _with_missing_runs(job: Job, session: Session) -> Job:
    """A schedule is taken in order, so the runs that the session holds come first in it."""
    held = +session.state.consumed
    missing = [(size, runs - held[size]) for size, runs in job.schedule if held[size] < runs]
    if missing and missing[0][0] in held:
        missing[0] = missing[0][0], missing[0][1] + held.pop(missing[0][0])
    return job.measuring([*held.items(), *missing])
