"""The parameters of a GA: names with plain values, such as `mutation=0.01`."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

from popsizer.job.options import text

ParamValue = bool | int | float | str
Params = tuple[tuple[str, ParamValue], ...]  # sorted by name

MOST_PARAMS = 100
# popsizer gives a GA these itself, as keywords or as placeholders in a command.
RESERVED = ("size", "seed", "length", "instance", "workdir", "problem")


def parse_params(given: Any) -> Params:
    """Read a mapping, (name, value) pairs, or `KEY=VALUE` texts as the command line gives them."""
    if isinstance(given, Mapping):
        given = list(given.items())
    elif not isinstance(given, list | tuple):
        given = [given]
    if len(given) > MOST_PARAMS:
        raise ValueError(f"at most {MOST_PARAMS} parameters")
    params: dict[str, ParamValue] = {}
    for name, value in map(_pair, given):
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError("KEY=VALUE with a KEY of letters, digits and _")
        if name in RESERVED:
            raise ValueError(f"a parameter other than {name}, which popsizer sets itself")
        if name in params:
            raise ValueError(f"one value for {name}")
        params[name] = _plain(value)
    return tuple(sorted(params.items()))


def _pair(item: Any) -> tuple[Any, Any]:
    if isinstance(item, list | tuple) and len(item) == 2:
        return item[0], item[1]
    if not (isinstance(item, str) and "=" in item):
        raise ValueError("KEY=VALUE")
    name, _, written = item.partition("=")
    return name.strip(), _typed(written.strip())


def _typed(written: str) -> Any:
    """`3`, `.5` and `true` are a number or a truth value; `"3"` and all else are text."""
    if written.lower() in ("true", "false"):
        return written.lower() == "true"
    with suppress(ValueError):
        return int(written)
    with suppress(ValueError):
        return json.loads(written) if written.startswith('"') else float(written)
    return written


def _plain(value: Any) -> ParamValue:
    """The value as one that a session file can hold. numpy's numbers become Python's."""
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        if abs(int(value)) < 2**63:
            return int(value)
    elif isinstance(value, Real):
        if math.isfinite(value):
            return float(value)
    else:
        with suppress(ValueError):
            return text(value)
    raise ValueError("KEY=VALUE with a VALUE that is a finite number, text, true or false")


def param_text(value: ParamValue) -> str:
    """The value as a command's argument or a table's cell."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe_params(params: Params) -> str:
    return ", ".join(f"{name}={param_text(value)}" for name, value in params)
