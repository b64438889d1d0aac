"""A built-in GA on the user's fitness function."""

from popsizer.job.subject import SubjectSpec
from popsizer.subjects.builtin import BuiltinSubject, RunOnce
from popsizer.subjects.python.loading import (
    code_fingerprint,
    code_inputs,
    load_function,
)
lazy from popsizer.gas.runner import GaRunner
lazy from popsizer.subjects.python.fitness_function import FitnessFunction


class FitnessSubject(BuiltinSubject):
    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._code = getattr(spec.problem, "py_func", spec.problem) or ""
        # numba's functions carry their source as py_func, and run without the interpreter.
        self.runs_in_caller = callable(spec.problem) and not hasattr(spec.problem, "py_func")

    def fingerprint(self) -> dict[str, str]:
        return super().fingerprint() | code_fingerprint(self.spec, self._code)

    def inputs(self) -> dict[str, str]:
        return code_inputs(self.spec, self._code)

    def _load_runners(self) -> dict[str | None, RunOnce]:
        function = load_function(self.spec, self.spec.problem or "")
        runner = GaRunner(self.spec, self._problems[None], self._stop_flag)
        return {None: FitnessFunction(function, runner, self.spec.minimize).run}
