"""A built-in GA on a built-in problem, or on the user's fitness function."""

from typing import TYPE_CHECKING

from popsizer.files import file_digest
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.problems.choose import choose_problems
from popsizer.subjects.base import Subject

if TYPE_CHECKING:
    from popsizer.gas.runner import Runner


class BuiltinSubject(Subject):
    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._problems = choose_problems(spec)
        self._runners: dict[str | None, Runner] = {}
        self._stop_flag = bytearray(1)

    def fingerprint(self) -> dict[str, str]:
        return {name: file_digest(self.spec.path(name)) for name in self.spec.instance}

    def prepare(self) -> None:
        from popsizer.gas.runner import Runner  # imports numba

        self._runners = self._runners or {
            name: Runner(self.spec, problem, self._stop_flag)
            for name, problem in self._problems.items()
        }

    def run(self, size: int, seed: int) -> Outcome:
        if not self._runners:
            self.prepare()
        return self._runners[self.spec.instance_for(seed)].run(size, seed)

    def close(self) -> None:
        self._stop_flag[0] = 1
