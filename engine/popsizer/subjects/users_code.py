"""What a user's function and a user's command have in common: limits, errors and trials."""

import errno
import shlex
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from popsizer.errors import PopsizerError, RunError, SubjectChanged, TimedOut
from popsizer.files import file_digest
from popsizer.job.params import ParamValue
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome, Run
from popsizer.processes.groups import (
    NoOutcome,
    OutOfTime,
    ProcessGroups,
    RunDisturbed,
    SuspendedPastLimit,
)
from popsizer.processes.output import Tail
from popsizer.subjects.base import Subject
from popsizer.subjects.trial import Trial
from popsizer.text import printable

TELLING_RUNS = 30
MOST_REPEATS = 3  # of a run that was disturbed from outside


@dataclass
class Attempt:
    """One run, and all that is known of it so far."""

    size: int
    seed: int
    afresh: bool = False
    call: str = ""
    reproduce: str | None = None  # for a shell in the job's folder
    timed_out: bool = False
    streams: dict[str, Tail] = field(default_factory=lambda: defaultdict(Tail))

    def printed(self) -> str:
        texts = {name: str(tail) for name, tail in self.streams.items()}
        return "\n".join(
            f"--- {name} ---\n{indent(text, '  ')}" for name, text in texts.items() if text
        )


class WatchedFile:
    """A file as the session knows it. Checking it costs one stat while it stays untouched."""

    def __init__(self, path: Path, digest: str) -> None:
        self._path, self._digest = path, digest
        self._stamp = self._read_stamp()

    def _read_stamp(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ctime_ns, status.st_size

    def check(self) -> None:
        if self._stamp and (stamp := self._read_stamp()) != self._stamp:
            if file_digest(self._path) != self._digest:
                raise SubjectChanged(
                    f"{self._path} changed while the session was running. If the GA itself "
                    "writes that file, have it write into {workdir} instead."
                )
            self._stamp = stamp


class UsersCode(Subject):
    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self.children = ProcessGroups()
        self.time_limit = spec.timeout or spec.time_budget
        self._watched: list[WatchedFile] = []

    @abstractmethod
    def attempt(self, attempt: Attempt) -> Outcome:
        """Do the run and fill in `attempt`. Raises NoOutcome, OutOfTime or Interrupted."""

    @abstractmethod
    def code_digests(self) -> dict[str, str]:
        """The fingerprint without the instances."""

    def fingerprint(self) -> dict[str, str]:
        if not self.spec.path(".").is_dir():
            raise PopsizerError(f"The job's folder, {self.spec.directory}, is missing.")
        digests = {name: file_digest(self.spec.path(name)) for name in self.spec.instance_files}
        digests |= self.code_digests()
        self._watched = [
            WatchedFile(self.spec.path(name), digest) for name, digest in digests.items()
        ]
        return digests

    def check_unchanged(self) -> None:
        """Refuse to start code that was edited or rebuilt since its fingerprint was taken."""
        for file in self._watched:
            file.check()

    def settings(self, seed: int) -> dict[str, ParamValue]:
        """What a run is given besides its size and seed."""
        settings = dict(self.spec.params)
        if self.spec.length:
            settings["length"] = self.spec.length
        if instance := self.spec.instance_for(seed):
            settings["instance"] = self.spec.instance_value(instance)
        return settings

    def run(self, size: int, seed: int) -> Outcome:
        return self._run(Attempt(size, seed))

    def run_afresh(self, size: int, seed: int) -> Outcome:
        return self._run(Attempt(size, seed, afresh=True))

    def _run(self, attempt: Attempt) -> Outcome:
        try:
            return self._outcome(attempt)
        except NoOutcome as cause:
            lines = [self._headline(attempt, cause), attempt.printed(), self._advice(attempt)]
            error = TimedOut if attempt.timed_out else RunError
            raise error("\n".join(filter(None, lines))) from cause.__cause__

    def trial(self, size: int, seed: int) -> Trial:
        attempt = Attempt(size, seed)
        outcome, error = None, None
        try:
            outcome = self._outcome(attempt)
        except NoOutcome as cause:
            error = f"{self._headline(attempt, cause)}\n{self._advice(attempt)}".rstrip()
        return Trial(printable(attempt.call), attempt.printed(), outcome, error)

    def remarks(self, runs: Sequence[Run]) -> list[str]:
        return [*self._past_the_optimum(runs), *self._never_failing(runs)]

    def _past_the_optimum(self, runs: Sequence[Run]) -> list[str]:
        sign, optimum = -1 if self.spec.minimize else 1, self.spec.optimum
        reached = [run.best_fitness for run in runs if run.best_fitness is not None]
        if optimum is None or all(sign * (best - optimum) <= 1e-6 for best in reached):
            return []
        remedy = "If higher is, drop" if self.spec.minimize else "If lower is, add"
        return [
            f"Runs beat `optimum` {optimum:g} and counted as successes, as "
            f"{'lower' if self.spec.minimize else 'higher'} was taken to be better. "
            f"{remedy} `minimize`."
        ]

    def _never_failing(self, runs: Sequence[Run]) -> list[str]:
        if len(runs) < TELLING_RUNS or self.spec.no_size:
            return []
        if not all(run.success for run in runs) or min(run.size for run in runs) > 2:
            return []
        return [
            "Every run succeeded, even with a tiny population. Check that the GA gets its "
            "size, and that a failure would be read as one."
        ]

    def close(self) -> None:
        self.children.close()

    def _outcome(self, attempt: Attempt) -> Outcome:
        self.children.check_open()
        try:
            for _ in range(MOST_REPEATS):
                with suppress(SuspendedPastLimit, RunDisturbed):
                    return self._within_budget(self.attempt(attempt))
                attempt.streams.clear()
            return self._within_budget(self.attempt(attempt))
        except OutOfTime:
            if self.spec.time_budget:
                return Outcome(False, out_of_time=True)
            attempt.timed_out = True
            raise NoOutcome(
                f"it timed out after {self.time_limit:g} s. Raise `timeout` or, to count such runs "
                "as failures, start afresh with `time_budget`."
            ) from None
        except OSError as error:
            self.children.check_open()
            raise NoOutcome(self._why_it_did_not_start(error)) from None

    def _within_budget(self, outcome: Outcome) -> Outcome:
        """A success that took more than `max_evaluations` is a failure."""
        budget = self.spec.max_evaluations
        if budget is None or not outcome.success or self.spec.ga:  # built-in GAs stop themselves
            return outcome
        if outcome.evaluations is None:
            how = (
                'Print "evaluations" in the JSON line, or give `evaluations` to find them.'
                if self.spec.command
                else "Return (success, evaluations)."
            )
            raise NoOutcome(f"it reported no evaluations, which `max_evaluations` needs. {how}")
        return outcome._replace(success=outcome.evaluations <= budget)

    def _why_it_did_not_start(self, error: OSError) -> str:
        if not error.filename:
            return f"it could not be run ({error.strerror})."
        cause = f"it could not be run ({error.filename}: {error.strerror})."
        # The system blames a script for an interpreter that it cannot find.
        blamed = error.errno in (errno.ENOENT, errno.ENOEXEC)
        if not (blamed and self.spec.path(error.filename).is_file()):
            return cause
        if "/" not in str(error.filename):
            return f"{cause} For the file in this folder, write ./{error.filename}."
        return f"{cause} Check its #! line, also for a BOM or Windows line endings."

    def _headline(self, attempt: Attempt, cause: NoOutcome) -> str:
        where = f"at size {attempt.size} with seed {attempt.seed}"
        return printable(f"The run {where} gave no outcome: {cause}")

    def _advice(self, attempt: Attempt) -> str:
        if not attempt.reproduce:
            return ""
        folder = shlex.quote(self.spec.directory)
        return printable(f"To reproduce it:\n  cd {folder} && {attempt.reproduce}")
