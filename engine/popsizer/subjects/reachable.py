"""The values that a Python function can reach, found without running it."""

import dis
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

MOST_VALUES = 200_000
INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)

Trail = tuple[str, ...]  # the names, keys and indices that lead to a value
Follow = Callable[[Any, str, Any], bool]  # asked of an owner, a name that it has, and its value


def reachable(start: object, follow: Follow = lambda *_: True) -> Iterator[tuple[Trail, Any]]:
    """Nearest first, and the same in a copy that another process got. Installed code is not
    entered, but its objects are."""
    waiting: deque[tuple[Trail, Any]] = deque([((), start)])
    entered: dict[int, object] = {}  # holding each keeps its id from being used again
    room = MOST_VALUES
    while waiting:
        trail, value = waiting.popleft()
        yield trail, value
        if id(value) not in entered and room > 0:
            entered[id(value)] = value
            items = [((*trail, str(key)), item) for key, item in _items(value)]
            names = [((*trail, n), each) for n, each in _names(value) if follow(value, n, each)]
            waiting += [*names, *items][:room]
            room -= len(names) + len(items)


def is_users(value: FunctionType | type | ModuleType) -> bool:
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    if module is None or module.__name__ == "__main__":
        return True
    file = vars(module).get("__file__")
    return bool(file) and not str(file).startswith(INSTALLED)


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def _items(value: Any) -> Iterable[tuple[object, Any]]:
    if isinstance(value, list | tuple):
        return enumerate(value)
    if isinstance(value, dict):
        pairs = enumerate(value.copy().items())
        return [(key if type(key) in (str, int) else place, item) for place, (key, item) in pairs]
    if isinstance(value, partial):
        return [("func", value.func), *enumerate(value.args), *value.keywords.items()]
    if isinstance(value, MethodType):
        return [("self", value.__self__), ("func", value.__func__)]
    if isinstance(value, staticmethod | classmethod):
        return [("func", value.__func__)]
    if isinstance(value, type):
        return enumerate(value.__bases__)
    return [("class", type(value))] if is_users(type(value)) else []


def _names(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, FunctionType):
        named = _used_by(value)
    elif isinstance(value, ModuleType) or (isinstance(value, type) and not is_users(value)):
        return []
    else:
        named = dict(getattr(value, "__dict__", {}))
    # Python's own entries, such as a class's line number, differ between copies.
    kept = (name for name in named if name[:2] != "__" or name in ("__init__", "__call__"))
    return [(name, named[name]) for name in sorted(kept)]


def _used_by(function: FunctionType) -> dict[str, Any]:
    code, used = function.__code__, {}
    if is_users(function):
        steps = list(instructions(code))
        loaded = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        used = {name: function.__globals__.get(name) for name in loaded}
        attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
        for module in [each for each in used.values() if type(each) is ModuleType]:
            if is_users(module):
                found = vars(module).keys() & attributes
                used |= {f"{module.__name__}.{name}": vars(module)[name] for name in found}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            used[name] = cell.cell_contents
    last_first = code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1]
    return used | dict(zip(*last_first, strict=False)) | (function.__kwdefaults__ or {})
