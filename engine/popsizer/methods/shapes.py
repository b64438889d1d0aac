"""The shapes that a success curve may have around the size where it crosses the target.

Each is a logistic that rises from a floor to a top. Its slope is the gain in log-odds from the
crossing to twice that size, so one table serves every scale.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

USUAL_SLOPE = 7.0  # the built-in GAs and the paper's curves lie between 3 and 11
SLOPE_SPREAD = 0.6  # of its logarithm
SLOPES = (0.2, 0.7, 1.4, 2.1, 3, 4.2, 6, 8.5, 12, 17, 25, 60, 200, 700, 2500, 10_000, 100_000)
STEP = 1e10
PLATEAUS = (0.4, 1.0, 2.0)  # distances from the target, in log-odds, at which a curve may level
NO_PLATEAU = 8.0
UNUSUAL = 0.01  # the prior weight of each shape that is there just in case


class Shapes(NamedTuple):
    slope: Array
    floor: Array
    rise: Array
    shift: Array  # puts the target at the crossing
    log_prior: Array

    def rates(self, excess: Array) -> Array:
        """p at sizes that are `excess` of the crossing above it; the last axis is the shape."""
        rates: Array = excess * (self.slope / 2)
        rates += self.shift / 2
        np.tanh(rates, out=rates)
        rates *= self.rise / 2
        rates += self.floor + self.rise / 2
        return rates


@lru_cache(maxsize=64)
def shapes_for(target: float, usual_slope: float, steepest: int) -> Shapes:
    """Slopes from `steepest` up are left to the step, as the tolerance cannot tell them apart."""
    slopes = [slope for slope in SLOPES if slope < steepest]
    bell = [
        math.exp(-((math.log(slope / usual_slope) / SLOPE_SPREAD) ** 2) / 2) for slope in slopes
    ]
    odds = target / (1 - target)
    to_zero, to_one = NO_PLATEAU + math.log1p(odds), NO_PLATEAU + math.log1p(1 / odds)
    rows = [
        (slope, to_zero, to_one, weight / sum(bell) + UNUSUAL)
        for slope, weight in zip(slopes, bell, strict=True)
    ]
    rows.append((STEP, to_zero, to_one, 6 * UNUSUAL))
    for level in PLATEAUS:
        rows.append((STEP, level, level, UNUSUAL / 3))
        for steepness in (8, 30):
            rows += [(steepness, level, to_one, UNUSUAL), (steepness, to_zero, level, UNUSUAL)]
    slope, below, above, prior = np.array(rows).T.copy()
    drop = target * (1 - target) / (1 / np.expm1(below) + 1 - target)
    climb = target * (1 - target) / (1 / np.expm1(above) + target)
    return Shapes(slope, target - drop, drop + climb, np.log(drop / climb), np.log(prior))
