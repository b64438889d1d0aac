"""A digest of what can be seen of a Python object's behaviour without running it.

That is its source, its helpers' and the settings that they read. Whatever they write to, such as a
counter, a log or a cache, is left out, as it changes with every run.
"""

import dis
import hashlib
import inspect
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import FunctionType, SimpleNamespace
from typing import Any

from popsizer.subjects.reachable import instructions, is_users, reachable

STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_FAST")
ITEM_WRITES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
MUTATORS = {"add", "append", "clear", "discard", "extend", "fill", "insert", "pop", "popitem"}
MUTATORS |= {"remove", "reverse", "setdefault", "sort", "update"}


def definition_digest(function: Callable[..., Any]) -> str:
    written: set[str] = set()
    for _, value in reachable(function, _holds_settings):
        if isinstance(value, FunctionType) and is_users(value) and value.__name__ != "__init__":
            written |= _written_names(value)

    def is_setting(owner: Any, name: str, value: Any) -> bool:
        return name.rpartition(".")[2] not in written and _holds_settings(owner, name, value)

    digest = hashlib.sha256()
    for trail, value in reachable(function, is_setting):
        if (text := _text_of(value)) is not None:
            digest.update(ascii((trail, text)).encode())
    return digest.hexdigest()


def _holds_settings(owner: Any, name: str, value: Any) -> bool:
    """Installed code's objects keep state of their own, but a DEAP toolbox holds partials."""
    if isinstance(owner, FunctionType | type):
        return is_users(owner)
    plain = type(owner) in (Namespace, SimpleNamespace)
    return plain or is_users(type(owner)) or isinstance(value, partial)


def _text_of(value: Any) -> str | None:
    if isinstance(value, str | bytes | Number | Enum | PurePath | range):
        return repr(value)
    if type(value).__name__ == "ndarray" and not value.dtype.hasobject:
        return f"{value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, FunctionType):
        with suppress(OSError):  # typed at a prompt
            if is_users(value):
                return inspect.getsource(value)
        return value.__qualname__
    return None


def _written_names(function: FunctionType) -> set[str]:
    """In `self.log[i] = x` or `log.append(x)`, the names start where the write does."""

    def start(step: dis.Instruction) -> tuple[int | None, ...]:
        return step.positions[::2] if step.positions else ()

    steps = list(instructions(function.__code__))
    writes = {
        start(step)
        for step in steps
        if step.opname in ITEM_WRITES
        or (step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in MUTATORS)
    }
    return {
        step.argval
        for step in steps
        if step.opname in STORES or (step.opname in LOADS and start(step) in writes)
    }
