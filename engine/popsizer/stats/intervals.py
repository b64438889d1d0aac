"""Five confidence intervals for a success rate, for a number of runs fixed in advance.

All five treat success and failure alike, so each is written as its low end only. The formulas
take a count or an array of counts. Only Clopper-Pearson and Bayes load scipy.
"""

from collections.abc import Callable
from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import betaincinv

from popsizer.errors import UsageError

Counts = Any  # a number, or a numpy array of them


@cache
def _z(tail: float) -> float:
    return -NormalDist().inv_cdf(tail)


def _wald(successes: Counts, runs: Counts, tail: float) -> Counts:
    rate = successes / runs
    return rate - _z(tail) * (rate * (1 - rate) / runs) ** 0.5


def _clopper_pearson(successes: Counts, runs: Counts, tail: float) -> Counts:
    # With no success the Beta distribution is undefined and the low end is 0.
    return np.where(successes > 0, betaincinv(successes, runs - successes + 1, tail), 0.0)


def _agresti_coull(successes: Counts, runs: Counts, tail: float) -> Counts:
    added = _z(tail) ** 2
    return _wald(successes + added / 2, runs + added, tail)


def _wilson(successes: Counts, runs: Counts, tail: float) -> Counts:
    z = _z(tail)
    root = (z * z + 4 * successes * (1 - successes / runs)) ** 0.5
    # The usual formula times its conjugate: no cancellation, and exactly 0 with no success.
    return 2 * successes * (successes / runs) / (2 * successes + z * z + z * root)


def _jeffreys(successes: Counts, runs: Counts, tail: float) -> Counts:
    return betaincinv(successes + 0.5, runs - successes + 0.5, tail)


class IntervalMethod(NamedTuple):
    title: str
    low_end: Callable[[Counts, Counts, float], Counts]


INTERVALS = {
    "wald": IntervalMethod("Wald", _wald),
    "clopper-pearson": IntervalMethod("Clopper-Pearson", _clopper_pearson),
    "agresti-coull": IntervalMethod("Agresti-Coull", _agresti_coull),
    "wilson": IntervalMethod("Wilson", _wilson),
    "bayes": IntervalMethod("Bayes", _jeffreys),
}


def _ends(successes: Counts, runs: Counts, method: str, confidence: float) -> tuple[Counts, Counts]:
    if method not in INTERVALS:
        raise UsageError(f"The interval must be one of {', '.join(INTERVALS)}, not {method!r}.")
    if not 0 < confidence < 1:
        raise UsageError(f"The confidence must lie between 0 and 1, not {confidence}.")
    low_end, tail = INTERVALS[method].low_end, (1 - confidence) / 2
    tail = min(tail, 0.5 - 1e-16)  # rounding makes it a half for a confidence next to 0
    return low_end(successes, runs, tail), 1 - low_end(runs - successes, runs, tail)


def interval(
    successes: int, runs: int, method: str = "wilson", confidence: float = 0.95
) -> tuple[float, float]:
    """The interval for the success rate; (0, 1) while there are no runs."""
    if not 0 <= successes <= runs:
        raise UsageError(f"There cannot be {successes:,} successes in {runs:,} runs.")
    if runs == 0:
        return 0.0, 1.0
    low, high = _ends(successes, runs, method, confidence)
    return max(0.0, float(low)), min(1.0, float(high))


def intervals(
    successes: Counts, runs: Counts, method: str = "wilson", confidence: float = 0.95
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The low and the high ends for an array of success counts, each of at least one run."""
    low, high = _ends(successes, runs, method, confidence)
    return low.clip(0, 1), high.clip(0, 1)
