"""The success rate by generation, k(i)/n: the share of all runs that had succeeded by then."""

from collections.abc import Mapping
from typing import NamedTuple

from popsizer.stats.intervals import interval


class GenerationRate(NamedTuple):
    generation: int
    successes: int
    rate: float
    low: float
    high: float


def rate_by_generation(
    counts: Mapping[int | None, int], runs: int, method: str = "wilson", confidence: float = 0.95
) -> list[GenerationRate]:
    """A row for each generation that `counts` has successes at; none if any has None for it."""
    if None in counts:
        return []
    rows, successes = [], 0
    for generation, count in sorted((key or 0, count) for key, count in counts.items()):
        successes += count
        ends = interval(successes, runs, method, confidence)
        rows.append(GenerationRate(generation, successes, successes / runs, *ends))
    return rows
