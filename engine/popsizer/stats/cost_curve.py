"""The mean cost of a run as a function of the size, over a short range of sizes.

It is a power law, fitted by Gamma quasi-likelihood: that asks only that the spread of the costs be
proportional to their mean. The power may be negative. Sizes and means are kept as logarithms.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from popsizer.stats.effort import variation

Array = NDArray[np.float64]

# Where the runs can't tell the power, as when all are at one size, it is taken to be 1 ± 1.
USUAL_POWER = 1.0
POWER_DOUBT = 1.0
USUAL_VARIATION = 0.25  # assumed, less and less, until there are FEW_RUNS
FEW_RUNS = 10
LEAST_VARIANCE = 1e-18
MISFIT_ERRORS = 3.5  # standard errors by which one size's mean may be off the curve by chance
MOST_BEND = 1.0  # the second derivative on log-log axes; a·n + b/n has at most this
RUNS_SPAN = 1.5  # standard deviations of the runs' log sizes, on each side of their centre
MOST_STEPS = 50


class CostCurve(NamedTuple):
    """The first three fields may be arrays, to describe many possible futures at once."""

    runs: Any
    centre: Any  # the mean log size of the runs
    scatter: Any  # the sum of squares of their log sizes about the centre
    log_factor: float
    power: float
    variation: float
    misfit: float  # how far, in log cost, the mean at some size is clearly off the curve

    def log_mean(self, log_size: Any) -> Any:
        return self.log_factor + self.power * log_size

    def error(self, log_size: Any) -> Any:
        """The standard error of `log_mean`."""
        variance = self.variation**2
        precision = self.scatter / variance + POWER_DOUBT**-2
        return np.sqrt(variance / self.runs + (log_size - self.centre) ** 2 / precision)

    def dip(self, log_low: Any, log_high: Any) -> Any:
        """How far a U-shaped cost could sink under the curve's least value between two sizes.

        Runs just outside them lift the curve too, so the span that counts includes those.
        """
        width, spread = log_high - log_low, RUNS_SPAN * math.sqrt(self.scatter / self.runs)
        first = np.clip(self.centre - spread, log_low - width, log_low)
        last = np.clip(self.centre + spread, log_high, log_high + width)
        steepest = MOST_BEND * (last - first) / 2
        return np.maximum(steepest - abs(self.power), 0) ** 2 / (2 * MOST_BEND)

    def with_more(self, runs: Any, log_size: Any) -> CostCurve:
        """The same curve, as sure as it would be after more runs at one size."""
        total, distance = self.runs + runs, log_size - self.centre
        return self._replace(
            runs=total,
            centre=self.centre + distance * runs / total,
            scatter=self.scatter + distance**2 * runs * self.runs / total,
        )


def fit_cost_curve(sizes: Array, costs: Array) -> CostCurve:
    """Through one or more runs, of which at least one cost something."""
    count, centre = len(costs), float(np.log(sizes).mean())
    offsets = np.log(sizes) - centre
    least = max(LEAST_VARIANCE, USUAL_VARIATION**2 * (1 - count / FEW_RUNS))
    power = USUAL_POWER
    for _ in range(MOST_STEPS):
        scaled = costs * np.exp(-power * offsets)
        ratios = scaled / scaled.mean()
        ridge = max(least, float(ratios.var())) / POWER_DOUBT**2
        pull = float(ratios @ offsets)
        curvature = max(0.0, float(ratios @ offsets**2) - pull**2 / count) + ridge
        step = (pull - ridge * (power - USUAL_POWER)) / curvature if np.ptp(sizes) else 0.0
        if abs(step) < 1e-9:
            break
        power += min(max(step, -1.0), 1.0)
    return CostCurve(
        count,
        centre,
        float(offsets @ offsets),
        math.log(scaled.mean()) - power * centre,
        power,
        max(math.sqrt(least), variation(ratios, count - 2)),
        _misfit(sizes, ratios),
    )


def _misfit(sizes: Array, ratios: Array) -> float:
    _, place, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    if (freedom := len(sizes) - len(counts)) < FEW_RUNS:
        return 0.0
    means = np.bincount(place, ratios) / counts
    noise = math.sqrt(((ratios - means[place]) ** 2).sum() / freedom)
    # One dear run can multiply a mean, so an excess is weighed by its logarithm.
    off = np.where(means > 1, np.log(np.maximum(means, 1)), 1 - means)
    return max(0.0, float((off - MISFIT_ERRORS * noise / np.sqrt(counts)).max()))
