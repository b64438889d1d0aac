"""Turning what users' code gives back into an outcome. Nothing is taken for a truth value."""

import math
import reprlib
import sys
from numbers import Real
from typing import Any

from popsizer.outcome import Outcome

OPTIMUM_SLACK = 1e-8  # a fitness this near the optimum has reached it


def outcome_from(returned: Any, optimum: float | None = None, minimize: bool = False) -> Outcome:
    """With an `optimum`, a best fitness may stand in place of the success.

    Raises ValueError, with words that can follow a colon.
    """
    if isinstance(returned, Outcome) or (isinstance(returned, tuple | list) and len(returned) == 2):
        fields = tuple(returned)
    elif isinstance(_plain(returned), bool) or _is_number(returned):
        fields = (returned,)
    else:
        raise ValueError(
            f"it returned {reprlib.repr(returned)}, but must return a bool, "
            "(success, evaluations) or a popsizer.Outcome"
        )
    try:
        if isinstance(returned, Outcome) or not _is_number(fields[0]):
            return checked_outcome(*fields)
        if optimum is None:
            raise ValueError("success must be true or false. If it is a fitness, give `optimum`")
        fitness = _plain(fields[0])
        outcome = checked_outcome(reaches(fitness, optimum, minimize), *fields[1:])
        return checked_outcome(*outcome[:3], fitness)
    except ValueError as error:
        shown = fields if len(fields) > 1 else returned
        raise ValueError(f"it returned {reprlib.repr(shown)}, but {error}") from None


def reaches(fitness: float, optimum: float, minimize: bool) -> bool:
    """Whether a best fitness is a success. Raises ValueError for one that no GA can reach."""
    sign = -1 if minimize else 1
    if fitness != fitness or sign * fitness == math.inf:
        raise ValueError("a fitness can be neither NaN nor infinitely good")
    return bool(sign * fitness >= sign * optimum - OPTIMUM_SLACK)


def checked_outcome(
    success: Any,
    evaluations: Any = None,
    generations: Any = None,
    best_fitness: Any = None,
    out_of_time: Any = False,
) -> Outcome:
    """An outcome of plain Python values, which a session can record."""
    if not isinstance(_plain(success), bool):
        raise ValueError(f"success must be true or false, not {reprlib.repr(success)}")
    if not (best_fitness is None or _is_number(best_fitness)):
        raise ValueError(f"best_fitness must be a number, not {reprlib.repr(best_fitness)}")
    is_finite = best_fitness is not None and abs(_plain(best_fitness)) <= sys.float_info.max
    return Outcome(
        bool(success),
        _count("evaluations", evaluations),
        _count("generations", generations),
        float(best_fitness) if is_finite else None,
        bool(out_of_time) and not success,
    )


def _plain(value: Any) -> Any:
    """The Python value inside a scalar of numpy or a similar library."""
    return value.item() if getattr(value, "shape", None) == () else value


def _is_number(value: Any) -> bool:
    return isinstance(_plain(value), Real) and not isinstance(_plain(value), bool)


def _count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if not (_is_number(value) and 0 <= value < 2**63 and value == int(value)):
        raise ValueError(f"{name} must be a whole number from 0, not {reprlib.repr(value)}")
    return int(value)
