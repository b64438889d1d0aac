"""The success rate by generation, k(i)/n: the share of all runs that had succeeded by then."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from popsizer.outcome import Outcome
from popsizer.stats.intervals import interval


class GenerationRate(NamedTuple):
    generation: int
    successes: int
    rate: float
    low: float
    high: float


def rate_by_generation(
    outcomes: Sequence[Outcome], method: str = "wilson", confidence: float = 0.95
) -> list[GenerationRate]:
    """A row for each generation with a success; no rows if any success lacks its generation."""
    known = [run.generations for run in outcomes if run.success and run.generations is not None]
    if len(known) < sum(run.success for run in outcomes):
        return []
    rows, successes, runs = [], 0, len(outcomes)
    for generation, count in sorted(Counter(known).items()):
        successes += count
        ends = interval(successes, runs, method, confidence)
        rows.append(GenerationRate(generation, successes, successes / runs, *ends))
    return rows
