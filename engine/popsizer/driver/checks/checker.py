"""When each check is made. The driver calls these as a session begins, goes on and ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from popsizer.driver.checks import ignored_seed
from popsizer.driver.checks.changes import check_unchanged
from popsizer.driver.checks.inputs import Inputs, environment_digest
from popsizer.driver.checks.kept_state import check_first_failure, check_state
from popsizer.driver.checks.patterns import check_patterns
from popsizer.driver.checks.record import CheckRecord, CheckRuns
from popsizer.driver.checks.redo import SavedRuns
from popsizer.errors import NotIndependent, RunError
from popsizer.outcome import Run
from popsizer.seeds import derive_seed
from popsizer.session.session import Session
from popsizer.workers.runner import Runner

NOT_INDEPENDENT = "not_independent"  # the property that holds why the session was stopped
FEWEST_RUNS = 20  # Fewer show nothing, and prove little.
FEWEST_RUNS_UNDER_WAY = 60  # By then, an honest GA has nearly always varied at some size.


def needs_conclusion(session: Session) -> bool:
    return bool(session.job.subject.users_code) and (
        NOT_INDEPENDENT in session.state.properties
        or CheckRecord.of(session).concluded < len(session.runs)
    )


class Checker:
    """Checks a user's GA, from when it is loaded until it is unloaded."""

    def __init__(self, runner: Runner) -> None:
        self._session, self._subject = runner.session, runner.subject
        self._checks = CheckRuns(runner)
        self._inputs = Inputs(runner.session, runner.subject)
        self._next_look = len(self._session.runs) + 1

    def verify(self) -> None:
        """Raises SubjectChanged unless this GA gave the saved runs. Writes nothing."""
        if runs := self._checks.saved_runs():
            check_unchanged(self._checks, self._inputs, SavedRuns(runs))
        elif self._session.state.ahead and self._inputs.changed():
            self._session.state.ahead.clear()

    def raise_if_stopped(self) -> None:
        message = self._session.state.properties.get(NOT_INDEPENDENT)
        remedy = self._checks.record.remedy
        if message and not (remedy and self._session.job.subject.deterministic):
            raise NotIndependent(str(message), remedy)

    def begin(self, changed: bool) -> None:
        """Note what the GA reads, before any new run. If it `changed`, no check uses older runs."""
        session, checks = self._session, self._checks
        if changed:
            checks.record = CheckRecord(runs=checks.record.runs, since=len(session.runs))
        checks.record.environment = environment_digest()
        checks.save()
        self._inputs.save(from_scratch=changed)
        session.set_property(NOT_INDEPENDENT, None)

    def after_run(self) -> None:
        """Looks at the runs each time that their number has grown by half."""
        if (count := len(self._session.runs)) >= self._next_look:
            self._next_look = max(8, count * 3 // 2)
            self._inputs.forget_written()
            with self._saving_findings():
                runs = self._checks.saved_runs()
                self._check_independence(runs, FEWEST_RUNS_UNDER_WAY)
                # This one can't wait: a study may go on in a new process, which hides the state.
                if count <= FEWEST_RUNS_UNDER_WAY:
                    with suppress(RunError):
                        check_first_failure(self._checks, runs)

    def end(self) -> None:
        """Note what the runs since `begin` have written."""
        self._inputs.forget_written()
        self._checks.record.used_at = time.time()
        self._checks.save()

    def conclude(self) -> None:
        """Make the checks that must pass before the runs so far may give an answer."""
        runs = self._checks.saved_runs()
        with self._saving_findings():
            self._check_independence(runs, FEWEST_RUNS)
            if len(runs) >= FEWEST_RUNS:
                with suppress(RunError):  # A copy of an object may lack the script's set-up.
                    check_state(self._checks, SavedRuns(runs))
            self._checks.record.concluded = len(self._session.runs)

    def _check_independence(self, runs: list[Run], fewest: int) -> None:
        job, record, second_of = self._session.job, self._checks.record, self._subject.second_of
        needs_seed = not (job.subject.deterministic or job.subject.ga)
        check_patterns(runs, self._subject.process_of, needs_seed)
        if not needs_seed or record.seed_matters or job.schedule or len(runs) < fewest:
            return

        def run_at(size: int) -> Run:
            return self._checks.run(size, derive_seed(job.seed, "check", record.runs))

        if ignored_seed.looks_fixed(runs, second_of):
            with suppress(RunError):  # The GA may not accept a size that the session never used.
                record.seed_matters = ignored_seed.probe(
                    runs, job.goal.size_step, run_at, second_of
                )

    @contextmanager
    def _saving_findings(self) -> Iterator[None]:
        """Save a finding, so that neither `show` nor a resume takes the runs for an answer."""
        try:
            yield
        except NotIndependent as error:
            self._checks.record.remedy = error.option
            self._session.set_property(NOT_INDEPENDENT, str(error))
            raise
        finally:
            self._checks.save()
