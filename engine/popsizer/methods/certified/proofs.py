"""What it would take to prove that a size is too small, or large enough."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from popsizer.methods.certified.plan import Step
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.wealth import gain_per_run

LEAST_LACKING = 0.15  # A proof that lacks almost nothing still takes a few runs.
NEW_SIZE_HANDICAP = 1.17  # Staying on few sizes lets workers run ahead.


class EndProof(NamedTuple):
    """The proof of one end of an interval, by bets at one size."""

    size: int
    large_enough: bool
    lacking: float  # the log wealth that it has yet to win
    runs: float  # on average; 0 if it is won, and infinite if the fit says that it is false
    price: float  # the runs, and a little more at a size not tried yet

    def step(self, boldness: float) -> Step:
        if self.large_enough:
            return Step(self.size, "large enough", boldness)
        return Step(self.size, "too small", boldness, self.lacking)


def proofs_at(fit: Fit, sizes: Sequence[int]) -> tuple[dict[int, EndProof], dict[int, EndProof]]:
    """By size: that it is too small, and that it is large enough."""
    target, rates = fit.goal.target, fit.rates([max(size, 1) for size in sizes])

    def proof(size: int, large_enough: bool, rate: float, lacking: float) -> EndProof:
        runs = (lacking + LEAST_LACKING) / gain_per_run(target, rate) if lacking else 0.0
        if lacking and (rate > target) != large_enough:
            runs = math.inf
        return EndProof(size, large_enough, lacking, runs, runs * handicap(fit, size))

    lows, highs = {}, {}
    for size, rate, to_low, to_high in zip(sizes, rates, *fit.evidence.missing(sizes), strict=True):
        lows[size], highs[size] = proof(size, False, rate, to_low), proof(size, True, rate, to_high)
    return lows, highs


def handicap(fit: Fit, size: int) -> float:
    return 1 if size in fit.counts else NEW_SIZE_HANDICAP


def busiest_sizes(fit: Fit, first: float, last: float, count: int) -> list[int]:
    """The allowed sizes from `first` to `last` that have had the most runs."""
    bars = [bar for bar in fit.bars if first <= bar.size <= last and bar.size in fit.goal.sizes]
    return [bar.size for bar in sorted(bars, key=lambda bar: -bar.runs)[:count]]


def shortest_proof(fit: Fit) -> float:
    """The runs that prove a size good if none of them fails: about 28 by default."""
    return fit.evidence.threshold / -math.log(fit.goal.target)
