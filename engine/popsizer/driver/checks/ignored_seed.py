"""Telling a GA that ignores its seed from one whose success rate rises steeply.

Both can give one result at each size. But between two close sizes, a real success rate changes
little, so one of them soon shows both outcomes. A GA that ignores its seed never does. So the
sizing runs where failure turns into success, until some size has given two results.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from popsizer.driver.checks.patterns import USE_THE_SEED, RunResult, result_of
from popsizer.errors import NotIndependent
from popsizer.outcome import Run

STEEPEST = 32  # the most that the log odds of success rise for each e-fold of size
UNLIKELY = 1e-4
CLOSE = 1.005  # Sizes within this ratio have nearly the same success rate.
MOST_RUNS = 100  # at each of the two sizes
MOST_RUNS_FAR_APART = 20  # where even MOST_RUNS could not prove a fixed seed


class SeedTest:
    def __init__(self) -> None:
        self._varies = False
        self._results: dict[int, RunResult] = {}  # by size
        self._counts = Counter[int]()

    def add(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self._varies |= self._results.setdefault(run.size, result_of(run)) != result_of(run)
            self._counts[run.size] += 1

    @property
    def runs(self) -> int:
        return self._counts.total()

    def edge(self) -> tuple[int, int] | None:
        """The closest sizes that always failed and always succeeded, unless some size varies."""
        if self._varies:
            return None
        succeeds = {size: result[0] for size, result in self._results.items()}
        edges = [(a, b) for a, b in pairwise(sorted(succeeds)) if succeeds[b] and not succeeds[a]]
        return min(edges, key=lambda edge: edge[1] / edge[0], default=None)

    def next_size(self, low: int, high: int, step: int) -> int | None:
        """Where to run next at this edge, or None if runs can't tell. Raises NotIndependent."""
        counts = self._counts
        if chance_of_edge(counts[low], counts[high], high / low) < UNLIKELY:
            raise NotIndependent(
                "The GA seems to ignore its seed. At each size, every seed gave the same result: "
                f"always a failure at {low:,} and always a success at {high:,}. It may use a "
                f"fixed seed, the clock or its process id. {USE_THE_SEED} If it is meant to be "
                "deterministic, give `deterministic=True`.",
                "deterministic",
            )
        less_run = min(low, high, key=counts.__getitem__)
        middle = (low + high) // (2 * step) * step
        if counts[less_run] >= 2 and low < middle and high > CLOSE * low:
            return middle
        can_prove = chance_of_edge(MOST_RUNS, MOST_RUNS, high / low) < UNLIKELY
        return less_run if can_prove or counts[less_run] < MOST_RUNS_FAR_APART else None


def describe_doubt(low: int, high: int) -> str:
    return (
        f"Every run failed at size {low:,} and succeeded at {high:,}, and no size gave two "
        "results. A GA that ignores its seed does that too, so nothing is guaranteed. Resume with "
        "room for more runs or a smaller `size_step`, or with `deterministic=True` if it is meant."
    )


def chance_of_edge(failures: int, successes: int, ratio: float) -> float:
    """The greatest chance of only failures at one size and only successes at `ratio` times it."""
    rise = STEEPEST * math.log(ratio)
    best = -math.inf
    for step in range(101):
        log_odds = -rise - 6 + step * (rise + 12) / 100  # of success at the smaller size
        failing = failures * math.log1p(math.exp(log_odds))
        best = max(best, -failing - successes * math.log1p(math.exp(-log_odds - rise)))
    return math.exp(best)
