"""Running a study's rounds, and saying how far it is."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from popsizer.driver.checks.allowance import Allowance
from popsizer.errors import Interrupted, UsageError
from popsizer.job import parse_seed
from popsizer.job.goal import FINEST_TOLERANCE
from popsizer.job.methods import METHODS
from popsizer.study.analysis.contest import pairs_by_case, risks_of
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.state import CellState
from popsizer.study.run.folder import Folder
from popsizer.study.run.plans import ComparisonPlan, SweepPlan, measurement_runs
from popsizer.study.run.saved import SavedSessions
from popsizer.study.run.steps import CellStep, Journal, StudyPlan
from popsizer.study.run.tasks import WATCH_SECONDS, Task, do_in_threads, needs_this_thread
from popsizer.study.run.work import CellWork, Shared
from popsizer.study.spec.cell import Cell, Study
from popsizer.text import counted
from popsizer.workers.workers import Workers

MOST_KEPT_OPEN = 16  # between rounds, as each may hold processes
MOST_KEPT_IN_MEMORY = 500  # cells whose closed sessions are not read afresh for each round
MOST_PAIRS = 100_000
FEW_RUNS = 200  # over which start-up time is spread, so that it does not swell the time left

Watcher = Callable[[list[CellState]], object]  # may raise, to end the study


class StudyRunner:
    """Building one checks every cell and takes the folder; `compare` or `sweep` does the runs."""

    def __init__(self, study: Study, workers: Workers, out: str | Path | None = None) -> None:
        self.study = study
        self.workers = workers
        self.runs = measurement_runs(study)
        self._works = [
            CellWork(cell, keeps_sessions=place < MOST_KEPT_IN_MEMORY)
            for place, cell in enumerate(study.cells)
        ]
        self._once_done: set[CellWork] = set()
        self._interrupted = threading.Event()
        self._plan: StudyPlan | None = None
        self._watch: Watcher | None = None
        self._first_totals: tuple[float, float] | None = None
        self._watch_due = self._started = 0.0
        self._kept_open = set(self._works[:MOST_KEPT_OPEN])
        self.folder = None if out is None else Folder(out, study.seed, self.interrupt)
        self.seed = self.folder.seed if self.folder else parse_seed(study.seed)
        for work in self._works:
            work.update(cell=work.cell.seeded(self.seed))
        self._findings = Findings(study, self.states)

    @property
    def states(self) -> list[CellState]:
        return [work.state for work in self._works]

    @property
    def findings(self) -> Findings:
        """What is proven so far. Any thread may read it."""
        states, findings = self.states, self._findings
        if any(cell.state is not state for cell, state in zip(findings.cells, states, strict=True)):
            self._findings = findings = Findings(self.study, states, findings)
        return findings

    def delay(self) -> str | None:
        """What holds the study up: a queue, or a run that is far slower than its cell's others."""
        if waiting := self.workers.waiting:
            return str(waiting)
        for work in self._works:
            if (driver := work.driver) and (slow := driver.slow_run()):
                return f"{slow} ({work.cell})"
        return None

    def progress_words(self) -> str:
        """A cell that is reopened still counts as done, so that the count never falls."""
        states, done = self.states, self._once_done.copy()
        words = f"{len(done)} of {counted(len(states), 'cell')} done"
        if reopened := sum(work.state.phase != "done" for work in done):
            words += f" ({reopened} reopened to settle a verdict)"
        words += f", {counted(sum(state.runs for state in states), 'run')}"
        if busy := [state for state in states if state.phase in ("sizing", "measuring")]:
            words += f"; {busy[0].phase} {busy[0].cell}"
        # The delay comes first, as a narrow terminal cuts the line's end.
        return "; ".join(filter(None, [self.delay(), words]))

    def work_left(self) -> tuple[int, float] | None:
        """Roughly the runs and the seconds still to come, where the plan can tell."""
        left = self._plan.work_left(self.findings, self._seconds()) if self._plan else None
        if left is None or self._first_totals is None:
            return left
        runs, overhead = (
            now - then for now, then in zip(self._totals(), self._first_totals, strict=True)
        )
        return left[0], left[1] + left[0] * max(overhead, 0) / max(runs, FEW_RUNS)

    def _totals(self) -> tuple[float, float]:
        """The runs so far, and the seconds that went on anything but runs."""
        states = self.states
        in_runs = sum(
            state.spent("seconds") / self.workers.count_for(state.cell.job.subject)
            for state in states
        )
        return sum(state.runs for state in states), self._seconds() - in_runs

    def compare(self, watch: Watcher | None = None) -> Findings:
        """Go on to the study's goal, or raise Interrupted. The runs are saved either way."""
        study = self.study
        if (pairs := sum(pairs_by_case(study).values())) > MOST_PAIRS:
            raise UsageError(
                f"This study has {pairs:,} pairs of GAs to compare, and the limit is "
                f"{MOST_PAIRS:,}. Give a `baseline`, to compare each GA with that one only."
            )
        if study.budget and study.until == "tolerance":
            for work in self._works:
                work.update(cell=_spending_all(work.cell))
        most = None if study.runs is None and not self.runs else self.runs
        self._run(ComparisonPlan(study, self.workers), risks_of(study).size, most, watch)
        return self.findings

    def sweep(
        self,
        sizes_of: Callable[[CellState], Sequence[int]],
        runs: int,
        size_first: bool,
        watch: Watcher | None = None,
    ) -> list[CellState]:
        """Measure each cell at the sizes chosen for it. Its state holds no other measurements."""
        self._run(SweepPlan(sizes_of, runs, size_first), None, runs, watch)
        for work in self._works:
            sizes = set(sizes_of(work.state))
            work.update(measured=[run for run in work.state.measured if run.size in sizes])
        return self.states

    def _run(
        self, plan: StudyPlan, risk: float | None, most_measured: int | None, watch: Watcher | None
    ) -> None:
        sessions = self.folder.sessions if self.folder else None
        saved = SavedSessions(sessions) if sessions else None
        shared = Shared(self.workers, saved, risk, most_measured, self.interrupt, Allowance())
        goals = [work.cell.job.goal for work in self._works]
        settings = type(plan).__name__, replace(self.study, cells=(), seed=None), goals
        journal = Journal(sessions and sessions / "rounds", settings)
        self._started = time.monotonic() - journal.seconds
        self._plan, self._watch = plan, watch
        if (budget := self.study.budget) and budget.unit == "seconds":
            for work in self._works:
                work.deadline = self._started + budget.amount
        try:
            self._do({work: partial(self._load, work, shared, journal) for work in self._works})
            moved, self._first_totals = True, self._totals()
            while steps := self._next_steps(plan, moved):
                journal.add({w.files.name: s for w, s in steps.items() if w.files}, self._seconds())
                before = [work.progress for work in steps]
                self._do({work: partial(self._take, work, step) for work, step in steps.items()})
                moved = before != [work.progress for work in steps]
        except BaseException:
            self.interrupt()
            for work in self._works:
                with suppress(Interrupted):
                    work.release()
            raise
        finally:
            if budget and budget.unit == "seconds":
                journal.add({}, self._seconds())

    def _seconds(self) -> float:
        """That the study has taken, in this folder."""
        return time.monotonic() - self._started

    def _load(self, work: CellWork, shared: Shared, journal: Journal) -> None:
        work.load(shared)
        self._take(work, *(journal.steps.get(work.files.name, ()) if work.files else ()))

    def _take(self, work: CellWork, *steps: CellStep) -> None:
        for step in steps:
            work.take(step)
        if work.one_at_a_time or work not in self._kept_open:
            work.release()

    def _next_steps(self, plan: StudyPlan, moved: bool) -> dict[CellWork, CellStep]:
        """After a round that changed nothing, as at a deadline, the plan would only repeat it."""
        findings = self.findings
        planned = plan.next_round(findings, self._seconds()) if moved else {}
        works = dict(zip(findings.cells, self._works, strict=True))
        steps = {work: step for cell, work in works.items() if (step := planned.get(cell))}
        already_open = sorted(steps, key=lambda work: work.driver is None)
        self._kept_open = set(already_open[:MOST_KEPT_OPEN])
        for cell, work in works.items():
            if work not in steps:
                work.release()
            if cell not in planned and work.state.phase != "done":
                work.update(phase="done")
                self._once_done.add(work)
        return steps

    def _do(self, tasks: Mapping[CellWork, Task]) -> None:
        if not any(needs_this_thread(work, self.workers) for work in self._works):
            do_in_threads(tasks, self.workers, self._report, self.interrupt)
            return
        for task in tasks.values():
            task()
            self._report()

    def _report(self) -> None:
        if self._interrupted.is_set():
            raise Interrupted
        if (now := time.monotonic()) >= self._watch_due:
            self._watch_due = now + WATCH_SECONDS / 2
            if self.folder:
                self.folder.post_progress(self.progress_words)
            if self._watch:
                self._watch(self.states)

    def interrupt(self) -> None:
        """From any thread: end the runs in flight, so that the study raises Interrupted."""
        self._interrupted.set()
        for work in self._works:
            work.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.folder:
            self.folder.close()


def _spending_all(cell: Cell) -> Cell:
    """With a budget and no tolerance, a cell is narrowed for as long as the budget lasts."""
    goal = cell.job.goal
    if cell.tolerance_given or not METHODS[goal.method].proves:
        return cell
    return replace(cell, job=replace(cell.job, goal=replace(goal, tolerance=FINEST_TOLERANCE)))
