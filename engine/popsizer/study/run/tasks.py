"""Doing one task for each of several cells, with as many at once as there are workers."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from popsizer.study.run.work import CellWork
from popsizer.workers.workers import Workers

MOST_AT_ONCE = 32  # each holds a thread and files; beyond this, workers run further ahead instead
WATCH_SECONDS = 0.2

type Task = Callable[[], None]


def needs_this_thread(work: CellWork, workers: Workers) -> bool:
    """With one worker, a Python object is called in the caller's thread, as it may need."""
    subject = work.cell.job.subject
    return callable(subject.function) and workers.count_for(subject) == 1


def do_in_threads(
    tasks: Mapping[CellWork, Task], workers: Workers, report: Task, interrupt: Task
) -> None:
    """`report` is called as they go on. After any error, `interrupt` must end those under way."""
    alone, together = deque[Task](), deque[Task]()
    for work, task in tasks.items():
        # Programs that write to a fixed file, for one, would read each other's results.
        runs_alone = work.one_at_a_time or workers.count_for(work.cell.job.subject) == 1
        (alone if runs_alone else together).append(task)
    running: dict[Future[None], bool] = {}  # whether each runs alone
    with ThreadPoolExecutor(MOST_AT_ONCE, "popsizer-cell") as threads:
        try:
            while alone or together or running:
                while len(running) < min(workers.count, MOST_AT_ONCE):
                    queue = alone if alone and not any(running.values()) else together
                    if not queue:
                        break
                    running[threads.submit(queue.popleft())] = queue is alone
                for future in wait(running, WATCH_SECONDS, FIRST_COMPLETED).done:
                    del running[future]
                    future.result()
                report()
        except BaseException:
            interrupt()
            raise
