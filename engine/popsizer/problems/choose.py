"""From the options of a job to its problems, with every option checked against the problem."""

from dataclasses import replace
from importlib import import_module
from inspect import signature

import numpy as np

from popsizer.errors import UsageError
from popsizer.job.problems import PROBLEMS
from popsizer.job.subject import SubjectSpec, code_name
from popsizer.problems.terms import TOLERANCE, Problem


def choose_problems(spec: SubjectSpec) -> dict[str | None, Problem]:
    """The problem for each instance file, or the only one under None."""
    if spec.users_code:
        _check_options(spec, needed=("length", "optimum"), allowed=("minimize",))
        return {None: _without_terms(int(spec.length or 0), float(spec.optimum or 0))}
    module = import_module(PROBLEMS[str(spec.problem)].location)
    problems: dict[str | None, Problem]
    if hasattr(module, "read"):
        _check_options(spec, needed=("instance",), allowed=("length", "optimum"))
        problems = {name: module.read(spec.path(name)) for name in spec.instance}
    else:
        taken = tuple(signature(module.build).parameters)
        _check_options(spec, needed=("length",), allowed=(*taken, "optimum"))
        given = {name: getattr(spec, name) for name in taken if getattr(spec, name)}
        problems = {None: module.build(**given)}
    return {name: _as_asked(spec, name, problem) for name, problem in problems.items()}


def _check_options(spec: SubjectSpec, needed: tuple[str, ...], allowed: tuple[str, ...]) -> None:
    problem, given = code_name(spec.problem or ""), spec.to_options()
    named = f'`problem="{problem}"`'
    for name in needed:
        if name not in given:
            raise UsageError(f"{named} needs `{name}`.", name)
    for name in ("length", "instance", "trap_size", "optimum", "minimize"):
        if name in given and name not in needed + allowed:
            raise UsageError(f"`{name}` does not go with {named}.", name)


def _without_terms(length: int, optimum: float) -> Problem:
    """What a kernel needs to know of a problem whose fitness is the user's function."""
    none = np.zeros(0, np.int64)
    return Problem(length, none, none, none, none, np.zeros(0), 1, optimum, (-np.inf, np.inf), "")


def _as_asked(spec: SubjectSpec, instance: str | None, problem: Problem) -> Problem:
    if spec.length not in (None, problem.length):
        raise UsageError(
            f"`length` is {spec.length}, but {instance} has {problem.length} bits. "
            "Leave `length` out.",
            "length",
        )
    if spec.optimum is None:
        return problem
    low, high = problem.optimum_range
    if not low - TOLERANCE <= spec.optimum <= high + TOLERANCE:
        raise UsageError(
            f"`optimum` must be from {low:.10g} to {high:.10g} for {instance or spec.problem}, "
            f"not {spec.optimum:.10g}. The fitness is {problem.meaning}.",
            "optimum",
        )
    return replace(problem, optimum=spec.optimum)
