"""A command line with placeholders, split into arguments once and never given to a shell."""

import re
import shlex
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from os.path import expanduser

from popsizer.errors import UsageError
from popsizer.job.params import ParamValue, param_text

PLACEHOLDERS = ("size", "seed", "length", "instance", "workdir")
# `{{name}}` stands for a literal `{name}`, and `${name}` belongs to a shell.
BRACED = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{( *[^\W\d]\w* *)\}")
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


def placeholders_in(word: str, option: str, params: Collection[str] = ()) -> set[str]:
    """Other braces, as in awk or JSON, are left alone unless they look like a typing mistake.

    Where there are parameters, any other `{name}` is taken for one whose value was forgotten.
    """
    used = set()
    known = [*PLACEHOLDERS, *params]
    for match in BRACED.finditer(word):
        if (name := match[2]) in known:
            used.add(name)
        elif name and match[0] not in AWK_PROGRAMS:
            alike = get_close_matches(name.strip().lower(), known, n=1, cutoff=0.75)
            whole_value = re.fullmatch(r"(-*[\w.-]+=)?" + re.escape(match[0]), word)
            if alike or whole_value or params:
                listed = ", ".join(f"{{{each}}}" for each in alike or known)
                raise UsageError(
                    f"`{option}` has the unknown placeholder {match[0]:.40}. Use {listed}, give "
                    "it a value with `params`, or double the braces to pass them on.",
                    option,
                )
    return used


def fill(word: str, values: Mapping[str, ParamValue]) -> str:
    return BRACED.sub(lambda match: match[1] or param_text(values.get(match[2], match[0])), word)


def fill_params(word: str, params: Mapping[str, ParamValue]) -> str:
    """The word as a template with only popsizer's own placeholders left."""

    def replace(match: re.Match[str]) -> str:
        if match[2] not in params:
            return match[0]
        return re.sub(r"\{\w+\}", r"{\g<0>}", param_text(params[match[2]]))

    return BRACED.sub(replace, word)
