"""Patterns in a session's runs that independent runs would not show. These tests cost no runs.

Each test is a bet whose mean wealth is at most 1 for independent runs. Among the runs of one size
and outcome, the details, such as the evaluations, are equally likely to come in any order. The
outcomes are not, as a method tends to leave a size just after a failure. So a bet on those is
weighed against the success rate that fits them best, which is fair whenever the runs stop.
"""

import math
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from popsizer.errors import NotIndependent
from popsizer.grouping import grouped
from popsizer.outcome import Run

# By Markov's inequality, independent runs give this much evidence at most once in 30,000 looks.
ENOUGH_EVIDENCE = math.log(3e4)
CONFIRMING_EVIDENCE = math.log(1e4)
STAKES = (0.25, 0.6, 0.95)
MODULI = (*range(2, 65), 97, 99, 100, 101, 127, 128, 200, 255, 256)
START_AFRESH = "Then start a new session."
KEEP_NO_STATE = (
    "Have each run build its own population, hall of fame, caches and counters, and read no file "
    f"that an earlier run wrote. {START_AFRESH}"
)
USE_THE_SEED = f"Seed all of its random generators from the seed that it is given. {START_AFRESH}"

RunResult = tuple[bool, int | None, int | None, float | None]


def result_of(run: Run) -> RunResult:
    """All that a GA reported, which the same seed should give again."""
    return run[2:6]


def by_size(runs: Iterable[Run]) -> dict[int, list[Run]]:
    return grouped(runs, lambda run: run.size)


def by_outcome(groups: Iterable[Sequence[Run]]) -> list[list[Run]]:
    return [part for runs in groups for part in grouped(runs, lambda run: run.success).values()]


def all_alike(runs: Sequence[Run]) -> bool:
    return all(result_of(run) == result_of(runs[0]) for run in runs)


def check_patterns(runs: Sequence[Run], process_of: Mapping[int, int], uses_seed: bool) -> None:
    """Raises NotIndependent. `process_of` gives the process of each seed, where that is known."""
    varied = [here for here in by_size(runs).values() if not all_alike(here)]

    def process(run: Run) -> int:
        return process_of.get(run.seed or 0, 0)

    if _evidence_of_repeats(varied) > ENOUGH_EVIDENCE:
        raise NotIndependent(
            "The GA's runs are not independent: runs with different seeds give the same result "
            "when one follows the other. Either it seeds from the clock, or it keeps state "
            f"between runs. {USE_THE_SEED.removesuffix(START_AFRESH)}{KEEP_NO_STATE}"
        )
    if len(set(process_of.values())) > 1:
        in_turn = [sorted(here, key=process) for here in varied]
        if _evidence_of_repeats(in_turn) > ENOUGH_EVIDENCE:
            raise NotIndependent(
                "The GA's runs are not independent: runs in one worker process give the same "
                "result whatever their seed, as when a GA seeds from the process id or keeps "
                f"state between runs. {USE_THE_SEED}"
            )
    if _evidence_of_counting(grouped(runs, lambda run: (run.size, process(run))).values()):
        raise NotIndependent(
            "The GA keeps state between runs: each run reports more evaluations than the one "
            f"before it, so their count is never reset. {KEEP_NO_STATE}"
        )
    if abs(trend := _trend(varied)) > math.sqrt(2 * (ENOUGH_EVIDENCE + math.log(2))):
        raise NotIndependent(
            f"The GA keeps state between runs: at one size, later successes take "
            f"{'more' if trend > 0 else 'fewer'} evaluations than earlier ones. {KEEP_NO_STATE}"
        )
    if uses_seed and (modulus := _modulus_of_seeds(varied)):
        raise NotIndependent(
            f"The GA has only {modulus} different runs at each size: seeds that differ by a "
            f"multiple of {modulus} give the same result. Have it use the whole seed. "
            f"{START_AFRESH} If it is meant to be so, give `deterministic=True`.",
            "deterministic",
        )


def _evidence_of_repeats(groups: Sequence[Sequence[Run]]) -> float:
    """The log of the wealth that is won by betting that each result repeats the one before."""
    payouts = [payout for runs in by_outcome(groups) for payout in _payouts_on_details(runs)]
    outcomes = [[run.success for run in runs] for runs in groups]
    best = max(
        sum(math.log(1 - stake + stake * payout) for payout in payouts)
        + sum(evidence_of_streaks(each, [stake] * len(each)) for each in outcomes)
        for stake in STAKES
    )
    return best - math.log(len(STAKES))


def _payouts_on_details(runs: Sequence[Run]) -> Iterator[float]:
    """For each run, the fair payout on its repeating the one before, were the order random."""
    results = [result_of(run) for run in runs]
    left = Counter(results)
    for place, (before, after) in enumerate(pairwise(results), start=1):
        left[before] -= 1
        if left[before]:
            yield (len(results) - place) / left[before] if after == before else 0


def evidence_of_streaks(outcomes: Sequence[bool], copying: Sequence[float]) -> float:
    """The log of how much likelier the outcomes are if each copies the one before with its chance
    in `copying`, than if they are independent with the rate that fits them best."""
    counts = Counter(outcomes)
    if len(counts) < 2:
        return 0.0
    evidence = -sum(count * math.log(count / len(outcomes)) for count in counts.values())
    drawn = {True: 0.5, False: 0.5}  # the outcomes that were no copies, which give their rate
    for place, outcome in enumerate(outcomes):
        copy = copying[place] if place else 0.0
        as_new = (1 - copy) * drawn[outcome] / (drawn[True] + drawn[False])
        chance = as_new + (copy if outcome == outcomes[place - 1] else 0.0)
        if not chance:
            return -math.inf
        evidence += math.log(chance)
        drawn[outcome] += as_new / chance
    return evidence


def _evidence_of_counting(groups: Iterable[Sequence[Run]]) -> bool:
    """Whether the evaluations rise through every group. One order in n! does so."""
    evidence = 0.0
    for runs in groups:
        counts = [run.evaluations or 0 for run in runs]
        if any(after <= before for before, after in pairwise(counts)):
            return False
        evidence += math.lgamma(len(counts) + 1)
    return evidence > ENOUGH_EVIDENCE


def _trend(groups: Iterable[Sequence[Run]]) -> float:
    """Mann and Kendall's z for the evaluations of successes. A random order passes z with a chance
    of at most exp(−z²/2). Failures are left out, as a GA's own time limit ties them to the load."""
    score = variance = 0.0
    for runs in groups:
        earlier: list[int] = []
        for count in (run.evaluations for run in runs if run.success and run.evaluations):
            score += bisect_left(earlier, count) + bisect_right(earlier, count) - len(earlier)
            variance += len(earlier) * (len(earlier) + 2) / 3
            insort(earlier, count)
    return score / math.sqrt(variance or 1)


def _modulus_of_seeds(groups: Sequence[Sequence[Run]]) -> int | None:
    """A number whose remainder of the seed decides each result, its success included."""
    seeds = [[(run.seed or 0, result_of(run)) for run in runs] for runs in groups]
    outcomes = [[(run.seed or 0, run.success) for run in runs] for runs in groups]
    # A modulus shows only once several seeds at one size share a remainder.
    pairs = sum(math.comb(len(runs), 2) for runs in groups)
    for modulus in (each for each in MODULI if 2 * each <= pairs):
        remainder = modulus.__rmod__
        # Evaluations that follow the remainder do no harm, so the outcomes must show it too.
        if (
            evidence_of_cause(seeds, remainder) > ENOUGH_EVIDENCE + math.log(len(MODULI))
            and evidence_of_cause(outcomes, remainder) > CONFIRMING_EVIDENCE
        ):
            # `seed % 100 < size` uses the remainder as a fair random number, which is sound.
            in_order = [sorted(runs, key=lambda r: remainder(r.seed or 0)) for runs in groups]
            return None if _has_one_threshold(in_order) else modulus
    return None


def evidence_of_cause(
    groups: Iterable[Sequence[tuple[int, Hashable]]], cause: Callable[[int], int]
) -> float:
    """The log of the wealth that is won by staking all on results being equal where `cause`,
    a function of the seed, is. Each group holds seeds with their results."""
    evidence = 0.0
    for group in groups:
        first: dict[int, Hashable] = {}
        for seed, result in group:
            if first.setdefault(cause(seed), result) != result:
                return -math.inf
        if len(first) == len(group):
            continue
        left = Counter(result for _, result in group)
        in_order = sorted((cause(seed) for seed, _ in group))
        for place, (before, after) in enumerate(pairwise(in_order), start=1):
            left[first[before]] -= 1
            if before == after:
                evidence += math.log((len(group) - place) / left[first[after]])
    return evidence


def _has_one_threshold(groups: Sequence[Sequence[Run]]) -> bool:
    """Whether each size's successes all come first, or each size's all come last."""
    outcomes = [[run.success for run in runs] for runs in groups]
    return any(
        all(each == sorted(each, reverse=reverse) for each in outcomes) for reverse in (False, True)
    )
