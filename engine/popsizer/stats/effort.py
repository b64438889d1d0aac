"""What a GA spends at one size, with intervals that allow for heavy tails."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from popsizer.stats.intervals import interval

MOST_TAIL_ALLOWANCE = 4  # times the sample's variance
MIXTURE_RUNS = 2  # the mixture's prior weight; the factor is nearly flat from 20 runs to 5,000
LARGEST_LOG = 700


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # 95%; None while the runs leave it open


class Effort(NamedTuple):
    """The cost of a successful run."""

    mean: float
    interval: tuple[float, float] | None  # 95%, for the mean
    sd: float | None
    median: float
    runs: int  # that it rests on


def exp_interval(low: float, high: float) -> tuple[float, float] | None:
    """From logarithms. None if either end is open."""
    closed = low > -LARGEST_LOG and high < LARGEST_LOG
    return (math.exp(low), math.exp(high)) if closed else None


def t_quantile(freedom: float) -> float:
    """The factor on a standard error for a two-sided 95% interval."""
    return float(stdtrit(freedom, 0.975))


def anytime_quantile(count: Any, freedom: Any, risk: float) -> Any:
    """The factor on a standard error for an interval that may be looked at after every run.

    It is the boundary of the mixture t-martingale (Lai 1976), and infinite for very few runs.
    Takes numbers or arrays.
    """
    freedom = np.maximum(freedom, 0)
    shrinkage = MIXTURE_RUNS / (count + MIXTURE_RUNS)
    growth = (shrinkage * risk**2) ** (-1 / (freedom + 1))
    room = 1 - growth * shrinkage
    return np.where(room > 0, np.sqrt(freedom * (growth - 1) / np.maximum(room, 1e-12)), np.inf)


def variation(ratios: NDArray[np.float64], freedom: int) -> float:
    """The coefficient of variation of costs, given as multiples of their mean.

    A sample from a heavy tail usually lacks its dearest runs, and so shows too little variance.
    This is therefore at least that of the lognormal that fits the upper half of the sample.
    """
    if freedom < 1:
        return 0.0
    variance = float(((ratios - 1) ** 2).sum()) / freedom
    if (median := float(np.median(ratios))) > 0:
        log_variance = 2 * float((np.log(ratios[ratios > median] / median) ** 2).sum()) / freedom
        lognormal = math.expm1(min(log_variance, LARGEST_LOG))
        variance = max(variance, min(lognormal, MOST_TAIL_ALLOWANCE * variance))
    return math.sqrt(variance)


def _log_margin(costs: NDArray[np.float64]) -> float:
    """The 95% margin of the logarithm of the mean, for a number of runs fixed in advance."""
    if (freedom := len(costs) - 1) < 1:
        return math.inf
    if not costs.any():
        return 0.0
    return t_quantile(freedom) * variation(costs / costs.mean(), freedom) / math.sqrt(len(costs))


def _around(value: float, below: float, above: float) -> tuple[float, float] | None:
    factors = exp_interval(-below, above)
    return factors and (value * factors[0], value * factors[1])


def effort_of(costs: Sequence[float]) -> Effort:
    """Of one or more runs at one size."""
    values = np.asarray(costs, dtype=float)
    mean, margin = float(values.mean()), _log_margin(values)
    sd = float(values.std(ddof=1)) if len(values) > 1 else None
    return Effort(mean, _around(mean, margin, margin), sd, float(np.median(values)), len(values))


def expected_cost(successes: Sequence[float], failures: Sequence[float]) -> Estimate:
    """The cost up to the first success if failed runs are restarted: S + F·(1 − p)/p.

    The margins of S, F and p add in quadrature, each side apart (Zou and Donner's MOVER). That of
    p is Wilson's, so a sample with no failure still allows for some, at the cost of a success.
    """
    won, lost = effort_of(successes), effort_of(failures or successes)
    odds = len(failures) / won.runs
    value = won.mean + odds * lost.mean
    if won.interval is None:
        return Estimate(value, None)
    rates = interval(won.runs, won.runs + len(failures))
    below, above = (
        math.hypot(
            success - won.mean, odds * (failure - lost.mean), lost.mean * (1 / rate - 1 - odds)
        )
        for success, failure, rate in zip(
            won.interval, lost.interval or (lost.mean, lost.mean), rates[::-1], strict=True
        )
    )
    return Estimate(value, (max(0.0, value - below), value + above))
