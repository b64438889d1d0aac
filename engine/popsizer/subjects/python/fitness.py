"""A built-in GA on the user's fitness function."""

from popsizer.job.subject import SubjectSpec
from popsizer.subjects.builtin import BuiltinSubject, RunOnce
from popsizer.subjects.python.loading import code_fingerprint, load_function


class FitnessSubject(BuiltinSubject):
    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._code = spec.problem or ""
        # numba's functions carry their source as py_func, and run without the interpreter.
        self.runs_in_caller = callable(spec.problem) and not hasattr(spec.problem, "py_func")

    def fingerprint(self) -> dict[str, str]:
        source = getattr(self._code, "py_func", self._code)  # the function inside numba's
        return super().fingerprint() | code_fingerprint(self.spec, source)

    def _load_runners(self) -> dict[str | None, RunOnce]:
        from popsizer.gas.runner import GaRunner  # imports numba
        from popsizer.subjects.python.fitness_function import FitnessFunction

        function = load_function(self.spec, self._code)
        runner = GaRunner(self.spec, self._problems[None], self._stop_flag)
        return {None: FitnessFunction(function, runner, self.spec.minimize).run}
