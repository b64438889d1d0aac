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
from popsizer.subjects.mentioned import SCRIPTS, SYSTEM_FOLDERS, mentioned_files
from popsizer.subjects.python.loading import find_module, source_digests


def command_fingerprint(spec: SubjectSpec, words: list[str]) -> dict[str, str]:
    """Digests of the program, and of the scripts and programs among its arguments."""
    fixed = {"length": spec.length} if spec.length else {}
    program, *arguments = (fill(word, fixed) for word in words)
    digests = {}
    if not placeholders_in(words[0], "command") - fixed.keys():
        digests[program] = file_digest(_find_program(spec, program))
    for name, file in _named_code(spec, _names_in(spec, [program, *arguments])):
        digests |= source_digests(spec, file) if file.suffix == ".py" else {name: file_digest(file)}
    return {os.path.normpath(name): digest for name, digest in digests.items()}


def command_inputs(spec: SubjectSpec, words: list[str]) -> dict[str, str]:
    """Digests of every file among the arguments, and of those that the command's code mentions."""
    names = [name for name in _names_in(spec, words) if name != spec.read]
    return mentioned_files(spec, " ".join(words), [*names, *command_fingerprint(spec, words)])


def _find_program(spec: SubjectSpec, program: str) -> Path:
    here = spec.path(program)
    if found := shutil.which(here if "/" in program else program):
        return Path(found)
    if not here.is_file():
        hint = " To set a variable, start with env." if "=" in program else ""
        place = f"at {here}" if "/" in program else "on the PATH"
        raise PopsizerError(f"The program {program!r} was not found {place}.{hint}")
    if "/" not in program:
        raise PopsizerError(f"The program {program!r} is not on the PATH. Write ./{program}.")
    raise PopsizerError(f"{here} is not executable. Use chmod +x, or name its interpreter.")


def _names_in(spec: SubjectSpec, words: list[str]) -> list[str]:
    """A word that is no file is split further, to see inside `--config=…` and `sh -c '…'`."""
    names: list[str] = []
    for word in words:
        names += [word] if spec.path(word).is_file() else re.findall(r"[^\s'\";=]+", word)
    return names


def _named_code(spec: SubjectSpec, names: list[str]) -> Iterator[tuple[str, Path]]:
    for before, name in zip(["", *names], names, strict=False):
        file = spec.path(name)
        if before == "-m" and (module := find_module(name, [spec.directory])):
            yield name, module
        elif file.is_file():
            if file.suffix.lower() in SCRIPTS or _is_program(file):
                yield name, file
        elif found := _on_the_users_path(name):
            yield found, Path(found)


def _on_the_users_path(name: str) -> str | None:
    """A program after `timeout` or `env`. The system's are left out: any word may name one."""
    found = name.isprintable() and "/" not in name and shutil.which(name)
    return found if found and not found.startswith(SYSTEM_FOLDERS) else None


def _is_program(file: Path) -> bool:
    """Judged by its first bytes, as on a Windows or a shared disk every file may be executable."""
    with suppress(OSError), file.open("rb") as opened:
        return opened.read(4).startswith((b"\x7fELF", b"\xcf\xfa\xed\xfe", b"#!"))
    return False
