"""A user's GA as a Python function."""

import json
import shlex
import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError
from popsizer.job.subject import SubjectSpec, code_name
from popsizer.limits import available_cores
from popsizer.outcome import Outcome
from popsizer.processes.fork_server import ForkServer, WorkerProcess
from popsizer.processes.groups import NoOutcome, OutOfTime
from popsizer.processes.output import Tail
from popsizer.subjects.base import PYTHON_OBJECT
from popsizer.subjects.python.loading import code_fingerprint, code_inputs
from popsizer.subjects.python.pickling import pickled
from popsizer.subjects.users_code import Attempt, UsersCode
from popsizer.text import printable
lazy from popsizer.subjects.python.call import SeededFunction, check_keywords

CALL_MODULE = "popsizer.subjects.python.call"  # imports numpy, so it is loaded only for a run
IMPORT_ALLOWANCE = 60  # seconds that importing may take beyond a run's time limit
STARTING_PER_CORE = 2
COPIED = (
    "\nA copy of the object ran in a child process, without the set-up that your script did in "
    "other modules. If it needs that, name it as 'file.py:name'."
)


class FunctionSubject(UsersCode):
    """Each concurrent caller gets a worker process, which is kept for later runs.

    An object passed from Python with no time limit is instead called in this process, unless
    `runs_in_caller` is turned off first.
    """

    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        if spec.function and spec.minimize and spec.optimum is None:
            raise UsageError("`minimize` needs `optimum`.", "optimum")
        self._code = spec.function or spec.problem or ""
        self.runs_in_caller = callable(self._code) and not self.time_limit
        # A fixed hash seed keeps the order of a set of strings the same after a resume.
        self._server = ForkServer(self.children, [__name__, CALL_MODULE], {"PYTHONHASHSEED": "0"})
        self._idle: deque[WorkerProcess] = deque()
        self._cores = available_cores()
        self._loaded = 0  # workers, ever

    @property
    def room_for_runs(self) -> float:
        """Loading keeps a core busy, so a run that waits for a new worker is among a few only."""
        return self._loaded + STARTING_PER_CORE * self._cores

    def code_digests(self) -> dict[str, str]:
        return code_fingerprint(self.spec, self._code)

    def inputs(self) -> dict[str, str]:
        return code_inputs(self.spec, self._code)

    def prepare(self) -> None:
        if self.runs_in_caller:
            self._in_caller  # noqa: B018  loading it checks the parameters
            self.can_run_afresh  # noqa: B018  copies the object before any run alters it
        elif not self._idle:
            printed = Tail()
            try:
                self._keep(self._new_worker(printed))
            except NoOutcome as cause:
                raise PopsizerError(printable(f"{cause}\n{printed}").rstrip()) from None

    @cached_property
    def can_run_afresh(self) -> bool:
        with suppress(UsageError):
            return bool(self._load_request)
        return False

    def attempt(self, attempt: Attempt) -> Outcome:
        size, settings = None if self.spec.no_size else attempt.size, self.settings(attempt.seed)
        self.describe(attempt, [str(size), str(attempt.seed)], settings)
        afresh = attempt.afresh and self.can_run_afresh
        if self.runs_in_caller and not afresh:
            function = self._in_caller
            try:
                with function.generators.locked():
                    return function.run(size, attempt.seed, settings)
            except ValueError as error:
                raise NoOutcome(str(error)) from error.__cause__
        printed = attempt.streams["output"]
        try:
            worker = self._new_worker(printed) if afresh else self._idle.pop()
        except IndexError:
            worker = self._new_worker(printed)
        request = partial(_call, "run_in_worker", size, attempt.seed, settings)
        answer = worker.ask(request, printed, self.time_limit)
        if isinstance(answer, Outcome):
            self.process_of.setdefault(attempt.seed, worker.pid)
            if afresh:
                worker.end()
            else:
                self._keep(worker)
            return answer
        worker.end()  # The error may have left its module in any state.
        raise NoOutcome(answer + COPIED if callable(self._code) else answer)

    def describe(self, attempt: Attempt, numbers: list[str], settings: Mapping[str, Any]) -> None:
        keywords = [f"{name}={value!r}" for name, value in settings.items()]
        name = code_name(self._code).removeprefix(PYTHON_OBJECT)
        attempt.call = f"{name}({', '.join(numbers + keywords)})"
        if isinstance(self._code, str):
            words = [sys.executable, "-m", CALL_MODULE, self._code, *numbers]
            if settings:
                words.append(json.dumps(settings))
            attempt.reproduce = f"PYTHONHASHSEED=0 {shlex.join(words)}"

    @cached_property
    def _in_caller(self) -> SeededFunction:
        assert callable(self._code)
        check_keywords(self.spec, self._code)
        return SeededFunction(self.spec, self._code)

    @cached_property
    def _load_request(self) -> partial[Any]:
        search_path = [str(Path(folder).absolute()) for folder in sys.path]
        directory = self.spec.directory
        return partial(_call, "load_in_worker", search_path, directory, pickled(self.spec))

    def _new_worker(self, printed: Tail) -> WorkerProcess:
        self.check_unchanged()
        request = self._load_request
        worker = WorkerProcess(self._server)
        limit = self.time_limit and self.time_limit + IMPORT_ALLOWANCE
        try:
            problem = worker.ask(request, printed, limit)
        except OutOfTime:
            problem = f"importing it took more than {limit:g} s."
        except NoOutcome as cause:
            problem = f"while {code_name(self._code)} was being imported, {cause}"
        if problem:
            worker.end()
            raise problem if isinstance(problem, UsageError) else NoOutcome(str(problem))
        self._loaded += 1
        return worker

    def _keep(self, worker: WorkerProcess) -> None:
        self._idle.append(worker)
        if self.children.closed.is_set():
            self._end_idle()

    def _end_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().end()

    def close(self) -> None:
        super().close()
        self._end_idle()
        self._server.close()


def _call(name: str, *arguments: Any) -> Any:
    """Call a function of `call.py` in a worker. Naming it directly would import numpy here."""
    return getattr(sys.modules[CALL_MODULE], name)(*arguments)
