"""The values that a Python function can reach, found without running it or any hook of theirs."""

import dis
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

MOST_VALUES = 200_000
MOST_INSTALLED_OBJECTS = 3  # in a row; further in lie a library's own affairs
PLAIN = {str, bytes, int, float, bool, type(None)}
WRAPPED = ("__wrapped__", "py_func")  # the function inside a decorator's object, or numba's
INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[2]),
)

Trail = tuple[str, ...]  # the names, keys and indices that lead to a value
Follow = Callable[[Any, str, Any], bool]  # asked of an owner, a name that it has, and its value


def reachable(start: object, follow: Follow = lambda *_: True) -> Iterator[tuple[Trail, Any]]:
    """Nearest first, and the same in a copy that another process got. Installed code is not
    entered, but its objects are."""
    waiting: deque[tuple[Trail, Any, int]] = deque([((), start, 0)])
    entered: dict[int, object] = {}  # holding each keeps its id from being used again
    room = MOST_VALUES
    while waiting:
        trail, value, depth = waiting.popleft()
        yield trail, value
        if is_plain(value) or id(value) in entered:
            continue
        entered[id(value)] = value
        parts = [(name, each) for name, each in _names(value) if follow(value, name, each)]
        is_own = is_users(value if type(value) is FunctionType else type(value))
        depth = 0 if is_own else depth + bool(parts)
        parts += [(str(key), item) for key, item in _items(value)]
        if depth <= MOST_INSTALLED_OBJECTS and len(parts) <= room:
            room -= len(parts)
            waiting += [((*trail, name), each, depth) for name, each in parts]


def is_a(value: object, *kinds: type) -> bool:
    """`isinstance` would ask the object, and a proxy may answer anything."""
    return issubclass(type(value), kinds)


def is_plain(value: Any) -> bool:
    kind = type(value)
    return kind in PLAIN or (kind in (list, tuple) and set(map(type, value)) <= PLAIN)


def is_users(value: Any) -> bool:
    """Of a function, a class or a module."""
    module = value if is_a(value, ModuleType) else sys.modules.get(str(value.__module__))
    if module is None or module is sys.modules["__main__"]:
        return True
    file = attributes_of(module).get("__file__")
    return bool(file) and not str(file).startswith(INSTALLED)


def attributes_of(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    return found


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def attributes_loaded(function: FunctionType) -> set[str]:
    steps = instructions(function.__code__)
    return {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}


def _items(value: Any) -> Iterable[tuple[object, Any]]:
    # Subclasses of list and dict, such as a logbook or a counter, mostly hold results.
    if type(value) is list or is_a(value, tuple):
        return enumerate(value)
    if type(value) is dict:
        if set(map(type, value)) in ({str}, {int}):
            return [(key, value[key]) for key in sorted(value)]
        return enumerate(list(value.items()))
    if is_a(value, partial):
        return [("func", value.func), *enumerate(value.args), *value.keywords.items()]
    if is_a(value, MethodType):
        return [("self", value.__self__), ("func", value.__func__)]
    if is_a(value, BuiltinMethodType):
        return [] if is_a(value.__self__, list, dict) else [("self", value.__self__)]
    if is_a(value, staticmethod, classmethod):
        return [("func", value.__func__)]
    if is_a(value, property):
        return [("get", value.fget), ("set", value.fset)]
    if is_a(value, type):
        return enumerate(value.__bases__)
    return [("class", type(value))] if is_users(type(value)) else []


def _names(value: Any) -> list[tuple[str, Any]]:
    if is_a(value, ModuleType) or (is_a(value, type) and not is_users(value)):
        return []
    named = attributes_of(value) | _slots(value)
    if wrapped := [(name, named[name]) for name in WRAPPED if name in named]:
        named = dict(wrapped[:1]) | (named if is_users(type(value)) else {})
    if type(value) is FunctionType:
        named |= _used_by(value)
    # Python's own entries, such as a class's line number, differ between copies.
    return [
        (name, named[name])
        for name in sorted(filter(lambda name: type(name) is str, named))
        if name[:2] != "__" or name in WRAPPED or type(named[name]) is FunctionType
    ]


def _slots(value: object) -> dict[str, Any]:
    found = {}
    for kind in filter(is_users, type(value).__mro__):
        for name, slot in vars(kind).items():
            if type(slot) is MemberDescriptorType:
                with suppress(AttributeError):  # not assigned yet
                    found[name] = slot.__get__(value)
    return found


def _used_by(function: FunctionType) -> dict[str, Any]:
    code, used = function.__code__, {}
    if is_users(function):
        loaded = {step.argval for step in instructions(code) if step.opname == "LOAD_GLOBAL"}
        used = {name: function.__globals__.get(name) for name in loaded}
        for module in [each for each in used.values() if type(each) is ModuleType]:
            if is_users(module):
                found = vars(module).keys() & attributes_loaded(function)
                used |= {f"{module.__name__}.{name}": vars(module)[name] for name in found}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            used[name] = cell.cell_contents
    last_first = code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1]
    return used | dict(zip(*last_first, strict=False)) | (function.__kwdefaults__ or {})
