"""A digest of what can be seen of a Python object's behaviour without running it.

That is its source, its helpers' and the settings that they read. Whatever they write to, such as a
counter, a log or a cache, is left out, as it changes with every run.
"""

import dis
import hashlib
import inspect
import marshal
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import FunctionType, SimpleNamespace
from typing import Any

from popsizer.subjects.python.reachable import (
    WRAPPED,
    attributes_loaded,
    instructions,
    is_a,
    is_plain,
    is_users,
    reachable,
)

STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_FAST")
ITEM_WRITES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
MUTATORS = {"add", "append", "clear", "discard", "extend", "fill", "insert", "pop", "popitem"}
MUTATORS |= {"remove", "reverse", "setdefault", "sort", "update"}

# Runs in this process may alter an object in ways that its code does not show.
_BEFORE_RUNS: dict[str, str] = {}


def definition_digest(function: Callable[..., Any]) -> str:
    digest = _present_digest(function)
    return _BEFORE_RUNS.get(digest, digest)


def discount_runs(function: Callable[..., Any], digest_before: str) -> None:
    """As the runs have left it, it still counts as the object that it was."""
    _BEFORE_RUNS[_present_digest(function)] = digest_before


def _present_digest(function: Callable[..., Any]) -> str:
    read: set[str] = set()
    written: set[str] = set()
    for _, value in reachable(function, _holds_settings):
        if type(value) is FunctionType and is_users(value):
            read |= attributes_loaded(value)
            written |= set() if value.__name__.endswith("init__") else _written_names(value)

    def is_setting(owner: Any, name: str, value: Any) -> bool:
        # A library may call a method or an operator that the user's code never names.
        used = (
            type(owner) is FunctionType or name in read or is_a(value, property) or callable(value)
        )
        unwritten = name.rpartition(".")[2] not in written
        return used and unwritten and _holds_settings(owner, name, value)

    digest = hashlib.sha256()
    for trail, value in reachable(function, is_setting):
        if (content := _content(value)) is not None:
            digest.update(ascii((trail, len(content))).encode() + content)
    return digest.hexdigest()


def _holds_settings(owner: Any, name: str, value: Any) -> bool:
    """Installed code's objects keep state of their own, but a DEAP toolbox holds partials."""
    if name in WRAPPED or is_a(value, partial) or type(owner) in (Namespace, SimpleNamespace):
        return True
    return is_users(owner if is_a(owner, FunctionType, type) else type(owner))


def _content(value: Any) -> bytes | None:
    if is_plain(value):
        return marshal.dumps(value, 2)  # later versions depend on reference counts
    if is_a(value, Number, Enum, PurePath, range):
        return ascii(value).encode()
    if type(value).__name__ == "ndarray" and not value.dtype.hasobject:
        return ascii(value.shape).encode() + bytes(value.tobytes())
    if type(value) is FunctionType:
        with suppress(OSError):  # typed at a prompt
            if is_users(value):
                return ascii(inspect.getsource(value.__code__)).encode()
        return ascii(value.__qualname__).encode()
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
