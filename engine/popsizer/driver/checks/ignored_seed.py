"""Telling a GA that ignores its seed from one whose success rate rises steeply.

Both can give one result at each size. But between two close sizes, a real success rate changes
little, so one of them soon shows both outcomes. A GA that ignores its seed never does.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from popsizer.driver.checks.patterns import (
    USE_THE_SEED,
    all_alike,
    by_outcome,
    by_size,
    evidence_of_cause,
    evidence_of_streaks,
    grouped,
)
from popsizer.errors import NotIndependent
from popsizer.outcome import Run

STEEPEST = 6.0  # the rise in a success rate for each e-fold of size; 0.57 for a size 10% larger
WIDEST_RISE = 0.55  # over one step of size; with more, the two kinds of GA can't be told apart
UNLIKELY = 3e-4
ENOUGH_FOR_CLOCK = math.log(1e4)
MOST_RUNS = 60
QUICK_SECONDS = 0.25  # Such runs share a second of the clock with others.
VERY_QUICK_SECONDS = 0.04


def looks_fixed(runs: Sequence[Run], second_of: Mapping[int, int]) -> bool:
    """Whether each size has one result. A GA that seeds from the clock has one for each second."""
    if all(map(all_alike, by_size(runs).values())):
        return True
    timed = [run for run in runs if run.seed in second_of]
    if 2 * len(timed) < len(runs) or fmean(run.seconds for run in runs) > QUICK_SECONDS:
        return False
    groups = grouped(timed, lambda run: (run.size, second_of[run.seed or 0]))
    return all(map(all_alike, groups.values()))


def probe(
    runs: Sequence[Run], step: int, run_at: Callable[[int], Run], second_of: Mapping[int, int]
) -> bool:
    """Do runs where failure turns into success. True once a size varies. Raises NotIndependent."""
    sizes = by_size(runs)
    known = {size: here[-1] for size, here in sizes.items()}
    counts = Counter({size: len(here) if all_alike(here) else 1 for size, here in sizes.items()})
    varied = [size for size, here in sizes.items() if not all_alike(here)]  # as the clock went on
    seconds, runs = fmean(run.seconds for run in runs), list(runs)
    for done in range(MOST_RUNS):
        if seconds <= QUICK_SECONDS:
            _check_clock(runs, second_of)
        edges = [(a, b) for a, b in pairwise(sorted(known)) if known[a].success != known[b].success]
        if varied and (seconds > VERY_QUICK_SECONDS or not edges):
            # Too few runs fit in one second to prove an edge, so the clock is tested instead.
            size = _most_uncertain(runs, min(varied))
        elif not edges:
            return False
        else:
            low, high = min(edges, key=lambda edge: edge[1] / edge[0])
            if _rise(low, low + step) > WIDEST_RISE:
                return False
            # Each variation that is put down to the clock could have cleared an honest GA.
            chance = _chance_of_edge(counts[low], counts[high], _rise(low, high))
            if chance < UNLIKELY / 10 ** len(varied):
                raise _ignored_seed(known[low], known[high])
            size = min(low, high, key=counts.__getitem__)
            if high - low > step and done >= 2 and counts[size] >= 2:
                size = low + (high - low) // (2 * step) * step
        runs.append(run := run_at(size))
        before, known[size] = known.get(size, run), run
        counts[size] += 1
        if not all_alike([before, run]):
            same_second = second_of.get(before.seed or 0) == second_of.get(run.seed or 0)
            if same_second or seconds > QUICK_SECONDS:
                return True
            counts[size] = 1
            varied.append(size)
    return bool(varied)


def _most_uncertain(runs: Sequence[Run], near: int) -> int:
    """The size, not far below `near`, whose success rate seems closest to a half."""
    sizes = {size: here for size, here in by_size(runs).items() if 2 * size > near}
    rates = {
        size: (sum(r.success for r in here) + 1) / (len(here) + 2) for size, here in sizes.items()
    }
    return min(rates, key=lambda size: (abs(rates[size] - 0.5), abs(size - near)))


def _ignored_seed(low: Run, high: Run) -> NotIndependent:
    return NotIndependent(
        "The GA seems to ignore its seed. At each size, every seed gave the same result: always "
        f"{_word(low)} at {low.size:,} and always {_word(high)} at {high.size:,}. It may use a "
        f"fixed seed, the clock or its process id. {USE_THE_SEED} If it is meant to be "
        "deterministic, give `deterministic=True`.",
        "deterministic",
    )


def _check_clock(runs: Sequence[Run], second_of: Mapping[int, int]) -> None:
    def second(seed: int | None) -> int:
        return second_of.get(seed or 0, -(seed or 0))

    sizes = by_size(runs).values()
    evidence = evidence_of_cause(by_outcome(sizes), second)
    for here in sizes:
        in_turn = sorted(here, key=lambda run: second(run.seed))
        copying = [0, *(second(a.seed) == second(b.seed) for a, b in pairwise(in_turn))]
        evidence += evidence_of_streaks([run.success for run in in_turn], copying)
    if evidence > ENOUGH_FOR_CLOCK:
        raise NotIndependent(
            "The GA seems to seed from the clock: runs that start in the same second give the same "
            f"result, whatever their seed. {USE_THE_SEED}"
        )


def _word(run: Run) -> str:
    return "a success" if run.success else "a failure"


def _rise(low: int, high: int) -> float:
    return STEEPEST * math.log(high / low)


def _chance_of_edge(below: int, above: int, rise: float) -> float:
    """The greatest chance of so many of one outcome below and of the other above."""
    if rise >= 1:
        return 1.0
    share = min(1.0, max(rise, (1 + rise) * below / (below + above)))
    return float(share**below * (1 + rise - share) ** above)
