"""What a session remembers of its checks, and the runs that they do.

Those runs are never logged, so they never count as evidence.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass

from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.workers.runner import Runner

LEAST_ALLOWED, SHARE_ALLOWED = 3, 0.02
LATEST_RUNS = 20_000  # the most that a check looks at


@dataclass
class CheckRecord:
    runs: int = 0  # that the checks took
    luck: float = 1.0  # the chance that the redone runs came out the same by luck
    repeatable: bool = True  # False once a seed has given two results for no fault
    since: int = 0  # the session's runs before this one came from another GA
    concluded: int = 0  # how many runs the session had at the last closing check
    seed_matters: bool = False
    forgets_success: bool = False  # an earlier success was shown not to carry over
    remedy: str | None = None  # the option that would let a stopped session go on
    environment: str = ""  # a digest of the variables, when the GA was last used
    used_at: float = 0.0

    @classmethod
    def of(cls, session: Session) -> CheckRecord:
        """A session that has none is taken as it stands."""
        saved, runs = session.state.properties.get("checks"), len(session.runs)
        with suppress(TypeError):
            return cls(**saved)  # type: ignore[arg-type]
        return cls(since=runs if session.state.mixed else 0, concluded=runs)


class CheckRuns:
    """Does the checks' runs, and keeps count of them."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.session, self.subject = runner.session, runner.subject
        self.record = CheckRecord.of(self.session)
        self._started: dict[tuple[int, int, bool], Future[Run]] = {}

    @property
    def left(self) -> int:
        allowed = max(LEAST_ALLOWED, int(SHARE_ALLOWED * len(self.session.runs)))
        return allowed - self.record.runs

    def saved_runs(self) -> list[Run]:
        """Those that this GA should have given, and that the machine's load did not decide."""
        runs = self.session.runs
        latest = runs[max(self.record.since, len(runs) - LATEST_RUNS) :]
        return [run for run in latest if not (run.imported or run.out_of_time)]

    def run(self, size: int, seed: int, afresh: bool = False) -> Run:
        self.record.runs += 1
        started = self._started.pop((size, seed, afresh), None)
        run = started.result() if started else self._runner.run_unlogged(size, seed, afresh)
        if not (afresh or run.success) and any(each.success for each in self.session.runs):
            self.record.forgets_success = True
        return run

    def redo(self, run: Run, afresh: bool = False) -> Run:
        assert run.seed is not None  # Only an imported run lacks one.
        return self.run(run.size, run.seed, afresh)

    @contextmanager
    def redoing_at_once(self, runs: Sequence[Run], afresh: bool) -> Iterator[None]:
        """Start these on idle workers, so that `redo` need not wait for each in turn."""
        slots = self._runner.pool.slots
        if slots == 1 or self.subject.runs_in_caller or self.subject.one_at_a_time:
            yield
            return
        with ThreadPoolExecutor(slots) as threads:
            for run in runs:
                request = run.size, run.seed or 0, afresh
                self._started[request] = threads.submit(self._runner.run_unlogged, *request)
            try:
                yield
            finally:
                self.record.runs += len(self._started)
                self._started.clear()

    def save(self) -> None:
        self.session.set_property("checks", asdict(self.record))
