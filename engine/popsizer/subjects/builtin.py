"""A built-in GA on a built-in problem."""

from collections.abc import Callable, Sequence
from threading import Lock

from popsizer.files import file_digest
from popsizer.gas.params import read_params
from popsizer.job.gas import GAS
from popsizer.job.problems import PROBLEMS
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome, Run
from popsizer.problems.choose import choose_problems
from popsizer.problems.terms import TOLERANCE
from popsizer.subjects.base import Subject
lazy from popsizer.gas.runner import GaRunner

RunOnce = Callable[[int, int], Outcome]

TELLING_RUNS = 10  # fewer may all fail just because their sizes were small
MOST_REMARKS = 3


class BuiltinSubject(Subject):
    """Building one reads the instance files. numba is not imported before `prepare`."""

    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._problems = choose_problems(spec)
        for problem in self._problems.values():
            read_params(spec, problem.length)
        self._digests = {name: file_digest(spec.path(name)) for name in spec.instance}
        self._runners: dict[str | None, RunOnce] = {}
        self._preparing = Lock()
        self._stop_flag = bytearray(1)

    def fingerprint(self) -> dict[str, str]:
        ga, problem = GAS[str(self.spec.ga)], self.spec.problem or ""
        parts = {f"the built-in {ga.title}": f"version {ga.version}", **self._digests}
        if self.spec.users_code:
            return parts
        return parts | {f"the built-in {problem}": f"version {PROBLEMS[str(problem)].version}"}

    def prepare(self) -> None:
        with self._preparing:
            if not self._runners:
                self._runners = self._load_runners()

    def _load_runners(self) -> dict[str | None, RunOnce]:
        spec, stop_flag = self.spec, self._stop_flag
        return {name: GaRunner(spec, each, stop_flag).run for name, each in self._problems.items()}

    def run(self, size: int, seed: int) -> Outcome:
        if not self._runners:
            self.prepare()
        return self._runners[self.spec.instance_for(seed)](size, seed)

    def remarks(self, runs: Sequence[Run]) -> list[str]:
        """Say where the runs cast doubt on the optimum that an option or a file gave."""
        if self.spec.optimum is None and not self.spec.instance:
            return []
        sign = -1 if self.spec.minimize else 1
        found: dict[str | None, list[float]] = {}
        for run in runs:
            if run.best_fitness is not None:
                instance = self.spec.instance_for(run.seed)
                found.setdefault(instance, []).append(sign * run.best_fitness)
        remarks = []
        if len(lengths := {problem.length for problem in self._problems.values()}) > 1:
            remarks.append(
                f"The instances have from {min(lengths):,} to {max(lengths):,} bits, so this is "
                "one size for all of them together. A study finds a size for each length."
            )
        for instance, values in found.items():
            best, optimum = sign * max(values), self._problems[instance].optimum
            of = f" of {instance}" if instance else ""
            if sign * (best - optimum) > TOLERANCE:
                remarks.append(
                    f"A run reached {best:.12g}, which beats the optimum{of}, {optimum:.12g}. "
                    "Any fitness as good as that optimum counted as a success."
                )
            elif sign * (optimum - best) > TOLERANCE and len(values) >= TELLING_RUNS:
                remarks.append(
                    f"None of {len(values):,} runs reached the optimum{of}, {optimum:.12g}; "
                    f"the best was {best:.12g}. Check that it can be reached."
                )
        return remarks[:MOST_REMARKS]

    def close(self) -> None:
        self._stop_flag[0] = 1
