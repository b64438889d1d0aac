"""One simulated job, sized many times in worker processes.

Repeat i has a seed fixed by (job seed, i), and only an unbroken run of repeats from the first is
tallied. So the figures depend on neither the number of processes nor which sizings end first.
"""

from concurrent import futures
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Self, Unpack

from popsizer.classroom.tally import Sizing, Tally
from popsizer.classroom.truth import true_size
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError, UsageError
from popsizer.job import Job
from popsizer.job.keywords import FilePath, GoalOptions, with_keywords
from popsizer.job.options import parse_value, whole
from popsizer.limits import available_cores
from popsizer.processes.fork_server import ForkServer, WorkerProcess
from popsizer.processes.groups import NoOutcome, ProcessGroups
from popsizer.processes.output import Tail
from popsizer.seeds import derive_seed
from popsizer.session.session import Session
from popsizer.subjects.curve import CurveSubject
from popsizer.workers.workers import Workers, parse_count

USUAL_REPEATS = 500
MOST_REPEATS = 100_000
# The sums are tiny, and a linear algebra library's own threads would fight the other processes.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def parse_repeats(repeats: object) -> int:
    return int(parse_value("repeats", whole(1, MOST_REPEATS), repeats))


def size_once(job: Job, index: int) -> Sizing:
    """Repeat number `index`, from 0."""
    session = Session(replace(job, seed=derive_seed(job.seed, "repeat", index)))
    with Workers(1) as workers, Driver(session, workers) as driver:
        driver.run()
    verdict = session.replay.sizer.verdict()
    assert verdict, "a driver runs until there is one"
    reached = str(verdict.tolerance) if verdict.tolerance else None
    return Sizing(session.job.seed, verdict.status, verdict.size, len(session.runs), reached)


class Repeater:
    """Starts at once and works in the background. Any thread may read or close it."""

    def __init__(
        self, job: Job, repeats: int | str = USUAL_REPEATS, workers: int | str | None = None
    ) -> None:
        if job.subject.curve is None:
            raise UsageError("Only a simulated job can be repeated: give `curve`.", "curve")
        self.job = job
        self.repeats = parse_repeats(repeats)
        self.true_size = true_size(job.goal, CurveSubject(job.subject).rate)
        asked = parse_value("workers", parse_count, "auto" if workers is None else workers)
        count = min(asked or available_cores(), 2 * available_cores(), self.repeats)
        self._waiting = iter(range(self.repeats))
        self._sizings: list[Sizing | None] = [None] * self.repeats
        self._processes = ProcessGroups()
        self._server = ForkServer(self._processes, preload=[__name__], env=ONE_THREAD)
        self._threads = futures.ThreadPoolExecutor(count, "popsizer-repeat")
        self._tasks = [self._threads.submit(self._keep_one_process_busy) for _ in range(count)]

    def _keep_one_process_busy(self) -> None:
        try:
            worker = WorkerProcess(self._server)
            try:
                for index in self._waiting:
                    request = partial(size_once, self.job, index)
                    self._sizings[index] = worker.ask(request, Tail(), None)
            finally:
                worker.end()
        except NoOutcome as error:
            raise PopsizerError(f"A repeat gave no result: {error}") from None
        except Interrupted:
            pass

    def tally(self) -> Tally:
        """The repeats so far."""
        unbroken = takewhile(bool, self._sizings)
        return Tally(self.job, self.true_size, tuple(filter(None, unbroken)))

    def wait(self, timeout: float | None = None) -> bool:
        """True once no more will come. Raises PopsizerError if a process died."""
        ended, running = futures.wait(self._tasks, timeout, futures.FIRST_EXCEPTION)
        for task in ended:
            task.result()
        return not running

    def close(self) -> None:
        self._processes.close()
        self._threads.shutdown()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@with_keywords
def repeat(
    curve: FilePath,
    *,
    repeats: int = USUAL_REPEATS,
    seed: int | None = None,
    workers: int | str | None = None,
    **options: Unpack[GoalOptions],
) -> Tally:
    """Size a simulated GA many times, to see what a sizing costs and how often it is wrong.

    Example:
        >>> tally = popsizer.repeat("logistic:3.8,23.67", tolerance=10, repeats=2, seed=1)
        >>> tally.true_size, len(tally.sizings)
        (33, 2)

    Args:
        curve: The true success rate by size: "logistic:A,X0", or a CSV file of size and rate.
        repeats: How many sizings to do.
        seed: Fixes every sizing. By default it is a fresh one.
        workers: How many processes to use. By default there is one for each core.
        **options: The goal, as for `size`.
    """
    job = Job.from_options({"curve": curve, "seed": seed, **options})
    with Repeater(job, repeats, workers) as repeater:
        repeater.wait()
        return repeater.tally()
