"""When each check is made, how many runs it may take, and what the session remembers of it.

The runs done here are never logged, so they never count as evidence.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

from popsizer.driver.checks import ignored_seed
from popsizer.driver.checks.inputs import Inputs, environment_digest, touched_since_saved
from popsizer.driver.checks.patterns import KEEP_NO_STATE, check_patterns
from popsizer.driver.checks.redo import Difference, SavedRuns, reproduces
from popsizer.errors import NotIndependent, RunError, SubjectChanged
from popsizer.files import file_digest
from popsizer.outcome import Run
from popsizer.seeds import derive_seed
from popsizer.session.session import Session
from popsizer.text import counted, one_line
from popsizer.workers.runner import Runner

NOT_INDEPENDENT = "not_independent"  # the property that holds why the session was stopped
LEAST_ALLOWED, SHARE_ALLOWED = 3, 0.02
FEWEST_RUNS = 20  # fewer show nothing, and prove little
LATEST_RUNS = 20_000  # the most that a check looks at
# The chances, for an honest GA that seeds itself, at which a finding is believed.
STATE_CHANCE, CHANGE_CHANCE = 3e-4, 0.02
SURE_LUCK = 1e-3


@dataclass
class CheckRecord:
    """What a session remembers of its checks."""

    runs: int = 0  # that they took
    luck: float = 1.0  # the chance that the redone runs came out the same by luck
    repeatable: bool = True  # False once a seed has given two results for no fault
    since: int = 0  # the runs before this one came from another GA
    concluded: int = 0  # how many runs the session had at the last closing check
    seed_matters: bool = False
    remedy: str | None = None  # the option that would let a stopped session go on
    environment: str = ""

    @classmethod
    def of(cls, session: Session) -> "CheckRecord":
        """A session that has none is taken as it stands."""
        saved, runs = session.state.properties.get("checks"), len(session.runs)
        with suppress(TypeError):
            return cls(**saved)  # type: ignore[arg-type]
        return cls(since=runs if session.state.mixed else 0, concluded=runs)


def needs_conclusion(session: Session) -> bool:
    return bool(session.job.subject.users_code) and (
        NOT_INDEPENDENT in session.state.properties
        or CheckRecord.of(session).concluded < len(session.runs)
    )


def comparable_fingerprint(session: Session, fingerprint: dict[str, str]) -> dict[str, str]:
    """With those entries of the session's that only the first release made."""
    older = {}
    for name, was in (session.state.fingerprint or {}).items():
        if name.startswith("<python>:"):
            older[name] = was  # `Inputs` compares it.
        elif name not in fingerprint and (file := session.job.subject.path(name)).is_file():
            older[name] = file_digest(file)
    return older | fingerprint


class Checker:
    """Checks one load of a user's GA."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._session = runner, runner.session
        self._record = CheckRecord.of(self._session)
        self._inputs = Inputs(self._session, runner.subject)
        self._next_look = len(self._session.runs) + 1
        self._from_scratch = False

    def verify(self) -> None:
        """Raises SubjectChanged unless this GA gave the saved runs. Writes nothing."""
        changed, record = self._inputs.changed(), self._record
        if not (runs := self._own_runs()):
            self._from_scratch = True
            return
        saved = SavedRuns(runs)
        # The first release's digests differ for more reasons, so they only raise a doubt.
        is_doubt = self._inputs.saved is None or saved.are_detailed
        if changed and not (record.repeatable and is_doubt):
            raise self._changed(changed)
        if record.repeatable and (changed or self._may_redo()):
            difference = self._redo_sensitive_runs(saved, thorough=bool(changed))
            if difference and (changed or difference.chance <= CHANGE_CHANCE):
                raise self._changed(changed, difference)
            record.repeatable = difference is None

    def _may_redo(self) -> bool:
        """Once the allowance is spent, a run is redone only if something has been touched."""
        touched = self._record.environment != environment_digest()
        return self._runs_left() > 0 or touched or touched_since_saved(self._session)

    def _redo_sensitive_runs(self, saved: SavedRuns, thorough: bool) -> Difference | None:
        record, targets = self._record, saved.most_sensitive()
        wanted = 1 if saved.are_detailed else 2
        for done, target in enumerate(targets[: LEAST_ALLOWED if thorough else wanted]):
            if reproduces(target, now := self._redo(target)):
                continue
            if thorough:
                return Difference(target, now, 1.0)
            most = max(LEAST_ALLOWED - done, self._runs_left() + 1)
            luck = record.luck
            if not saved.are_detailed and luck * saved.chance_of(now) > CHANGE_CHANCE:
                return self._redo_surest_runs(saved, target, now, most)
            found = saved.repeat(target, now, self._redo, most, CHANGE_CHANCE / luck)
            return replace(found, chance=found.chance * luck if found.chance < 1 else 1.0)
        return None

    def _redo_surest_runs(self, saved: SavedRuns, target: Run, now: Run, most: int) -> Difference:
        """A bare success says little twice, so try others that luck is least likely to flip."""
        chance = self._record.luck * saved.chance_of(now)
        alike = [r for r in saved.rarest_first() if r.success == target.success and r != target]
        for other in alike[::-1][: most - 1]:
            if chance > CHANGE_CHANCE:
                chance *= saved.chance_of(self._redo(other))
        return Difference(target, now, chance)

    def _changed(self, names: list[str], difference: Difference | None = None) -> SubjectChanged:
        listed = ", ".join(name.removeprefix("<python>:") for name in names[:3])
        cause = f"{one_line(listed, 200)} changed since this session began"
        if difference and not names:
            cause = (
                f"The GA has changed since this session began: {difference}. A file or a library "
                "that it uses has changed, or it keeps state between runs"
            )
        return SubjectChanged(
            f"{cause}, so new runs may not be comparable with the {len(self._session.runs):,} that "
            "the session has. Start a new session or, if the change leaves those outcomes valid, "
            "resume with `accept_changes=True`."
        )

    def accept_change(self) -> None:
        """The saved runs say nothing of this GA, so no check may use them."""
        self._from_scratch = True
        self._record = replace(CheckRecord(), runs=self._record.runs, since=len(self._session.runs))

    def raise_if_stopped(self) -> None:
        message, remedy = self._session.state.properties.get(NOT_INDEPENDENT), self._record.remedy
        if message and not (remedy and self._session.job.subject.deterministic):
            raise NotIndependent(str(message), remedy)

    def begin(self) -> None:
        """Note what the GA reads, before any new run. The session must be claimed, or new."""
        self._inputs.save(self._from_scratch)
        self._record.environment = environment_digest()
        self._session.set_property(NOT_INDEPENDENT, None)
        self._save()

    def after_run(self) -> None:
        """Looks at the runs each time that their number has grown by half."""
        if (count := len(self._session.runs)) >= self._next_look:
            self._next_look = max(8, count * 3 // 2)
            self.forget_written()
            with self._recording():
                self._check_patterns(self._own_runs())

    def forget_written(self) -> None:
        self._inputs.forget_written()

    def conclude(self) -> None:
        """Make the checks that must pass before the runs so far may give an answer."""
        record, job, runs = self._record, self._session.job, self._own_runs()
        with self._recording():
            self._check_patterns(runs)
            # A crash at a size or in a process that the session never used proves nothing.
            with suppress(RunError):
                if len(runs) >= FEWEST_RUNS:
                    if self._uses_seed() and not (record.seed_matters or job.schedule):
                        self._check_seed(runs)
                    self._check_state(SavedRuns(runs))
            record.concluded = len(self._session.runs)

    def _uses_seed(self) -> bool:
        spec = self._session.job.subject
        return not (spec.deterministic or spec.ga)

    def _check_patterns(self, runs: list[Run]) -> None:
        check_patterns(runs, self._runner.subject.process_of, self._uses_seed())

    def _check_seed(self, runs: list[Run]) -> None:
        job, second_of = self._session.job, self._runner.subject.second_of

        def run_at(size: int) -> Run:
            return self._run(size, derive_seed(job.seed, "check", self._record.runs))

        self._record.seed_matters = not ignored_seed.looks_fixed(runs, second_of) or (
            ignored_seed.probe(runs, job.goal.size_step, run_at, second_of)
        )

    def _check_state(self, saved: SavedRuns) -> None:
        """Redo a run. Were state kept, it would now start from other state than it did."""
        record, subject = self._record, self._runner.subject
        smallest = saved.at[min(saved.at)]
        # A hall of fame that outlives the run makes even the smallest size succeed ever after.
        if len(smallest) >= FEWEST_RUNS and all(run.success for run in smallest[-FEWEST_RUNS:]):
            if subject.can_run_afresh:
                self._redo_for_state(saved, smallest[-1], afresh=True)
            else:
                self._redo_for_state(saved, *_failure_before_all_successes(saved))
            return
        # A GA that reports details shows in one run that it repeats them; others take more.
        routine = max(1, int(SHARE_ALLOWED * len(saved.runs)))
        for done, target in enumerate(saved.rarest_first()[:routine]):
            is_enough = done and (saved.are_detailed or record.luck <= SURE_LUCK)
            if is_enough or not record.repeatable or self._runs_left() <= 0:
                return
            if done == 0 and record.luck < 1 and record.runs >= routine:
                return
            self._redo_for_state(saved, target, afresh=not subject.runs_in_caller)

    def _redo_for_state(
        self, saved: SavedRuns, target: Run, chance: float = 1.0, afresh: bool = False
    ) -> None:
        redo = partial(self._redo, afresh=afresh)
        # A copy in another process may order a set differently, which alters only the details.
        is_copy = afresh and self._runner.subject.runs_in_caller
        now = redo(target)
        if reproduces(target, now):
            self._record.luck *= saved.chance_of(target)
        elif now.success != target.success or not is_copy:
            most = self._runs_left() + 1
            found = saved.repeat(target, now, redo, max(most, 1), STATE_CHANCE / chance)
            if found.chance * chance <= STATE_CHANCE:
                raise NotIndependent(
                    f"The GA keeps state between runs: {found}, {counted(found.times, 'time')} in "
                    f"a row. {KEEP_NO_STATE}"
                )
            self._record.repeatable = False

    def _own_runs(self) -> list[Run]:
        runs = self._session.runs
        latest = runs[max(self._record.since, len(runs) - LATEST_RUNS) :]
        return [run for run in latest if not (run.imported or run.out_of_time)]

    def _runs_left(self) -> int:
        allowed = max(LEAST_ALLOWED, int(SHARE_ALLOWED * len(self._session.runs)))
        return allowed - self._record.runs

    def _redo(self, run: Run, afresh: bool = False) -> Run:
        assert run.seed is not None  # Only an imported run lacks one.
        return self._run(run.size, run.seed, afresh)

    def _run(self, size: int, seed: int, afresh: bool = False) -> Run:
        self._record.runs += 1
        return self._runner.run_unlogged(size, seed, afresh)

    @contextmanager
    def _recording(self) -> Iterator[None]:
        """Save a finding, so that neither `show` nor a resume takes the runs for an answer."""
        try:
            yield
        except NotIndependent as error:
            self._record.remedy = error.option
            self._session.set_property(NOT_INDEPENDENT, str(error))
            raise
        finally:
            self._save()

    def _save(self) -> None:
        self._session.set_property("checks", asdict(self._record))


def _failure_before_all_successes(saved: SavedRuns) -> tuple[Run, float]:
    """The run to redo in place, and the chance that the failures all came first by luck."""
    failures = [run for run in saved.runs if not run.success]
    if not failures or list(saved.runs[: len(failures)]) != failures:
        return saved.runs[-1], 1.0
    return min(failures, key=lambda run: run.size), 1 / math.comb(len(saved.runs), len(failures))
