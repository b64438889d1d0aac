"""Which files a command is made of."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.files import file_digest
from popsizer.job.subject import SubjectSpec
from popsizer.subjects.command.template import fill, placeholders_in
from popsizer.subjects.python.loading import find_module, source_digests

# Any other file among the arguments may be one that the program writes.
SCRIPTS = {".py", ".sh", ".bash", ".r", ".jl", ".m", ".pl", ".rb", ".js", ".lua", ".awk", ".jar"}
SETTINGS = {".params", ".properties", ".cfg", ".conf", ".ini", ".toml", ".yaml", ".yml"}
PROGRAMS = {"", ".out", ".exe"}
PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!")
SHELL_START = re.compile(rb"#!.*\b(ba|da|k|z)?sh\b")
WRITTEN = re.compile(r"""(?:>|\s-o|\btee|\b(?:cp|mv|sed -i)\b.*(?= \S))\s*['"]?([^\s'";&|]+)""")
LONGEST_WRAPPER = 1 << 16
SYSTEM_FOLDERS = ("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/")
OUTPUT_FLAG = re.compile(r"-o|-+(out|log|save|result)[\w-]*|\d?>+")


def command_fingerprint(spec: SubjectSpec, words: list[str]) -> dict[str, str]:
    """Digests of the program, of the scripts, programs and settings among its arguments, and of
    the code that a shell script among those names."""
    fixed = {"length": spec.length} if spec.length else {}
    program, *arguments = (fill(word, fixed) for word in words)
    digests = {}
    if not placeholders_in(words[0], "command") - fixed.keys():
        digests[program] = file_digest(_find_program(spec, program))
    named = dict(_named_code(spec, [program, *arguments]))
    for script in list(named.values()):
        named |= _wrapped_code(spec, script)
    for name, file in named.items():
        digests |= source_digests(spec, file) if file.suffix == ".py" else {name: file_digest(file)}
    return {os.path.normpath(name): digest for name, digest in digests.items()}


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  pathlib raises on a name that is too long


def _find_program(spec: SubjectSpec, program: str) -> Path:
    here = spec.path(program)
    if found := shutil.which(here if "/" in program else program):
        return Path(found)
    if not _is_file(here):
        hint = " To set a variable, start with env." if "=" in program else ""
        place = f"at {here}" if "/" in program else "on the PATH"
        raise PopsizerError(f"The program {program!r} was not found {place}.{hint}")
    if "/" not in program:
        raise PopsizerError(f"The program {program!r} is not on the PATH. Write ./{program}.")
    raise PopsizerError(f"{here} is not executable. Use chmod +x, or name its interpreter.")


def _on_the_users_path(name: str) -> str | None:
    """A program after `timeout` or `env`. The system's are left out: any word may name one."""
    found = name.isprintable() and "/" not in name and shutil.which(name)
    return found if found and not found.startswith(SYSTEM_FOLDERS) else None


def _named_code(
    spec: SubjectSpec, words: list[str], search_path: bool = True
) -> Iterator[tuple[str, Path]]:
    """Words that are no file are split further, to see inside `--config=…` and `sh -c '…'`."""
    names: list[str] = []
    for word in words:
        names += [word] if _is_file(spec.path(word)) else re.findall(r"[^\s'\";=]+", word)
    folder = ""
    for before, name in zip(["", *names], names, strict=False):
        if before == "cd":
            folder = name
        name = os.path.join(folder, name)  # noqa: PTH118
        file = spec.path(name)
        if search_path and (found := _on_the_users_path(name)) and not _is_file(file):
            yield found, Path(found)
        elif before == "-m" and (module := find_module(name, [spec.directory])):
            yield name, module
        elif name != spec.read and not OUTPUT_FLAG.fullmatch(before) and _is_code(file):
            yield name, file


def _head(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(LONGEST_WRAPPER)
    return b""


def _is_code(file: Path) -> bool:
    if not _is_file(file):
        return False
    suffix = file.suffix.lower()
    if suffix in SCRIPTS | SETTINGS:
        return True
    # On a Windows or a shared disk, every file may be executable.
    executable = os.access(file, os.X_OK)
    return executable and (suffix in PROGRAMS or _head(file).startswith(PROGRAM_STARTS))


def _wrapped_code(spec: SubjectSpec, script: Path) -> dict[str, Path]:
    """Not what it writes, nor any settings, as a wrapper often makes those for each run."""
    head = _head(script)
    if script.suffix not in (".sh", ".bash") and not SHELL_START.match(head):
        return {}
    text = re.sub(r"(?m)(^|\s)#.*", "", os.fsdecode(head.replace(b"\0", b"")))
    # A path that starts with a variable or $(dirname "$0") is mostly beside the script.
    beside = os.path.relpath(script.parent, spec.directory)
    text = re.sub(r"""\$(\(.*?\)|\{.*?\}|\w+)"?/""", lambda _: f"{beside}/", text)
    written = {Path(name).name for name in WRITTEN.findall(text)}
    return {
        name: file
        for name, file in _named_code(spec, [text], search_path=False)
        if file.suffix.lower() not in SETTINGS and file.name not in written
    }
