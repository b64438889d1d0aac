"""Naming an option in a message the way that its reader would write it.

The engine writes an option as its Python keyword in backticks: `max_size`, `max_size=55` or
`method="garl"`. A Python caller reads that as it is. The command line, study files and forms pass
each message through one of the functions here.

Indented lines are left alone, because that is how messages quote a user's own output.
"""

import re
from collections.abc import Callable

_OPTION = re.compile(r'`([a-z][a-z_]*)(?:=("?)([^`"\n]+)\2)?`')
_OTHER_FLAGS = {"params": "--set"}


def flag(name: str) -> str:
    """The command line's spelling of a keyword."""
    return _OTHER_FLAGS.get(name) or "--" + name.replace("_", "-")


def as_flags(message: str) -> str:
    """For the command line: `max_size=55` becomes --max-size 55."""

    def spell(found: re.Match[str]) -> str:
        name, _, value = found.groups()
        return flag(name) if value in (None, "True") else f"{flag(name)} {value}"

    return _respell(message, spell)


def as_keys(message: str) -> str:
    """For a study file: `max_size=55` becomes max_size = 55."""
    return _respell(
        message, lambda found: found[0].strip("`").replace("=True", "=true").replace("=", " = ", 1)
    )


def as_fields(message: str) -> str:
    """For a form, or a screen that leads to one: `max_size=55` becomes max-size 55."""

    def spell(found: re.Match[str]) -> str:
        name, _, value = found.groups()
        label = name.replace("_", "-")
        return label if value in (None, "True") else f"{label} {value}"

    return _respell(message, spell)


def _respell(message: str, spell: Callable[[re.Match[str]], str]) -> str:
    lines = message.split("\n")
    return "\n".join(line if line[:1].isspace() else _OPTION.sub(spell, line) for line in lines)
