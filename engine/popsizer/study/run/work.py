"""The work on one cell: sizing it, then measuring it, each as a session through the driver."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from popsizer.curves import Logistic
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError, RunError, SubjectChanged, UsageError
from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.session.summary import notes_on
from popsizer.stats.fits import fit_logistic
from popsizer.study.run.folder import Folder
from popsizer.study.spec.cell import Cell
from popsizer.study.spec.expand import located
from popsizer.subjects import build_subject
from popsizer.text import counted
from popsizer.workers.workers import Workers

PUBLISH_SECONDS = 0.2
EARLIER_PRIOR = (
    "It was sized with the warm start of an earlier form of the study. That is sound, but the "
    "same file and seed give other runs in a fresh folder."
)


@dataclass(frozen=True)
class CellState:
    """Where a cell stands. Any thread may read it."""

    cell: Cell
    phase: str = "waiting"  # then sizing, sized, measuring and done
    runs: int = 0  # in this phase so far
    planned: int | None = None  # runs in this phase, where known
    estimate: int | None = None
    session: Path | None = None  # the sizing's, once it has a file
    prior: Logistic | None = None  # from the warm start
    sizing: Result | None = None
    sizing_runs: Sequence[Run] = ()
    measured: Sequence[Run] = ()
    remarks: Sequence[str] = ()
    error: str | None = None

    @cached_property
    def fit(self) -> Logistic | None:
        """The curve through the runs of a sizing that has an answer."""
        return fit_logistic(self.sizing.bars) if self.sizing and self.sizing.size else None


def progress_words(states: Sequence[CellState]) -> str:
    done = sum(state.phase == "done" for state in states)
    busy = [s for s in states if s.phase in ("sizing", "measuring")]
    now = "".join(f"; {s.phase} {s.cell} ({counted(s.runs, 'run')})" for s in busy[:2])
    return f"{done} of {counted(len(states), 'cell')} done{now}"


SizesToMeasure = Callable[[CellState], Sequence[int]]  # asked again until it adds no more


class CellWork:
    """Building one checks the subject's options. Any later error ends only this cell."""

    def __init__(self, cell: Cell) -> None:
        self.state = CellState(cell)
        self.one_at_a_time = False
        self._fingerprint: dict[str, str] = {}
        self._paths: dict[str, Path] = {}
        self._driver: Driver | None = None
        self._interrupted = threading.Event()
        self.on_stop: Callable[[], None] = self.interrupt  # when `popsizer stop` asks
        with located(str(cell)):
            try:
                self._inspect_subject()
            except PopsizerError as error:  # a missing file is a mistake in the study too
                raise UsageError(str(error)) from None

    def _inspect_subject(self) -> None:
        subject = build_subject(self.cell.job.subject)
        try:
            self._fingerprint = subject.fingerprint()
            self.one_at_a_time = subject.one_at_a_time
        finally:
            subject.close()

    @property
    def cell(self) -> Cell:
        return self.state.cell

    def _update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def place(self, study_seed: int, folder: Folder | None) -> None:
        """Give it its seed and, with a folder, its files."""
        self._update(cell=self.cell.seeded(study_seed))
        if folder:
            for stage in ("sizing", "measuring"):
                self._paths[stage] = folder.session_path(self.cell, self._fingerprint, stage)

    def size(self, workers: Workers, warm_start: Callable[[], Logistic | None]) -> None:
        self._attempt(lambda: self._size(workers, warm_start))

    def measure(self, workers: Workers, choose: SizesToMeasure, runs: int) -> None:
        self._attempt(lambda: self._measure(workers, choose, runs))
        self._update(phase="done")

    def _attempt(self, task: Callable[[], None]) -> None:
        if self.state.error:
            return
        try:
            task()
        except PopsizerError as error:
            if self._interrupted.is_set():
                raise Interrupted from None  # ending a run in flight can look like its crash
            changed = "Its code or data changed while the study was running. Run the study again."
            cause = changed if isinstance(error, SubjectChanged) else str(error)
            self._update(phase="done", error=cause)

    def _saved(self, stage: str) -> Session | None:
        path = self._paths.get(stage)
        if path is None or not path.exists():
            return None
        if not path.stat().st_size:  # a power cut came before its first sync
            path.unlink()
            return None
        return Session.read(path)

    def _size(self, workers: Workers, warm_start: Callable[[], Logistic | None]) -> None:
        job, session = self.cell.job, self._saved("sizing")
        # A sizing keeps the prior that it began with, whatever lengths were added since.
        fresh = _with_prior(job, warm_start())
        job = _with_prior(job, session.state.history.stages[0].job.goal.prior) if session else fresh
        if not self.cell.job.goal.prior:
            self._update(prior=job.goal.prior)
        session = session or Session(job, self._paths.get("sizing"), listed=False)
        self._update(phase="sizing")
        saved = session.state.saved_result
        try:
            if not saved or saved.status == "unfinished" or session.job.goal != job.goal:
                self._drive(session, job, workers)
        finally:
            self._update(sizing_runs=session.runs, runs=len(session.runs))
            self._update(session=session.path if session.has_file else None)
        result = session.result()
        remarks = [*result.notes, *[EARLIER_PRIOR] * (job.goal != fresh.goal)]
        self._update(phase="sized", sizing=result, estimate=result.estimate, remarks=remarks)

    def _measure(self, workers: Workers, choose: SizesToMeasure, runs: int) -> None:
        session: Session | None = None
        done: tuple[int, ...] = ()
        while runs and (sizes := tuple(choose(self.state))) != done:
            job = self.cell.job.measuring((size, runs) for size in sizes)
            path = self._paths.get("measuring")
            session = self._saved("measuring") or session or Session(job, path, listed=False)
            try:
                self._fill(session, job, workers)
            except RunError as error:
                raise RunError(self._floor_advice(session) + str(error)) from error.__cause__
            finally:
                self._update(measured=_first_runs(session.runs, sizes, runs))
            done = sizes
        if session and not self.state.sizing:
            out_of_time = sum(run.out_of_time for run in self.state.measured)
            self._update(remarks=notes_on(session.state, out_of_time))

    def _floor_advice(self, session: Session) -> str:
        size, tried = session.plan.ask(), [run.size for run in self.state.sizing_runs]
        if size and size < min(tried, default=0):
            return f"If the GA can't run with a population of {size}, set min_size. "
        return ""

    def _fill(self, session: Session, job: Job, workers: Workers) -> None:
        """Do those of the job's runs that the session lacks."""
        held = session.state.consumed
        missing = [(size, runs - held[size]) for size, runs in job.schedule if held[size] < runs]
        if session.job.schedule != job.schedule:
            job = job.measuring([*(+held).items(), *missing])
        planned = len(session.runs) + sum(count for _, count in missing)
        self._update(phase="measuring", runs=len(session.runs), planned=planned)
        if missing:
            self._drive(session, job, workers)

    def _drive(self, session: Session, job: Job, workers: Workers) -> None:
        self._driver = driver = Driver(session, workers)
        driver.on_stop = self.on_stop
        try:
            with driver:
                if self._interrupted.is_set():
                    raise Interrupted
                driver.change(job)
                driver.start()
                if session.state.fingerprint != self._fingerprint:
                    raise SubjectChanged
                self._step_to_end(driver)
        finally:
            self._driver = None

    def _step_to_end(self, driver: Driver) -> None:
        session, due = driver.session, 0.0
        if not session.job.schedule:
            self._update(session=session.path)
        while driver.step():
            if (now := time.monotonic()) >= due:
                due = now + PUBLISH_SECONDS
                self._update(runs=len(session.runs))
                if not session.job.schedule:
                    self._update(estimate=session.replay.sizer.estimate())

    def interrupt(self) -> None:
        """From any thread."""
        self._interrupted.set()
        if driver := self._driver:
            driver.interrupt()


def _with_prior(job: Job, prior: Logistic | None) -> Job:
    if job.goal.prior or not prior:
        return job
    return replace(job, goal=job.goal.changed(prior=str(prior)))


def _first_runs(runs: Sequence[Run], sizes: Sequence[int], most: int) -> list[Run]:
    """A session may hold more than is asked for now. The rest must not change the result."""
    by_size: dict[int, list[Run]] = {size: [] for size in sizes}
    for run in runs:
        by_size.get(run.size, []).append(run)
    return [run for here in by_size.values() for run in here[:most]]
