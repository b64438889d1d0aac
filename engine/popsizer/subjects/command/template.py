"""A command line with placeholders, split into arguments once and never given to a shell."""

import re
import shlex
from collections.abc import Mapping
from difflib import get_close_matches
from os.path import expanduser

from popsizer.errors import UsageError

PLACEHOLDERS = ("size", "seed", "length", "instance", "workdir")
# `{{name}}` stands for a literal `{name}`, and `${name}` belongs to a shell.
BRACED = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{( *[A-Za-z_]\w* *)\}")
QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.""", re.DOTALL)
SHELL_OPERATOR = re.compile(r"(?<!\S)(?:\d?[<>]|[|&;])\S*|;(?!\S)")
AWK_PROGRAMS = ("{print}", "{next}", "{exit}")


def split_command(command: str) -> list[str]:
    try:
        words = shlex.split(command.replace("\\\n", " "))
    except ValueError as error:
        raise UsageError(f"`command` cannot be split: {str(error).lower()}.", "command") from None
    if not words or not words[0]:
        raise UsageError("`command` names no program.", "command")
    if operator := SHELL_OPERATOR.search(QUOTED.sub("x", command)):
        raise UsageError(
            f"`command` runs without a shell, so {operator[0]!r:.40} would be passed as an "
            "argument. Quote it if that is meant, or write sh -c '…'.",
            "command",
        )
    return [expanduser(word) if word.startswith("~/") else word for word in words]  # noqa: PTH111


def placeholders_in(word: str, option: str) -> set[str]:
    """Other braces, as in awk or JSON, are left alone unless they look like a slip."""
    used = set()
    for match in BRACED.finditer(word):
        if (name := match[2]) in PLACEHOLDERS:
            used.add(name)
        elif name and word not in AWK_PROGRAMS:
            alike = get_close_matches(name.strip().lower(), PLACEHOLDERS, n=1, cutoff=0.75)
            whole_value = re.fullmatch(r"(-*[\w.-]+=)?" + re.escape(match[0]), word)
            if alike or whole_value:
                known = ", ".join(f"{{{known}}}" for known in alike or PLACEHOLDERS)
                raise UsageError(
                    f"--{option} has the unknown placeholder {match[0]:.40}. Use {known}, "
                    "or double the braces to pass them on.",
                    option,
                )
    return used


def fill(word: str, values: Mapping[str, int | str]) -> str:
    return BRACED.sub(lambda match: match[1] or str(values.get(match[2], match[0])), word)
