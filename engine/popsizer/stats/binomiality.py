"""Whether real runs behave like independent trials with one success rate.

The runs are cut, in their own order, into batches that do not overlap. Batches drawn with
replacement, as in the 2010 paper, are binomial whatever the runs were, and so check nothing.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from popsizer.errors import UsageError
from popsizer.stats.coverage import binomial_chances

BATCH_SIZES = (5, 10, 25, 50, 100, 200, 500, 1000)  # the paper's
WANTED_BATCHES = 40
FEWEST_BATCHES = 4
MOST_BATCHES = 2000
SHUFFLES = 1999
LEVEL = 0.05


class Quantile(NamedTuple):
    """One point of the Q-Q plot, in successes a batch."""

    expected: int  # the binomial's
    observed: int
    low: int  # 95% of shuffles of the same outcomes fall from low to high
    high: int


class Binomiality(NamedTuple):
    batch: int
    batches: int
    dispersion: float  # the variance between batches over a binomial's: near 1 if binomial
    p_value: float
    quantiles: tuple[Quantile, ...]

    @property
    def consistent(self) -> bool:
        return self.p_value > LEVEL

    def sentence(self) -> str:
        figures = (
            f"{self.batches:,} batches of {self.batch:,} runs vary {self.dispersion:.2f} times "
            f"as much as a binomial (p-value {self.p_value:.3f})"
        )
        if self.consistent:
            return f"Consistent with a binomial: {figures}."
        if self.dispersion > 1:
            return f"Not binomial: {figures}. Look for drift, sorted rows or repeated seeds."
        return f"Not binomial: {figures}. Look for a cycle in the seeds or instances."


def usable_batch_sizes(runs: int) -> list[int]:
    sizes = [size for size in BATCH_SIZES if FEWEST_BATCHES <= runs // size <= MOST_BATCHES]
    return sizes or [max(BATCH_SIZES[0], math.ceil(runs / MOST_BATCHES))]


def default_batch_size(runs: int) -> int:
    sizes = usable_batch_sizes(runs)
    return max((size for size in sizes if runs // size >= WANTED_BATCHES), default=sizes[0])


def check_batch_size(runs: int, batch: int) -> None:
    if batch < 2:
        raise UsageError("A batch needs at least 2 runs.", "batch")
    if runs // batch > MOST_BATCHES:
        raise UsageError(f"That makes more than {MOST_BATCHES:,} batches. Raise `batch`.", "batch")


def check_binomiality(outcomes: Sequence[int], batch: int | None = None) -> Binomiality | str:
    """A two-sided permutation test of dispersion, or a sentence on why there can be none."""
    batch = batch or default_batch_size(len(outcomes))
    batches = len(outcomes) // batch
    check_batch_size(len(outcomes), batch)
    if batches < FEWEST_BATCHES:
        return f"Too few runs to test: batches of {batch:,} need {FEWEST_BATCHES * batch:,} runs."
    counts = np.array(outcomes[: batches * batch], bool).reshape(batches, batch).sum(axis=1)
    rate = float(counts.mean() / batch)
    if rate in (0, 1):
        return f"Nothing to test: every run in the batches {'succeeded' if rate else 'failed'}."
    # Given the total, every order of independent runs is equally likely: exact for any rate.
    shuffled = np.random.default_rng(0).multivariate_hypergeometric(
        [batch] * batches, int(counts.sum()), size=SHUFFLES
    )
    spread, spreads = (counts**2).sum(), (shuffled**2).sum(axis=1)
    as_extreme = int(min((spreads >= spread).sum(), (spreads <= spread).sum()))
    shuffled.sort(axis=1)
    low, high = np.quantile(shuffled, [LEVEL / 2, 1 - LEVEL / 2], axis=0, method="nearest")
    points = np.column_stack([_quantiles(batch, rate, batches), np.sort(counts), low, high])
    return Binomiality(
        batch,
        batches,
        dispersion=float(counts.var(ddof=1) / (batch * rate * (1 - rate))),
        p_value=min(1.0, 2 * (as_extreme + 1) / (SHUFFLES + 1)),
        quantiles=tuple(Quantile(*point) for point in points.tolist()),
    )


def _quantiles(runs: int, rate: float, count: int) -> list[int]:
    (successes,), (chances,) = binomial_chances(runs, np.array([rate]))
    places = np.searchsorted(chances.cumsum(), (np.arange(count) + 0.5) / count)
    return [int(successes[place]) for place in places]
