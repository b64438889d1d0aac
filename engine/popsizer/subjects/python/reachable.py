"""The values that a Python function can reach, found without running it or any hook of theirs."""

import dis
import os
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

MOST_VALUES = 200_000
MOST_INSTALLED_OBJECTS = 3  # in a row; deeper ones are a library's internals
PLAIN = {str, bytes, int, float, bool, type(None)}
WRAPPED = ("__wrapped__", "py_func")  # the function inside a decorator's object, or numba's
INSTALLED = (
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[2]),
)

Trail = tuple[str, ...]  # the names, keys and indices that lead to a value


def is_a(value: object, *kinds: type) -> bool:
    """`isinstance` would ask the object, and a proxy may answer anything."""
    return issubclass(type(value), kinds)


def is_plain(value: Any) -> bool:
    kind = type(value)
    return kind in PLAIN or (kind in (list, tuple) and set(map(type, value)) <= PLAIN)


class Reachable:
    """Yields (trail, value), nearest first, and the same for a copy in another process.

    It enters the objects of installed packages, but not their code.
    """

    def __init__(self, start: Any) -> None:
        self._start = start
        inner = start.func if is_a(start, partial) else start
        self._own_package = str(getattr(inner, "__module__", None)).partition(".")[0]
        listed = {Path(each).absolute() for each in os.getenv("PYTHONPATH", "").split(os.pathsep)}
        own = {Path.cwd(), Path(sys.path[0]).absolute()}
        self._libraries = tuple(f"{folder}/" for folder in listed - own)

    def is_users(self, value: Any) -> bool:
        """True if this function, class or module is defined in the user's code."""
        module = value if is_a(value, ModuleType) else sys.modules.get(str(value.__module__))
        if module is None or module is sys.modules["__main__"]:
            return True
        names = _attributes(module)
        file = str(names.get("__file__") or "")
        is_own = str(names.get("__name__")).partition(".")[0] == self._own_package
        is_library = file.startswith(self._libraries) and not is_own
        return bool(file) and not (file.startswith(INSTALLED) or is_library)

    def __iter__(self) -> Iterator[tuple[Trail, Any]]:
        waiting: deque[tuple[Trail, Any, int]] = deque([((), self._start, 0)])
        entered: dict[int, object] = {}  # Holding each keeps its id from being used again.
        room = MOST_VALUES
        while waiting:
            trail, value, depth = waiting.popleft()
            yield trail, value
            if is_plain(value) or id(value) in entered or is_a(value, ModuleType):
                continue
            entered[id(value)] = value
            is_own = self.is_users(value if is_a(value, FunctionType, type) else type(value))
            parts = self._names(value, is_own)
            depth = 0 if is_own else depth + bool(parts)
            parts += [(str(key), item) for key, item in _items(value, is_own)]
            if depth <= MOST_INSTALLED_OBJECTS and len(parts) <= room:
                room -= len(parts)
                waiting += [((*trail, name), each, depth) for name, each in parts]

    def _names(self, value: Any, is_own: bool) -> list[tuple[str, Any]]:
        named = _attributes(value)
        if wrapped := [(name, named[name]) for name in WRAPPED if name in named]:
            named = dict(wrapped[:1]) | (named if self.is_users(type(value)) else {})
        elif not is_own and (is_a(value, type) or _is_machinery(value)):
            named = {}
        if type(value) is FunctionType:
            named |= (self._globals(value) if is_own else {}) | _bound_values(value)
        # Python's own entries, such as a class's line number, differ between copies.
        return [
            (name, named[name])
            for name in sorted(name for name in named if type(name) is str)
            if name[:2] != "__" or name in WRAPPED or type(named[name]) is FunctionType
        ]

    def _globals(self, function: FunctionType) -> dict[str, Any]:
        """Those that it uses, also as attributes of the user's other modules."""
        codes = [function.__code__]
        for code in codes:
            codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        steps = (step for code in codes for step in dis.get_instructions(code))
        loaded = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        used = {name: function.__globals__.get(name) for name in loaded}
        for module in list(used.values()):
            if type(module) is ModuleType and self.is_users(module):
                found = vars(module).keys() & {name for code in codes for name in code.co_names}
                used |= {f"{module.__name__}.{name}": vars(module)[name] for name in found}
        return used


def _is_machinery(value: object) -> bool:
    """True for the standard library's objects, such as loggers, which hold no settings of a GA."""
    package = str(type(value).__module__).partition(".")[0]
    return package in sys.stdlib_module_names and not type(value).__name__.endswith("Namespace")


def _attributes(value: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for kind in type(value).__mro__:
        slots = vars(kind).get("__slots__", ())
        for name in [slots] if type(slots) is str else slots:
            with suppress(AttributeError, KeyError):  # It may not be assigned yet.
                found[name] = vars(kind)[name].__get__(value)
    return found


def _bound_values(function: FunctionType) -> dict[str, Any]:
    """Its closure and its default arguments."""
    code, bound = function.__code__, {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It may not be assigned yet.
            bound[name] = cell.cell_contents
    last_first = code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1]
    return bound | dict(zip(*last_first, strict=False)) | (function.__kwdefaults__ or {})


def _items(value: Any, is_own: bool) -> Iterable[tuple[object, Any]]:
    if type(value) is list or is_a(value, tuple):
        return enumerate(value)
    if is_a(value, dict):
        items = list(dict.items(value))
        return sorted(items) if {type(k) for k, _ in items} in ({str}, {int}) else enumerate(items)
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
    return [("class", type(value))] if is_own and type(value) is not FunctionType else []
