"""Seeding the random generators that a user's function draws from."""

import inspect
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numpy import random as numpy_random

from popsizer.seeds import derive_seed
from popsizer.subjects.definition import closure_of

KINDS = (random.Random, numpy_random.RandomState, numpy_random.Generator)
_BORROWING = threading.RLock()


def _kept_by(function: Callable[..., Any]) -> dict[str, Any]:
    """Generators made outside the function, such as a module's `rng`. Left alone, each worker's
    copy would repeat the others' draws."""
    function = getattr(function, "func", function)
    if not inspect.isfunction(function):
        return {}
    values = function.__globals__ | closure_of(function)
    return {name: value for name, value in values.items() if type(value) in KINDS}


def _state(generator: Any) -> Any:
    if isinstance(generator, numpy_random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state()


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, numpy_random.Generator):
        generator.bit_generator.state = state
    elif hasattr(generator, "setstate"):
        generator.setstate(state)
    else:
        generator.set_state(state)


def seed_generators(seed: int, function: Callable[..., Any] | None = None) -> None:
    for name, generator in (_kept_by(function) if function else {}).items():
        own_seed = derive_seed(seed, "generator", name)
        if isinstance(generator, numpy_random.Generator):
            _restore(generator, type(generator.bit_generator)(own_seed).state)
        else:
            generator.seed(own_seed)
    random.seed(seed)
    numpy_random.seed(seed)


@contextmanager
def borrowed_generators(function: Callable[..., Any]) -> Iterator[None]:
    """Have the generators to oneself, and leave them as they were."""
    with _BORROWING:
        states = [(g, _state(g)) for g in (random, numpy_random, *_kept_by(function).values())]
        try:
            yield
        finally:
            for generator, state in states:
                _restore(generator, state)
