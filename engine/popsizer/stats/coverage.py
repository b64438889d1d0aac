"""How well each interval does: coverage and expected width, as sums over the binomial.

Nothing is simulated. The sums leave out only counts whose total chance is under 10⁻¹⁵.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln, xlog1py, xlogy

from popsizer.errors import UsageError
from popsizer.stats.intervals import INTERVALS, intervals

MOST_RUNS = 1_000_000
RATES = np.arange(2001) / 2000  # those of the 2010 paper's figures
Floats = NDArray[np.float64]


class Performance(NamedTuple):
    """One value of each for every rate, or every number of runs, that was asked about."""

    coverage: Floats  # the chance that the interval holds the true rate
    width: Floats  # its mean width


def binomial_chances(runs: int, rates: Floats) -> tuple[NDArray[np.int64], Floats]:
    """For each rate a row of consecutive success counts around the mean, and their chances."""
    # Bernstein's inequality bounds what lies beyond this reach.
    reach = math.ceil(8.5 * math.sqrt(runs * np.max(rates * (1 - rates)))) + 24
    length = min(runs + 1, 2 * reach + 1)
    first = np.clip(np.rint(runs * rates).astype(np.int64) - reach, 0, runs + 1 - length)
    span = np.arange(first.min(), first.max() + length)
    log_ways = -gammaln(span + 1) - gammaln(runs - span + 1)
    # Finite stand-ins for log 0 keep the rates 0 and 1 exact.
    log_odds = np.maximum(xlogy(1, rates), -1e4) - np.maximum(xlog1py(1, -rates), -1e4)
    # The table is large, so it is worked on in place.
    chances: Floats = np.outer(log_odds, np.arange(length))
    chances += sliding_window_view(log_ways, length)[first - span[0]]
    chances -= chances.max(axis=1, keepdims=True)
    np.exp(chances, out=chances)
    chances /= chances.sum(axis=1, keepdims=True)
    return sliding_window_view(span, length)[first - span[0]], chances


@lru_cache(maxsize=1024)
def _ends(counts: range, runs: int, method: str, confidence: float) -> tuple[Floats, Floats]:
    return intervals(np.arange(counts.start, counts.stop), runs, method, confidence)


def _checked(runs: int, rates: ArrayLike) -> Floats:
    rates = np.atleast_1d(np.asarray(rates, dtype=float))
    if not 1 <= runs <= MOST_RUNS:
        raise UsageError(f"The number of runs must be from 1 to {MOST_RUNS:,}.", "runs")
    if not np.all((rates >= 0) & (rates <= 1)):
        raise UsageError("A success rate must be from 0 to 1.", "rate")
    return rates


def by_rate(
    runs: int, rates: ArrayLike, confidence: float = 0.95, methods: Collection[str] = INTERVALS
) -> dict[str, Performance]:
    """Each interval's performance at a fixed number of runs, for every true rate given."""
    rates = _checked(runs, rates)
    counts, chances = binomial_chances(runs, rates)
    span = range(counts[:, 0].min(), counts[:, -1].max() + 1)
    starts, length = counts[:, 0] - span.start, counts.shape[1]
    below = np.zeros((len(rates), length + 1))
    chances.cumsum(axis=1, out=below[:, 1:])

    def chance_before(place: NDArray[np.int64]) -> Floats:
        chance: Floats = below[np.arange(len(rates)), (place - starts).clip(0, length)]
        return chance

    performance = {}
    for method in methods:
        low, high = _ends(span, runs, method, confidence)
        # Both ends rise with the count, so the counts that cover a rate are consecutive.
        first, beyond = np.searchsorted(high, rates, "left"), np.searchsorted(low, rates, "right")
        performance[method] = Performance(
            (chance_before(beyond) - chance_before(first)).clip(0, 1),
            np.einsum("ij,ij->i", chances, sliding_window_view(high - low, length)[starts]),
        )
    return performance


def by_runs(runs: Iterable[int], rate: float, confidence: float = 0.95) -> dict[str, Performance]:
    """Each interval's performance at a fixed true rate, for every number of runs given."""
    sums = []  # by number of runs, coverage or width, and method
    for count in runs:
        (counts,), (chances,) = binomial_chances(count, _checked(count, rate))
        span = range(counts[0], counts[-1] + 1)
        low, high = np.stack([_ends(span, count, each, confidence) for each in INTERVALS], axis=1)
        coverage = ((low <= rate) & (rate <= high)) @ chances
        sums.append((coverage.clip(0, 1), (high - low) @ chances))
    return {
        name: Performance(*own) for name, own in zip(INTERVALS, np.transpose(sums), strict=True)
    }


def runs_needed(
    width: float, rate: float, method: str = "wilson", confidence: float = 0.95
) -> int | None:
    """The runs from which on the expected width is at most `width`; None if over MOST_RUNS."""
    if not (0 < width < 1 and 0 < confidence < 1):
        raise UsageError("The wanted width and the confidence must lie between 0 and 1.", "width")

    def narrow(runs: int) -> bool:
        return bool(by_rate(runs, rate, confidence, [method])[method].width[0] <= width)

    # Search down from Hoeffding's bound, as Wald is also narrow, and wrong, with very few runs.
    enough = math.ceil(min(MOST_RUNS, 2 * math.log(2 / (1 - confidence)) / width / width))
    if not narrow(enough):
        return None
    while enough > 1 and narrow(enough // 2):
        enough //= 2
    return bisect_left(range(enough), True, enough // 2 + 1, key=narrow)
