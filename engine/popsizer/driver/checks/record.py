"""What a session remembers of its checks, and the runs that they ask for."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from popsizer.driver.checks.allowance import LEAST_ALLOWED, Allowance, allowed_for
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.workers.runner import Runner

LATEST_RUNS = 20_000  # the most that a check looks at


@dataclass
class CheckRecord:
    runs: int = 0  # taken from the session's allowance
    luck: float = 1.0  # the chance that the redone runs came out the same by luck
    repeatable: bool = True  # False once a seed has given two results for no fault
    since: int = 0  # the session's runs before this one came from another GA
    concluded: int = 0  # how many runs the session had at the last closing check
    seed_matters: bool = False  # the results were shown to vary with more than the clock
    forgets_success: bool = False  # an earlier success was shown not to carry over
    fresh_succeeds: bool = False  # a late success was also one in a fresh process
    doubt: str | None = None  # a sign of a clock or of state that there was no room to follow up
    remedy: str | None = None  # the option that would let a stopped session go on
    # These say how things stood when the GA was last used.
    environment: str = ""  # a digest of the variables
    used_at: float = 0.0
    python: str = ""

    @classmethod
    def of(cls, session: Session) -> CheckRecord:
        """A session that has none is taken as it stands."""
        saved, runs = session.state.properties.get("checks"), len(session.runs)
        with suppress(TypeError):
            return cls(**saved)  # type: ignore[arg-type]
        return cls(since=runs if session.state.mixed else 0, concluded=runs)


class CheckRuns:
    """A check run repeats a saved seed. It is never logged, and is paid from the allowance."""

    def __init__(self, runner: Runner, allowance: Allowance) -> None:
        self._runner, self._allowance = runner, allowance
        self.session, self.subject = runner.session, runner.subject
        self.record = CheckRecord.of(self.session)

    @property
    def allowed(self) -> int:
        return allowed_for(len(self.session.runs))

    @property
    def left(self) -> int:
        self._allowance.note(self.session)
        return max(0, min(self.allowed - self.record.runs, self._allowance.left))

    def renew(self) -> None:
        """Allow the least number of runs again, as the GA may no longer be the one checked."""
        self._allowance.note(self.session)
        self._allowance.spent -= max(0, LEAST_ALLOWED - self._allowance.left)
        self.record.runs = min(self.record.runs, self.allowed - LEAST_ALLOWED)

    def saved_runs(self, start: int = 0) -> list[Run]:
        """Those that this GA should have given, and that the machine's load did not decide."""
        runs = self.session.runs
        latest = runs[max(start, self.record.since, len(runs) - LATEST_RUNS) :]
        return [run for run in latest if not (run.imported or run.out_of_time)]

    def redo(self, run: Run, afresh: bool = False) -> Run:
        assert run.seed is not None  # Only an imported run lacks one.
        self.record.runs += 1
        self._allowance.spent += 1
        # The saved run's second and process must not be taken from this one.
        unknown = [
            each
            for each in (self.subject.second_of, self.subject.process_of)
            if run.seed not in each
        ]
        now = self._runner.run_unlogged(run.size, run.seed, afresh)
        for each in unknown:
            each.pop(run.seed, None)
        return now

    @property
    def can_add_run(self) -> bool:
        """Whether the session is a sizing whose limits leave room for one more run."""
        session, goal = self.session, self.session.job.goal
        budget_is_spent = goal.budget and session.plan.ask() is None
        return not (session.job.schedule or budget_is_spent) and len(session.runs) < goal.max_runs

    def add_run(self, size: int, afresh: bool = False) -> Run:
        """Do the sizing's next run at this size. It is no check run: it is logged as evidence."""
        index = self.session.state.consumed[size]
        if afresh:
            run = self._runner.run_unlogged(size, self.session.job.run_seed(size, index), afresh)
        else:
            run = self._runner.fetch(size, index)
        self.session.consume(run)
        return run

    def save(self) -> None:
        self._allowance.note(self.session)
        self.session.set_property("checks", asdict(self.record))
