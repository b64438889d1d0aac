"""A user's GA as a Python function."""

import shlex
import sys
from collections import deque
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from popsizer.errors import PopsizerError
from popsizer.job.subject import SubjectSpec, code_name
from popsizer.outcome import Outcome
from popsizer.processes.fork_server import ForkServer, WorkerProcess
from popsizer.processes.groups import OutOfTime
from popsizer.processes.output import Tail
from popsizer.subjects.python.loading import code_fingerprint
from popsizer.subjects.python.pickling import pickled
from popsizer.subjects.users_code import Attempt, NoOutcome, UsersCode
from popsizer.text import printable

if TYPE_CHECKING:
    from popsizer.subjects.python.seeding import Generators

IMPORT_ALLOWANCE = 60  # seconds that importing may take beyond a run's time limit
COPIED = (
    "\nA copy of the object ran in a child process, without the set-up that your script did in "
    "other modules. If it needs that, name it as 'file.py:name'."
)


class FunctionSubject(UsersCode):
    """Each concurrent caller gets a host process, which is kept for later runs.

    An object passed from Python with no time limit is instead called in this process, unless
    `runs_in_caller` is turned off first.
    """

    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._code = spec.function or spec.problem or ""
        self.runs_in_caller = callable(self._code) and not self.time_limit
        self._nursery = ForkServer(self.children)
        self._idle: deque[WorkerProcess] = deque()

    def code_digests(self) -> dict[str, str]:
        return code_fingerprint(self.spec, self._code)

    def prepare(self) -> None:
        if self.runs_in_caller or self._idle:
            return
        printed = Tail()
        try:
            self._keep(self._new_host(printed))
        except NoOutcome as cause:
            raise PopsizerError(printable(f"{cause}\n{printed}").rstrip()) from None

    def attempt(self, attempt: Attempt) -> Outcome:
        settings = self.settings(attempt.seed)
        self.describe(attempt, settings)
        request = (attempt.size, attempt.seed, settings)
        if self.runs_in_caller and callable(self._code):
            from popsizer.subjects.python.call import call  # imports numpy

            try:
                with self._generators.borrowed():
                    return call(self._code, self._generators, *request)
            except ValueError as error:
                raise NoOutcome(str(error)) from error.__cause__
        printed = attempt.streams["output"]
        try:
            host = self._idle.pop()
        except IndexError:
            host = self._new_host(printed)
        answer = host.ask(request, printed, self.time_limit)
        if isinstance(answer, Outcome):
            self._keep(host)
            return answer
        host.end()  # the error may have left its module in any state
        raise NoOutcome(answer + COPIED * callable(self._code))

    def describe(self, attempt: Attempt, settings: dict[str, int | str]) -> None:
        numbers = [str(attempt.size), str(attempt.seed)]
        keywords = [f"{name}={value!r}" for name, value in settings.items()]
        name = code_name(self._code).removeprefix("<python>:")
        attempt.call = f"{name}({', '.join(numbers + keywords)})"
        if isinstance(self._code, str):
            flags = [f"--{name}={value}" for name, value in settings.items()]
            module = [sys.executable, "-m", "popsizer.subjects.python.call"]
            attempt.reproduce = "PYTHONHASHSEED=0 " + shlex.join(
                [*module, self._code, *numbers, *flags]
            )

    @cached_property
    def _generators(self) -> "Generators":
        from popsizer.subjects.python.seeding import Generators  # imports numpy

        assert callable(self._code)
        return Generators(self._code)

    @cached_property
    def _setup(self) -> tuple[list[str], str, bytes]:
        search_path = [str(Path(folder).absolute()) for folder in sys.path]
        return search_path, self.spec.directory, pickled(self.spec)

    def _new_host(self, printed: Tail) -> WorkerProcess:
        self.check_unchanged()
        setup = self._setup
        host = WorkerProcess(self._nursery)
        limit = self.time_limit and self.time_limit + IMPORT_ALLOWANCE
        try:
            problem = host.ask(setup, printed, limit)
        except OutOfTime:
            problem = f"importing it took more than {limit:g} s."
        except NoOutcome as cause:
            problem = f"while {code_name(self._code)} was being imported, {cause}"
        if problem:
            host.end()
            raise NoOutcome(problem)
        return host

    def _keep(self, host: WorkerProcess) -> None:
        self._idle.append(host)
        if self.children.closed:
            self._end_idle()

    def _end_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().end()

    def close(self) -> None:
        super().close()
        self._end_idle()
        self._nursery.close()
