"""What can be seen of a Python object's behaviour without running it, as text to compare."""

import dis
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from popsizer.job.subject import code_name


def definition(function: Callable[..., Any]) -> str:
    """Its source and its helpers', and the constants that they use. Lists, dicts, objects and
    whatever the functions assign to are left out, as those may change with every run."""
    if isinstance(function, partial):
        return definition(function.func) + ascii(_arguments(function.args, function.keywords))
    if not isinstance(function, FunctionType):
        return _source(function)
    family, values, assigned = [function], {}, set()
    for member in family:
        steps = list(_instructions(member.__code__))
        assigned |= {s.argval for s in steps if s.opname in ("STORE_GLOBAL", "STORE_DEREF")}
        loaded = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
        used = {name: member.__globals__.get(name) for name in loaded} | closure_of(member)
        for name, value in used.items():
            if isinstance(value, str | int | float | tuple):
                values[name] = _plain(value)
            elif isinstance(value, FunctionType) and value.__module__ == function.__module__:
                family += [value] * (value not in family)
    constants = sorted(item for item in values.items() if item[0] not in assigned)
    own = [(_source(f), _arguments(f.__defaults__, f.__kwdefaults__)) for f in family]
    return ascii([own, constants])


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    return values


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _source(function: Callable[..., Any]) -> str:
    try:
        return inspect.getsource(function if inspect.isroutine(function) else type(function))
    except (OSError, TypeError):
        return code_name(function)


def _arguments(positional: Any, keywords: dict[str, Any] | None) -> Any:
    return _plain((positional, tuple(sorted((keywords or {}).items()))))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [*map(_plain, value)]
    return value if isinstance(value, str | int | float) else None
