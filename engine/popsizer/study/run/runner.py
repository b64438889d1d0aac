"""Running a study's cells, as many at once as there are workers.

A cell's runs depend on its own seed and, with the warm start, on the finished sizings of the
shorter lengths, for which it waits. So neither the order nor the number of workers changes them.
"""

import threading
from collections import defaultdict, deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple, Self

from popsizer.curves import Logistic
from popsizer.errors import Interrupted
from popsizer.job import parse_seed
from popsizer.stats.fits import extrapolate
from popsizer.study.run.folder import Folder
from popsizer.study.run.work import CellState, CellWork, SizesToMeasure, progress_words
from popsizer.study.spec.cell import Cell, Study
from popsizer.study.spec.expand import GOAL_KEYS
from popsizer.workers.workers import Workers

MOST_AT_ONCE = 32  # each holds a thread and files; beyond this, workers run further ahead instead
WATCH_SECONDS = 0.2

Watcher = Callable[[list[CellState]], object]  # may raise, to end the study


class Task(NamedTuple):
    work: CellWork
    sizing: bool  # else measuring


class StudyRunner:
    """Building one checks every cell and takes the folder; `run` does the runs."""

    def __init__(self, study: Study, workers: Workers, out: str | Path | None = None) -> None:
        self.study = study
        self.workers = workers
        self._works = [CellWork(cell) for cell in study.cells]
        self._interrupted = threading.Event()
        self.folder = None if out is None else Folder(out, study.seed, self.interrupt)
        self.seed = self.folder.seed if self.folder else parse_seed(study.seed)
        self._series: dict[tuple[str, str], list[CellWork]] = defaultdict(list)
        for work in sorted(self._works, key=lambda work: work.cell.case.length or 0):
            work.place(self.seed, self.folder)
            work.on_stop = self.interrupt
            if self._starts_warm(work.cell):
                self._series[work.cell.ga, work.cell.case.problem].append(work)

    @property
    def states(self) -> list[CellState]:
        return [work.state for work in self._works]

    def _starts_warm(self, cell: Cell) -> bool:
        goal = cell.job.goal
        takes_prior = GOAL_KEYS["prior"].applies_to(goal.method) and not goal.prior
        has_length = bool(cell.case.length) and not cell.case.instance
        return self.study.warm_start and takes_prior and has_length

    def _neighbours(self, work: CellWork) -> tuple[list[CellWork], list[CellWork]]:
        """The shorter and the longer cells that share a warm start with this one."""
        if not self._starts_warm(work.cell):
            return [], []
        series = self._series[work.cell.ga, work.cell.case.problem]
        place = series.index(work)
        return series[:place], series[place + 1 :]

    def _prior(self, work: CellWork) -> Logistic | None:
        shorter = [other.state for other in self._neighbours(work)[0]]
        fits = {state.cell.case.length or 0: state.fit for state in shorter if state.fit}
        goal = work.cell.job.goal
        prior = extrapolate(fits, work.cell.case.length or 0, goal.target)
        return prior if prior and max(prior) < goal.max_size else None

    def run(
        self,
        sizes_to_measure: SizesToMeasure,
        watch: Watcher | None = None,
        size_first: bool = True,
    ) -> None:
        """Bring every cell to its end, or raise Interrupted. The sessions are saved either way."""

        def do(task: Task) -> list[Task]:
            work = task.work
            if not task.sizing:
                work.measure(self.workers, sizes_to_measure, self.study.runs)
                return []
            work.size(self.workers, lambda: self._prior(work))
            return [Task(work, False), *(Task(w, True) for w in self._neighbours(work)[1][:1])]

        ready = deque(
            Task(work, size_first)
            for work in self._works
            if not (size_first and self._neighbours(work)[0])
        )
        if self._needs_this_thread():
            while ready:
                ready.extendleft(reversed(do(ready.popleft())))
        else:
            self._run_in_threads(ready, do, watch)

    def _needs_this_thread(self) -> bool:
        """With one worker, a Python object is called in the caller's thread, as it may need."""
        subjects = [work.cell.job.subject for work in self._works]
        return any(callable(s.function) and self.workers.count_for(s) == 1 for s in subjects)

    def _run_in_threads(
        self,
        ready: deque[Task],
        do: Callable[[Task], list[Task]],
        watch: Watcher | None,
    ) -> None:
        running: dict[Future[list[Task]], Task] = {}
        with ThreadPoolExecutor(MOST_AT_ONCE, "popsizer-cell") as threads:
            try:
                while ready or running:
                    if self._interrupted.is_set():
                        raise Interrupted
                    while task := self._next_task(ready, list(running.values())):
                        running[threads.submit(do, task)] = task
                    for future in wait(running, WATCH_SECONDS, FIRST_COMPLETED).done:
                        del running[future]
                        ready.extendleft(reversed(future.result()))
                    if self.folder:
                        self.folder.post_progress(lambda: progress_words(self.states))
                    if watch:
                        watch(self.states)
            except BaseException:
                self.interrupt()
                raise

    def _next_task(self, ready: deque[Task], running: list[Task]) -> Task | None:
        if len(running) >= min(self.workers.count, MOST_AT_ONCE):
            return None
        taken = any(map(self._runs_alone, running))
        task = next((task for task in ready if not (taken and self._runs_alone(task))), None)
        if task:
            ready.remove(task)
        return task

    def _runs_alone(self, task: Task) -> bool:
        """Programs that write to a fixed file, for one, would read each other's results."""
        return task.work.one_at_a_time or self.workers.count_for(task.work.cell.job.subject) == 1

    def interrupt(self) -> None:
        """From any thread: end the runs in flight, so that `run` raises Interrupted."""
        self._interrupted.set()
        for work in self._works:
            work.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.folder:
            self.folder.close()
