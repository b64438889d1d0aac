"""Curves through measurements: success by size, and power laws by length."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from popsizer.curves import Logistic
from popsizer.outcome import Bar

MOST_STEPS = 200
LONGEST_STEP = 2.0
USUAL_EXPONENT = 0.4  # of n* in the length, assumed while only one length is known


def fit_logistic(bars: Sequence[Bar]) -> Logistic | None:
    """The logistic curve of Eq. 25 through the counts, or None if they show no rise.

    It maximises the likelihood with Firth's penalty, which keeps the width above zero where every
    failure lies below every success.
    """
    bars = [bar for bar in bars if bar.runs]
    if len(bars) < 2 or not any(b.successes for b in bars) or not any(b.failures for b in bars):
        return None
    sizes, successes, failures = np.array(bars, dtype=float).T
    runs = successes + failures
    centre = np.average(sizes, weights=runs)
    scale = math.sqrt(np.average((sizes - centre) ** 2, weights=runs))
    design = np.column_stack([np.ones(len(bars)), (sizes - centre) / scale])
    line = np.zeros(2)  # the log odds at the centre, and their slope
    for _ in range(MOST_STEPS):
        rates = expit(design @ line)
        weights = runs * rates * (1 - rates)
        covariance = np.linalg.pinv(design.T * weights @ design)
        leverage = weights * (design @ covariance * design).sum(axis=1)
        score = design.T @ (successes - runs * rates + leverage * (0.5 - rates))
        # The penalty acts as `leverage` more runs; without them, steps overshoot on few runs.
        curvature = design.T * (weights + leverage * rates * (1 - rates)) @ design
        step = np.linalg.pinv(curvature) @ score
        line += step / max(1.0, np.abs(step).max() / LONGEST_STEP)
        if np.abs(step).max() < 1e-9:
            break
    if line[1] < 1e-6:
        return None
    width = float(scale / line[1])
    return Logistic(width, float(centre - line[0] * width))


class PowerLaw(NamedTuple):
    """factor · length^exponent"""

    factor: float
    exponent: float
    interval: tuple[float, float] | None  # for the exponent

    def at(self, length: float) -> float:
        return float(self.factor * length**self.exponent)


def fit_power_law(
    lengths: Sequence[float],
    values: Sequence[float],
    intervals: Sequence[tuple[float, float] | None] = (),
) -> PowerLaw:
    """Least squares on logarithms, of positive values at two or more different lengths.

    The exponent's interval spans the fits to all values within their own `intervals`.
    """
    x, y = np.log(lengths), np.log(values)
    pulls = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    exponent = float(pulls @ y)
    factor = math.exp(min(max(float(y.mean() - exponent * x.mean()), -700), 700))
    closed = [each for each in intervals if each]
    if len(closed) < len(values):
        return PowerLaw(factor, exponent, None)
    least, most = np.sort(pulls[:, None] * np.log(closed)).sum(axis=0).tolist()
    return PowerLaw(factor, exponent, (least, most))


def extrapolate(fits: Mapping[int, Logistic], length: int, target: float) -> Logistic | None:
    """The curve to expect at `length`, from those at other lengths (section 6.3 of the paper).

    A sizing pins down where its curve crosses the target far better than it does a or x0. So the
    curve from their two regressions is then stretched, to cross where a third regression says.
    """
    known = {at: fit for at, fit in fits.items() if fit.x0 > 0 and fit.size_at(target) > 0}
    if not known:
        return None
    columns = zip(*((fit.a, fit.x0, fit.size_at(target)) for fit in known.values()), strict=True)
    a, x0, crossing = (_extend(list(known), values, length) for values in columns)
    unstretched = Logistic(a, x0).size_at(target)
    stretch = crossing / unstretched if unstretched > 0 else 1.0
    return Logistic(a * stretch, x0 * stretch)


def _extend(lengths: Sequence[int], values: Sequence[float], length: int) -> float:
    exponent = fit_power_law(lengths, values).exponent if len(lengths) > 1 else USUAL_EXPONENT
    # Two close lengths can give any slope. Sizes neither shrink with length nor outgrow its cube.
    exponent = min(max(exponent, 0.0), 3.0)
    return float(np.exp(np.mean(np.log(values) + exponent * np.log(length / np.array(lengths)))))
