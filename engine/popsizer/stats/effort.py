"""What a GA spends, with 95% intervals, and whether one GA spends less than another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from popsizer.stats.intervals import interval


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # None where one observation gives no spread


def t_quantile(freedom: float) -> float:
    """The factor on a standard error for a two-sided 95% interval."""
    return float(stdtrit(freedom, 0.975))


class Sample:
    """The evaluations of one or more runs."""

    def __init__(self, evaluations: Sequence[float]) -> None:
        self.values = np.sort(np.asarray(evaluations, dtype=float))
        self.count = len(self.values)
        self.mean = float(self.values.mean())
        self.median = float(np.median(self.values))
        self.sd = float(self.values.std(ddof=1)) if self.count > 1 else None
        self.error = (self.sd or 0.0) / math.sqrt(self.count)  # of the mean

    @property
    def margin(self) -> float:
        """Half the width of Student's interval for the mean."""
        return t_quantile(self.count - 1) * self.error if self.error else 0.0

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.sd is None:
            return None
        return max(0.0, self.mean - self.margin), self.mean + self.margin


def expected_evaluations(successes: Sample, failures: Sample | None) -> Estimate:
    """Evaluations up to the first success if failed runs are restarted: S + F·(1 − p)/p.

    The margins of S, F and p add in quadrature, each side apart (Zou and Donner's MOVER). That of
    p is Wilson's, so a sample with no failure still allows for some, at the cost of a success.
    """
    failed = failures.count if failures else 0
    failure_cost = (failures or successes).mean
    odds = failed / successes.count
    value = successes.mean + odds * failure_cost
    if successes.sd is None:
        return Estimate(value, None)
    spread = math.hypot(successes.margin, odds * failures.margin if failures else 0.0)
    worst_rate, best_rate = interval(successes.count, successes.count + failed)
    below = math.hypot(spread, failure_cost * (odds - (1 - best_rate) / best_rate))
    above = math.hypot(spread, failure_cost * ((1 - worst_rate) / worst_rate - odds))
    return Estimate(value, (max(0.0, value - below), value + above))


def ratio(first: Sample, second: Sample) -> Estimate:
    """The ratio of two positive means, with Welch's interval on its logarithm."""
    value = first.mean / second.mean
    if first.sd is None or second.sd is None:
        return Estimate(value, None)
    shares = [((each.error / each.mean) ** 2, each.count - 1) for each in (first, second)]
    variance = sum(share for share, _ in shares)
    if not variance:
        return Estimate(value, (value, value))
    freedom = 1 / sum((share / variance) ** 2 / degrees for share, degrees in shares)
    factor = math.exp(t_quantile(freedom) * math.sqrt(variance))
    return Estimate(value, (value / factor, value * factor))


class RankTest(NamedTuple):
    chance_fewer: float  # that a run of the first takes fewer evaluations; ties count half
    p_value: float  # two-sided


def mann_whitney(first: Sample, second: Sample) -> RankTest:
    """The normal approximation, corrected for ties and for continuity."""
    pairs, total = first.count * second.count, first.count + second.count
    fewer = np.searchsorted(first.values, second.values, "left").sum()
    no_more = np.searchsorted(first.values, second.values, "right").sum()
    wins = float(fewer + no_more) / 2
    _, ties = np.unique(np.concatenate([first.values, second.values]), return_counts=True)
    if len(ties) == 1:
        return RankTest(0.5, 1.0)
    tied = float((ties.astype(float) ** 3 - ties).sum()) / (total * (total - 1))
    z = max(0.0, abs(wins - pairs / 2) - 0.5) / math.sqrt(pairs * (total + 1 - tied) / 12)
    return RankTest(wins / pairs, math.erfc(z / math.sqrt(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that the chance of any false rejection stays within the level."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted
