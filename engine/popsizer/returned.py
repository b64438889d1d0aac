"""Turning what users' code gives back into an outcome. Nothing is taken for a truth value."""

import reprlib
import sys
from numbers import Real
from typing import Any

from popsizer.outcome import Outcome


def outcome_from(returned: Any) -> Outcome:
    """Raises ValueError, with words that can follow a colon."""
    if isinstance(returned, Outcome) or (isinstance(returned, tuple | list) and len(returned) == 2):
        fields = tuple(returned)
    elif isinstance(_plain(returned), bool):
        fields = (returned,)
    else:
        raise ValueError(
            f"it returned {reprlib.repr(returned)}, but must return a bool, "
            "(success, evaluations) or a popsizer.Outcome"
        )
    try:
        return checked_outcome(*fields)
    except ValueError as error:
        raise ValueError(f"it returned {reprlib.repr(fields)}, but {error}") from None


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
