"""Seeding the random generators that a user's function draws from."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import PurePath
from types import FunctionType
from typing import Any

from numpy import random as numpy_random

from popsizer.seeds import derive_seed
from popsizer.subjects.python.origin import Origins
from popsizer.subjects.python.reachable import Trail, reachable

KINDS = (random.Random, numpy_random.RandomState, numpy_random.Generator)
_LOCK = threading.RLock()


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


def seed_global_generators(seed: int) -> None:
    random.seed(seed)
    numpy_random.seed(seed)


class Generators:
    """The global generators, and those made outside the function, such as a module's `rng`.

    If they were not seeded for each run, each worker's copy would repeat the others' draws.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        found: list[tuple[Trail, Any]] = []
        modules: dict[int, dict[str, Any]] = {}
        origins = Origins(function)
        for trail, value in reachable(function, origins):
            if type(value) in KINDS:
                found.append((trail, value))
            elif type(value) is FunctionType and origins.is_users(value):
                modules[id(value.__globals__)] = value.__globals__
        # Each module's own are added, as code can reach them in ways that the search misses.
        by_name = [
            ((PurePath(str(names.get("__file__"))).stem, name), value)
            for names in modules.values()
            for name, value in names.items()
            if type(value) in KINDS
        ]
        self._kept: dict[Any, Trail] = {}
        for trail, generator in [*found, *sorted(by_name, key=itemgetter(0))]:
            self._kept.setdefault(generator, trail)

    def seed(self, seed: int) -> None:
        for generator, trail in self._kept.items():
            own_seed = derive_seed(seed, "generator", *trail)
            if isinstance(generator, numpy_random.Generator):
                _restore(generator, type(generator.bit_generator)(own_seed).state)
            else:
                generator.seed(own_seed)
        seed_global_generators(seed)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the generators, and restore their state on exit."""
        with _LOCK:
            states = [(g, _state(g)) for g in (random, numpy_random, *self._kept)]
            try:
                yield
            finally:
                for generator, state in states:
                    _restore(generator, state)
