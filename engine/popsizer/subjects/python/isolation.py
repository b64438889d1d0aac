"""Moving users' Python code into child processes, so that several runs can use several cores."""

from collections.abc import Mapping, Sequence
from typing import Any

from popsizer.outcome import Run
from popsizer.subjects.base import Subject
from popsizer.subjects.python.function import FunctionSubject
from popsizer.subjects.users_code import Attempt


def isolated(subject: Subject) -> Subject:
    """A subject with the same outcomes whose runs share neither the GIL nor global generators."""
    fitness_is_python = subject.runs_in_caller or isinstance(subject.spec.problem, str)
    if subject.spec.ga and subject.spec.users_code and fitness_is_python:
        subject = IsolatedGa(subject)
    subject.runs_in_caller = False
    return subject


class IsolatedGa(FunctionSubject):
    """A built-in GA on the user's fitness function, with a copy of both in each worker process."""

    def __init__(self, builtin: Subject) -> None:
        super().__init__(builtin.spec)
        self._builtin = builtin

    def code_digests(self) -> dict[str, str]:
        return self._builtin.fingerprint()

    def inputs(self) -> dict[str, str]:
        return self._builtin.inputs()

    def settings(self, seed: int) -> dict[str, Any]:
        return {}

    def describe(self, attempt: Attempt, numbers: list[str], settings: Mapping[str, Any]) -> None:
        attempt.call = self.spec.label

    def remarks(self, runs: Sequence[Run]) -> list[str]:
        return self._builtin.remarks(runs)
