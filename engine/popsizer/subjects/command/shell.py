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
from pathlib import Path

from popsizer.job.subject import SubjectSpec
from popsizer.processes.groups import describe_exit

RECORDER = Path(__file__).with_name("statuses.bash")
SH_FIRST_LINE = re.compile(rb"#! *(?:/usr)?/bin/(?:env +)?(?:da)?sh(?: +(-\w+))? *\n")
FAULTS = {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL}
TIMEOUT_STATUS = 124  # of the `timeout` program, whose limit the user chose
# For these, a status other than 0 is an answer, such as "no match", and not a crash.
TOOLS = re.compile(
    r"(\w+=\S* +)*(\S*/)?(\w*grep|rg|ls|cat|diff|cmp|find|which|type|command|read|test|\[\[?|\(\(|"
    r"wait|kill|echo|printf|yes|tr|head|tail|sed|[gm]?awk|expr|xargs|ps|rm|true|false|exit)(\s|$)"
)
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
        for_sh = _arguments_for_sh(spec, arguments)
        if for_sh is not None and shutil.which("bash"):
            self.arguments = ["bash", "--norc", *for_sh]
            self.environment["POPSIZER_SH"] = Path("/bin/sh").resolve().name

    def _records(self) -> list[str]:
        try:
            return self._log.read_text(errors="replace").split("\0")[:-1]
        except FileNotFoundError:
            return []

    @property
    def traps_sigterm(self) -> bool:
        return "trap" in self._records()

    def hidden_crash(self, stderr: str) -> str | None:
        """What crashed, in words that can follow a colon. `stderr` is the end of that stream."""
        for record in self._records():
            written, *commands = record.split("\x1f")
            statuses = [int(status) for status in re.findall(r"\d+", written)]
            # The last command that was started is the last one of the pipeline.
            pipeline = zip(reversed(statuses), reversed(commands), strict=False)
            for from_end, (status, command) in enumerate(pipeline):
                script_can_see_it = from_end == 0 and not UNCAUGHT_EXCEPTION.search(stderr)
                if _is_crash(status, command, script_can_see_it):
                    ending = describe_exit(128 - status if 128 < status < 160 else status)
                    return f"inside the shell, {command!r:.120} {ending}."
        if report := SH_CRASH_REPORT.search(stderr):
            return f"a shell inside the command reported {report[0]!r}."
        return None


def _is_crash(status: int, command: str, script_can_see_it: bool) -> bool:
    """A script is trusted with a plain exit status that it can see, as in `./ga || true`."""
    if status - 128 in FAULTS:
        return True
    if status in (0, TIMEOUT_STATUS, 128 + signal.SIGPIPE) or TOOLS.match(command):
        return False
    return 128 < status < 160 or not script_can_see_it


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
