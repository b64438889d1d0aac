"""A user's GA as a program."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from popsizer.errors import UsageError
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome, Run
from popsizer.processes.groups import NoOutcome, describe_exit, scratch_folder
from popsizer.processes.output import CHUNK, Pipes, Sink
from popsizer.subjects.command.cut_short import SignalWatch
from popsizer.subjects.command.output_file import OutputFiles
from popsizer.subjects.command.parser import OutputReader, compile_rules
from popsizer.subjects.command.program import command_fingerprint, command_inputs
from popsizer.subjects.command.shell import ShellWatch
from popsizer.subjects.command.template import fill, fill_params, placeholders_in, split_command
from popsizer.subjects.users_code import Attempt, UsersCode
from popsizer.text import counted

STREAMS = ("stdout", "stderr")
POLL = 0.05
LINGER = 0.2  # seconds to wait for output that a `tee` passes on after the program has ended


class CommandSubject(UsersCode):
    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        self._words = split_command(str(spec.command))
        params = dict(spec.params)
        self._used = set().union(*(placeholders_in(w, "command", params) for w in self._words))
        self._fixed_words = [fill_params(word, params) for word in self._words]
        self._rules = compile_rules(spec)
        self._source = spec.read or "stdout"
        if self._source.lower() in STREAMS:
            self._source = self._source.lower()
        in_source = placeholders_in(self._source, "read", params)
        self._check_placeholders(in_source)
        if self._source not in STREAMS and "workdir" in self._used and not in_source:
            self._source = str(Path("{workdir}", self._source))
            in_source = placeholders_in(self._source, "read", params)
        self.one_at_a_time = self._source not in STREAMS and not in_source & {"seed", "workdir"}
        self._files = None
        if self._source not in STREAMS and "workdir" not in in_source:
            self._files = OutputFiles(Path(spec.directory), self.children, self.one_at_a_time)
        self._signals = SignalWatch(self.children)

    def _check_placeholders(self, in_source: set[str]) -> None:
        if self.spec.no_size and "size" in self._used | in_source:
            raise UsageError("With `no_size` there is no size to put in {size}.", "command")
        if not self.spec.no_size and "size" not in self._used:
            raise UsageError(
                "`command` needs {size} where the population size goes. If your GA has none, "
                "say so with `no_size`.",
                "command",
            )
        for name in ("length", "instance"):
            if name in self._used | in_source and not getattr(self.spec, name):
                raise UsageError(f"{{{name}}} needs `{name}`.", name)
        for name, _ in self.spec.params:
            if name not in self._used:
                raise UsageError(
                    f"The parameter {name} would not reach the GA. Put {{{name}}} in `command`.",
                    "params",
                )
        if self.spec.instance and "instance" not in self._used:
            raise UsageError("`instance` needs {instance} in `command`.", "command")
        if "workdir" in in_source - self._used:
            raise UsageError("`read` looks in {workdir}, so `command` must name it too.", "read")

    def code_digests(self) -> dict[str, str]:
        return command_fingerprint(self.spec, self._fixed_words)

    def inputs(self) -> dict[str, str]:
        return command_inputs(self.spec, self._fixed_words)

    def prepare(self) -> None:
        if self._files:
            self._files.recover(self.spec.path(fill(self._source, dict(self.spec.params))))

    def attempt(self, attempt: Attempt) -> Outcome:
        self.check_unchanged()
        reader = OutputReader(self.spec, self._rules)
        values = self.settings(attempt.seed) | {"size": attempt.size, "seed": attempt.seed}

        def sink(source: str) -> Sink:
            def take(data: bytes) -> None:
                attempt.streams[source].add(data)
                if source == self._source:
                    reader.add(data)

            return take

        with ExitStack() as stack:
            if "workdir" in self._used:
                values["workdir"] = stack.enter_context(scratch_folder())
            arguments = [fill(word, values) for word in self._words]
            attempt.call = attempt.reproduce = shlex.join(arguments)
            if "workdir" in values:
                attempt.reproduce = f"mkdir {shlex.quote(str(values['workdir']))} && {attempt.call}"
            file = self.spec.path(fill(self._source, values))
            heartbeat = stack.enter_context(self._files.reserved(file)) if self._files else None
            log = Path(stack.enter_context(scratch_folder()), "statuses")
            shell = ShellWatch(self.spec, arguments, log)
            started = time.monotonic()
            self._execute(shell, sink("stdout"), sink("stderr"), heartbeat)
            if crash := shell.hidden_crash(str(attempt.streams["stderr"])):
                raise NoOutcome(crash)
            self._signals.is_caught |= shell.traps_sigterm
            if self._source not in STREAMS:
                _read_file(file, sink(self._source))
        outcome = reader.outcome()
        if not outcome.success and (error := shell.ignored_error()):
            raise NoOutcome(error)
        self._signals.confirm(attempt.size, outcome.success, started)
        return outcome

    def _execute(
        self, shell: ShellWatch, stdout: Sink, stderr: Sink, heartbeat: Callable[[], None] | None
    ) -> None:
        self.children.mark()
        with subprocess.Popen(
            shell.arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=self.spec.directory,
            env=os.environ | self.children.environment | shell.environment,
            start_new_session=True,
        ) as process:
            assert process.stdout and process.stderr
            pipes = Pipes({process.stdout.fileno(): stdout, process.stderr.fileno(): stderr})
            try:
                self.children.adopt(process.pid)
                with self.children.limited(process.pid, self.time_limit):
                    self._wait(process, pipes, heartbeat)
                deadline = time.monotonic() + LINGER
                while pipes.open:
                    late = time.monotonic() > deadline
                    pipes.pump(POLL)
                    if late:
                        break
            finally:
                self.children.dismiss(process.pid)
        self.children.check_open()
        if process.returncode:
            raise NoOutcome(f"the command {describe_exit(process.returncode)}.")

    def _wait(
        self, process: subprocess.Popen[bytes], pipes: Pipes, heartbeat: Callable[[], None] | None
    ) -> None:
        while process.returncode is None:
            if pipes.open:
                pipes.pump(POLL)
                self._signals.look_for_handler(process.pid)
                process.poll()
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL if heartbeat else None)
            if heartbeat:
                heartbeat()

    def remarks(self, runs: Sequence[Run]) -> list[str]:
        remarks = [*self._files.notes] if self._files else []
        finished = [run for run in runs if not run.out_of_time]
        if self.spec.success and finished and not any(run.success for run in finished):
            last = ", or never last," if self.spec.failure else ""
            remarks.append(
                f"`success` {self.spec.success!r} never matched{last} in "
                f"{counted(len(finished), 'run')}. Check it against the output that "
                "`popsizer run --runs 1` shows before blaming the GA."
            )
        if "seed" not in self._used and not self.spec.deterministic:
            remarks.append(
                "The command has no {seed}. Its runs cannot be repeated, and the result holds "
                "only if the program seeds each run differently."
            )
        if self.spec.length and "length" not in self._used:
            remarks.append("The command has no {length}, so `length` does not reach it.")
        return [*remarks, *super().remarks(runs)]


def _read_file(file: Path, sink: Sink) -> None:
    if not file.is_file():
        raise NoOutcome(f"the command did not write {file}.")
    with file.open("rb") as opened:
        while data := opened.read(CHUNK):
            sink(data)
