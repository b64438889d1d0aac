"""The kinds of value that [[gas]] and [[problems]] tables share: names, lists and grids."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice, product
from typing import Any

from popsizer.errors import UsageError
from popsizer.job import SubjectSpec
from popsizer.job.options import options_of, parse_options, parse_value, text
from popsizer.job.params import Params, ParamValue, describe_params
from popsizer.job.subject import Code, code_name
from popsizer.text import one_line

MOST_CELLS = 10_000
TOO_MANY_CELLS = f"A study takes at most {MOST_CELLS:,} cells."
LONGEST_NAME = 60
SUBJECT_KEYS = options_of(SubjectSpec)

type Options = dict[str, Any]


def is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping)


def as_list(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    return list(value) if is_list(value) else [value]


def listed(key: str, value: Any) -> list[Any]:
    """Like `as_list`, but refuses a list that is empty or longer than any study can use."""
    values = list(islice(value, MOST_CELLS + 1)) if is_list(value) else [value]
    if not 0 < len(values) <= MOST_CELLS:
        raise UsageError(f"{key} must list 1 to {MOST_CELLS:,} values.")
    return values


def parse_name(value: Any) -> str:
    name = one_line(parse_value("name", text, value), LONGEST_NAME)
    if not name:
        raise UsageError("The name is blank.")
    return name


def name_of_code(code: Code) -> str:
    """`f` for `file.py:f`. A built-in's name stays as it is."""
    return parse_name(code_name(code).rpartition(":")[2])


def subject_values(options: Options) -> Options:
    return parse_options(SubjectSpec, {k: v for k, v in options.items() if k in SUBJECT_KEYS})


def grid_points(axes: Mapping[str, list[ParamValue]]) -> list[Params]:
    """Every combination of one value for each key, in the order written."""
    if math.prod(map(len, axes.values())) > MOST_CELLS:
        raise UsageError(TOO_MANY_CELLS)
    for key, values in axes.items():
        # With its type, because true and 1 are equal to Python.
        if len({(isinstance(value, bool), value) for value in values}) < len(values):
            raise UsageError(f"{key} lists a value twice.")
    return [tuple(zip(axes, point, strict=True)) for point in product(*axes.values())]


def with_values(name: str, values: Params) -> str:
    """The name of one point of a grid, such as `sga (tournament=4)`."""
    return one_line(f"{name} ({describe_params(values)})") if values else name
