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
    lacking: float = 0  # the log wealth that it has yet to win
    runs: float = 0  # on average
    price: float = 0  # the runs, and a little more at a size not tried yet

    def step(self, boldness: float) -> Step:
        if self.large_enough:
            return Step(self.size, "large enough", boldness)
        return Step(self.size, "too small", boldness, self.lacking)


def proofs_at(fit: Fit, sizes: Sequence[int]) -> tuple[dict[int, EndProof], dict[int, EndProof]]:
    """By size: that it is too small, and that it is large enough. False ones are left out."""
    target, rates = fit.goal.target, fit.rates([max(size, 1) for size in sizes])
    lows, highs = {}, {}
    for size, rate, to_low, to_high in zip(sizes, rates, *fit.evidence.missing(sizes), strict=True):
        if not to_low:
            lows[size] = EndProof(size, False)
        if not to_high:
            highs[size] = EndProof(size, True)
        is_high = rate > target
        if lacking := to_high if is_high else to_low:
            runs = (lacking + LEAST_LACKING) / gain_per_run(target, rate)
            proof = EndProof(size, is_high, lacking, runs, runs * handicap(fit, size))
            (highs if is_high else lows)[size] = proof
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
