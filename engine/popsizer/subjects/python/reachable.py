"""The values that a Python function can reach, found without running it.

Each has a trail of names. Saved digests and the seeds of generators depend on those, so they must
stay as they are.
"""

import dis
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, CodeType, FunctionType, LazyImportType, MethodType, ModuleType
from typing import Any

from popsizer.subjects.python.origin import Origins

MOST_VALUES = 200_000
MOST_INSTALLED_OBJECTS = 3  # in a row; deeper ones are a library's internals
PLAIN = {str, bytes, int, float, bool, type(None)}
WRAPPED = ("__wrapped__", "py_func")  # the function inside a decorator's object, or numba's

type Trail = tuple[str, ...]  # the names, keys and indices that lead to a value


def is_plain(value: Any) -> bool:
    kind = type(value)
    return kind in PLAIN or (kind in (list, tuple) and set(map(type, value)) <= PLAIN)


def reachable(start: Any, origins: Origins) -> Iterator[tuple[Trail, Any]]:
    """Nearest first, and the same for a copy. It enters a library's objects, but not its code."""
    waiting: deque[tuple[Trail, Any, int]] = deque([((), start, 0)])
    entered: dict[int, object] = {}  # Holding each keeps its id from being used again.
    room = MOST_VALUES
    while waiting:
        trail, value, depth = waiting.popleft()
        yield trail, value
        if is_plain(value) or id(value) in entered:
            continue
        entered[id(value)] = value
        with suppress(Exception):  # A proxy may answer anything.
            is_own = origins.is_users(value)
            names = _names(value, origins)
            depth = 0 if is_own else depth + bool(names)
            parts = [*names, *_items(value, is_own)]
            if depth <= MOST_INSTALLED_OBJECTS and len(parts) <= room:
                room -= len(parts)
                waiting += [((*trail, str(name)), each, depth) for name, each in parts]


def _names(value: Any, origins: Origins) -> list[tuple[str, Any]]:
    """Its attributes as pickle would save them, and the variables that a function uses."""
    state: Any = vars(value) if isinstance(value, type) else object.__getstate__(value)
    named = {**(state[0] or {}), **state[1]} if type(state) is tuple else {**(state or {})}
    named.pop("__annotate_func__", None)
    wrapped = [(name, named[name]) for name in WRAPPED if name in named]
    if (wrapped and not origins.is_users(type(value))) or not origins.holds_settings(value):
        named = dict(wrapped[:1])
    if type(value) is FunctionType:
        named |= _variables(value, origins)
    # Python's own entries, such as a class's line number, differ between copies.
    return [
        (name, each)
        for name, each in sorted(named.items())
        if name[:2] != "__" or name in WRAPPED or type(each) is FunctionType
    ]


def _variables(function: FunctionType, origins: Origins) -> dict[str, Any]:
    code = function.__code__
    used: dict[str, Any] = {}
    codes = [code] if origins.is_users(function) else []
    for each in codes:
        codes += [inner for inner in each.co_consts if type(inner) is CodeType]
        loaded = (step.argval for step in dis.Bytecode(each) if step.opname == "LOAD_GLOBAL")
        used |= {name: _look_up(function.__globals__, name) for name in loaded}
    attributes = {*each.co_names for each in codes}
    modules = [each for each in used.values() if type(each) is ModuleType]
    for module in modules:
        for name in attributes:
            if (path := f"{module.__name__}.{name}") in sys.lazy_modules:
                getattr(module, name, None)  # This imports it.
            if name in vars(module) and path not in used and origins.is_users(module):
                used[path] = _look_up(vars(module), name)
                if type(used[path]) is ModuleType:
                    modules.append(used[path])
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It may not be assigned yet.
            used[name] = cell.cell_contents
    last_first = code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1]
    return used | dict(zip(*last_first, strict=False)) | (function.__kwdefaults__ or {})


def _look_up(names: dict[str, Any], name: str) -> Any:
    """Carry out a `lazy import` now, as a run would. It must not draw from that run's seed."""
    if type(names.get(name)) is LazyImportType:
        with suppress(Exception):  # The GA may never use a module that is not installed.
            names[name] = names[name].resolve()
    return names.get(name)


def _items(value: Any, is_own: bool) -> Iterable[tuple[object, Any]]:
    match value:
        case _ if type(value) is list or isinstance(value, tuple):
            return enumerate(value)
        case dict() | frozendict():
            keys, items = set(map(type, value)), list(value.items())
            return sorted(items) if keys in ({str}, {int}) else enumerate(items)
        case partial():
            return [("func", value.func), *enumerate(value.args), *value.keywords.items()]
        case MethodType():
            return [("self", value.__self__), ("func", value.__func__)]
        case BuiltinMethodType() if not isinstance(value.__self__, list | dict):
            return [("self", value.__self__)]
        case staticmethod() | classmethod():
            return [("func", value.__func__)]
        case property():
            return [("get", value.fget), ("set", value.fset)]
        case type():
            return enumerate(value.__bases__)
    is_instance = is_own and type(value) not in (FunctionType, ModuleType)
    return [("class", type(value))] if is_instance else []
