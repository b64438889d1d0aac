"""The built-in GAs. Each is loaded only when used, so that this registry imports quickly.

A GA is a module with `evolve(landscape, run, size)`, `bytes_needed(size, length, terms)` and
`MAX_GENERATIONS`. Raise its version with any change to the outcome of a seed, so that new runs are
not mixed with an older session's. A test pins outcomes to each version.
"""

from typing import NamedTuple


class GaEntry(NamedTuple):
    title: str
    location: str
    version: int
    params: tuple[str, ...] = ()  # besides max_generations, which all have


GAS = {
    "sga": GaEntry("sGA", "popsizer.gas.sga", 1, ("tournament", "crossover", "mutation")),
    "ltga": GaEntry("LTGA", "popsizer.gas.ltga", 1),
    "dsmga2": GaEntry("DSMGA-II", "popsizer.gas.dsmga2", 1),
}
