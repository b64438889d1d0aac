"""Seeing a crash that a shell would hide.

`./ga | tail` and `./ga; cat log` end with status 0 even if the GA crashed. So the user's shell code
runs under bash, which can record every status (see statuses.bash). `set -o pipefail` would not do:
it changes what scripts decide, and would turn `./ga | grep -q solved` into a failure.
"""

import os
import re
import shutil
import signal
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from popsizer.job.subject import SubjectSpec
from popsizer.processes.groups import describe_exit

RECORDER = Path(__file__).with_name("statuses.bash")
SH_FIRST_LINE = re.compile(rb"#! *(?:/usr)?/bin/(?:env +)?(?:da)?sh(?: +(-\w+))? *\n")
LAUNCHERS = ("env", "timeout", "nice", "nohup", "stdbuf", "taskset", "time")
LAUNCHER_OPTION = re.compile(rf"[-\d].*|\w+=.*|{'|'.join(LAUNCHERS)}")
FAULTS = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL}
SIGNAL_STATUSES = range(129, 160)  # a shell reports death by signal n as 128 + n
TIMEOUT_STATUS = 124  # of the `timeout` program, whose limit the user chose
# For these, a status other than 0 is an answer, such as "no match", and not a crash.
TOOLS = re.compile(
    r"(\w+=\S* +)*(\S*/)?(\w*grep|rg|ls|cat|diff|cmp|find|which|type|command|read|test|\[\[?|\(\(|"
    r"wait|p?kill|echo|printf|yes|tr|head|tail|sed|[gm]?awk|expr|xargs|ps|rm|sort|cut|wc|true|false|"
    r"exit|return|let|shift|cd|mkdir|rmdir|mv|cp|ln|touch|chmod|ulimit|module|git)(\s|$)"
)
LAST_COMMAND = re.compile(r".*(?:\$\(|[`|;]|^\()\s*(?=[^\s)\"]+)", re.DOTALL)
UNCAUGHT_EXCEPTION = re.compile(
    r"(?m)^(Traceback \(most recent|Exception in thread|Fortran runtime error|Execution halted|"
    r"ERROR: LoadError|thread .* panicked)"
)
# What a plain `sh` that is nested too deeply to be replaced prints when a child of its crashes.
SH_CRASH_REPORT = re.compile(
    r"(?m)^(Segmentation fault|Bus error|Illegal instruction|Floating point exception|Aborted|"
    r"Killed)( \(core dumped\))?$"
)


class ShellWatch:
    """Watches the shells of one run. `log` is a file that does not exist yet."""

    def __init__(self, spec: SubjectSpec, arguments: list[str], log: Path) -> None:
        self._log = log
        self.arguments = arguments
        self.environment = {
            "BASH_ENV": str(RECORDER),
            "POPSIZER_STATUSES": str(log),
            "POPSIZER_FOLDER": spec.directory,
            "POPSIZER_COMMAND": " ".join(arguments)[:10_000],
        }
        if (users_own := os.environ.get("BASH_ENV", "")) != str(RECORDER):
            self.environment["POPSIZER_BASH_ENV"] = users_own
        # The program may follow a launcher, as in `env X=1 sh …` or `timeout 60 ./ga.sh`.
        places = len(arguments) if Path(arguments[0]).name in LAUNCHERS else 1
        for place in range(places):
            for_sh = _arguments_for_sh(spec, arguments[place:])
            if for_sh is not None and shutil.which("bash"):
                self.arguments = [*arguments[:place], "bash", "--norc", *for_sh]
                self.environment["POPSIZER_SH"] = Path("/bin/sh").resolve().name
                break
            if place and not LAUNCHER_OPTION.fullmatch(arguments[place]):
                break

    @cached_property
    def _records(self) -> list[str]:
        """They are read once the run is over."""
        try:
            return self._log.read_text(errors="replace").split("\0")[:-1]
        except FileNotFoundError:
            return []

    @property
    def traps_sigterm(self) -> bool:
        return "trap" in self._records

    def ignored_error(self) -> str | None:
        """A program that ended with an error which the script never looked at."""
        for record in self._records:
            if record.startswith("ignored"):
                status, _, command = record.removeprefix("ignored").partition("\x1f")
                if _is_error(int(status), LAST_COMMAND.sub("", command, count=1)):
                    return _describe_crash(int(status), command)
        return None

    def hidden_crash(self, stderr: str) -> str | None:
        """What crashed, in words that can follow a colon. `stderr` is the end of that stream."""
        subshell_answer = 0
        for record in (each for each in self._records if each[0].isdigit()):
            depth, *statuses = map(int, re.findall(r"\d+", record.partition("\x1f")[0]))
            # The last command that was started is the last one of the pipeline.
            pipeline = list(zip(statuses[::-1], record.split("\x1f")[:0:-1], strict=False))
            for from_end, (status, command) in enumerate(pipeline):
                # A loop or a group in a pipeline only passes on the status of its last command.
                passed_on = from_end and status == subshell_answer
                if not passed_on and _is_crash(status, command, from_end == 0, stderr):
                    return _describe_crash(status, command)
            from_tool = depth and pipeline and TOOLS.match(pipeline[0][1])
            subshell_answer = pipeline[0][0] if from_tool else 0
        if report := SH_CRASH_REPORT.search(stderr):
            return f"a shell inside the command reported {report[0]!r}."
        return None


def _is_error(status: int, command: str) -> bool:
    return status not in (0, TIMEOUT_STATUS, 128 + signal.SIGPIPE) and not TOOLS.match(command)


def _is_crash(status: int, command: str, ends_pipeline: bool, stderr: str) -> bool:
    if status - 128 in FAULTS:
        return True
    if not _is_error(status, command):
        return False
    if status in SIGNAL_STATUSES:
        return True
    if ends_pipeline:  # the script can see this status, and may mean to ignore it
        return bool(UNCAUGHT_EXCEPTION.search(stderr))
    return "Broken pipe" not in stderr  # a later `head` had read enough


def _describe_crash(status: int, command: str) -> str:
    if status in SIGNAL_STATUSES:
        return f"inside the shell, {command!r:.120} {describe_exit(128 - status)}."
    return (
        f"inside the shell, {command!r:.120} {describe_exit(status)}. "
        "If that is harmless, write it as { COMMAND 2>/dev/null || true; }."
    )


def _arguments_for_sh(spec: SubjectSpec, arguments: list[str]) -> list[str] | None:
    """What `sh` would be given, if the program is `sh` or a script that it runs."""
    program = arguments[0]
    if Path(program).name in ("sh", "dash"):
        return arguments[1:]
    script = spec.path(program)
    if "/" in program and os.access(script, os.X_OK):
        with suppress(OSError), script.open("rb") as file:
            if first_line := SH_FIRST_LINE.match(file.readline(100)):
                return [*(first_line[1] or b"").decode().split(), *arguments]
    return None
