"""When each check is made. The driver calls these as a session begins, goes on and ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from popsizer.driver.checks.allowance import Allowance
from popsizer.driver.checks.changes import check_unchanged
from popsizer.driver.checks.clock import check_clock
from popsizer.driver.checks.ignored_seed import SeedTest, describe_doubt
from popsizer.driver.checks.inputs import PYTHON, Inputs, environment_digest
from popsizer.driver.checks.kept_state import check_hall_of_fame, check_state
from popsizer.driver.checks.patterns import check_patterns
from popsizer.driver.checks.record import CheckRecord, CheckRuns
from popsizer.driver.checks.redo import SavedRuns
from popsizer.errors import NotIndependent, RunError
from popsizer.session.session import Session
from popsizer.workers.runner import Runner

NOT_INDEPENDENT = "not_independent"  # the property that holds why the session was stopped
DOUBT = "doubt"  # the property that holds why the runs may not be independent
FEWEST_RUNS = 20  # Fewer show nothing, and prove little.
EARLY_RUNS = 60  # By then, an honest GA has nearly always varied at some size.


def needs_conclusion(session: Session) -> bool:
    subject, state = session.job.subject, session.state
    return bool(subject.users_code) and (
        bool(state.dependence or (state.doubt and subject.deterministic))
        or CheckRecord.of(session).concluded < len(session.runs)
    )


class Checker:
    """Checks a user's GA, from when it is loaded until it is unloaded."""

    def __init__(self, runner: Runner, allowance: Allowance) -> None:
        self._session, self._subject = runner.session, runner.subject
        self._checks = CheckRuns(runner, allowance)
        self._inputs = Inputs(runner.session, runner.subject, self._checks.record.python)
        self._next_look = len(self._session.runs) + 1
        self._seed_test, self._tested_runs = SeedTest(), 0
        spec = self._session.job.subject
        self._needs_seed = not (spec.deterministic or spec.ga)

    def verify(self) -> None:
        """Raises SubjectChanged unless this GA gave the saved runs. Writes nothing."""
        if runs := self._checks.saved_runs():
            check_unchanged(self._checks, self._inputs, SavedRuns(self._session, runs))
        elif self._session.state.ahead and self._inputs.changed():
            self._session.state.ahead.clear()

    def raise_if_stopped(self) -> None:
        message = self._session.state.dependence
        remedy = self._checks.record.remedy
        if message and not (remedy and self._session.job.subject.deterministic):
            raise NotIndependent(message, remedy)

    def begin(self, changed: bool) -> None:
        """Note what the GA reads, before any new run. If it `changed`, no check uses older runs."""
        session, checks = self._session, self._checks
        if changed:
            checks.record = CheckRecord(runs=checks.record.runs, since=len(session.runs))
        checks.record.environment, checks.record.python = environment_digest(), PYTHON
        checks.save()
        self._inputs.save(from_scratch=changed)
        session.set_property(NOT_INDEPENDENT, None)

    def size_in_doubt(self) -> int | None:
        """A size to run before the method's next, as no size has given two results yet.

        It depends only on the log, so a resumed session does the same runs.
        """
        session, test, goal = self._session, self._seed_test, self._session.job.goal
        if self._needs_seed and not session.job.schedule:
            test.add(self._checks.saved_runs(self._tested_runs))
            self._tested_runs = len(session.runs)
        is_due = (edge := test.edge()) and (
            test.runs >= (FEWEST_RUNS if goal.budget else EARLY_RUNS)
            or session.replay.sizer.interval()[1]
            or (session.plan.ask() is None and self._checks.can_add_run)
        )
        if not (edge and is_due):
            self._save_doubt(self._checks.record.doubt)
            return None
        self._save_doubt(describe_doubt(*edge))
        with self._saving_findings():
            size = test.next_size(*edge, goal.size_step)
        return size if self._checks.can_add_run else None

    def after_run(self) -> None:
        """Looks at the runs each time that their number has grown by half."""
        if (count := len(self._session.runs)) >= self._next_look:
            self._next_look = max(8, count * 3 // 2)
            self._inputs.forget_written()
            with self._saving_findings():
                runs = self._checks.saved_runs()
                check_patterns(runs, self._subject.process_of, self._needs_seed)
                # This one can't wait: a study may go on in a new process, which hides the state.
                if FEWEST_RUNS <= len(runs) <= EARLY_RUNS:
                    with suppress(RunError):
                        saved = SavedRuns(self._session, runs)
                        check_hall_of_fame(self._checks, saved, is_closing=False)

    def end(self) -> None:
        """Note what the runs since `begin` have written."""
        self._inputs.forget_written(is_last=True)
        self._checks.record.used_at = time.time()
        self._checks.save()

    def conclude(self) -> None:
        """Make the checks that must pass before the runs so far may give an answer."""
        checks, runs = self._checks, self._checks.saved_runs()
        with self._saving_findings():
            check_patterns(runs, self._subject.process_of, self._needs_seed)
            if len(runs) >= FEWEST_RUNS:
                saved = SavedRuns(self._session, runs)
                with suppress(RunError):  # A copy of an object may lack the script's set-up.
                    check_hall_of_fame(checks, saved, is_closing=True)
                if self._needs_seed:
                    check_clock(checks, saved)
                with suppress(RunError):
                    check_state(checks, saved)
            checks.record.concluded = len(self._session.runs)
        self.size_in_doubt()  # This saves what doubt is left.

    def _save_doubt(self, doubt: str | None) -> None:
        is_meant = self._session.job.subject.deterministic
        self._session.set_property(DOUBT, None if is_meant else doubt)

    @contextmanager
    def _saving_findings(self) -> Iterator[None]:
        """Save a finding, so that neither `show` nor a resume takes the runs for an answer."""
        try:
            yield
        except NotIndependent as error:
            self._checks.record.remedy = error.option
            self._session.set_property(NOT_INDEPENDENT, str(error))
            self._save_doubt(None)
            raise
        finally:
            self._checks.save()
