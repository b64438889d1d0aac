"""The options as typed keywords, so that editors and type checkers know them.

A test keeps these in step with the declarations in `goal.py` and `subject.py`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, get_args

from popsizer.job.params import ParamValue
from popsizer.job.subject import Code

FilePath = str | Path
MethodName = Literal["certified", "garl", "pb", "bisection"]
GaName = Literal["sga", "ltga", "dsmga2"]


class GoalOptions(TypedDict, total=False):
    """What a sizing is to find, and by which method."""

    method: MethodName
    target: float
    delta: float
    tolerance: float | str
    epsilon: float | None
    budget: str | None
    max_size: int
    min_size: int
    size_step: int
    max_runs: int
    prior: str | None
    prior_weight: float
    alpha: float
    window: int
    neighbour_weight: float
    round_runs: int
    round_threshold: int
    bisections: int


class SubjectOptions(TypedDict, total=False):
    """What gets run, if it is not a function, and how."""

    success: str | None
    failure: str | None
    fitness: str | None
    evaluations: str | None
    timeout: float | None
    deterministic: bool
    ga: GaName | None
    command: str | None
    curve: FilePath | None
    manual: bool
    params: Mapping[str, ParamValue]
    problem: Code | None
    length: int | None
    instance: FilePath | Sequence[FilePath]
    trap_size: int | None
    max_generations: int | None
    max_evaluations: int | None
    shuffle: bool
    otherwise_failure: bool
    optimum: float | None
    minimize: bool
    read: FilePath | None
    time_budget: float | None
    no_size: bool


class JobOptions(SubjectOptions, GoalOptions, total=False):
    """A subject and a goal."""


def with_keywords[Call: Callable[..., Any]](call: Call) -> Call:
    """List the keywords behind `**options: Unpack[...]` in the signature that notebooks show."""
    signature = inspect.signature(call)
    *named, rest = signature.parameters.values()
    (options,) = get_args(rest.annotation)
    named += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=..., annotation=kind)
        for name, kind in options.__annotations__.items()
    ]
    vars(call)["__signature__"] = signature.replace(parameters=named)
    return call
