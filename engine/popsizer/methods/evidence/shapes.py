"""The shapes that a success curve may have around the size where it crosses the target.

Each is a logistic in √size that rises from a floor to a top. Its slope is the gain in log-odds
for a relative gain in size at the crossing, so one table serves every scale.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

USUAL_SLOPE = 8.0  # the built-in GAs and the paper's curves lie between 3 and 11
SLOPE_SPREAD = 0.55  # of its logarithm
SLOPES = (0.2, 0.7, 1.4, 2.1, 3, 4.2, 6, 8.5, 12, 17, 25, 60, 200, 700, 2500, 10_000, 100_000)
STEP = 1e10
PLATEAUS = (0.4, 1.0, 2.0)  # distances from the target, in log-odds, at which a curve may level
NO_PLATEAU = 8.0
UNUSUAL = 0.007  # the prior weight of each shape that is there just in case


class Shapes(NamedTuple):
    slope: Array
    floor: Array
    rise: Array
    shift: Array  # puts the target at the crossing
    log_prior: Array

    def rates(self, ratios: Array) -> Array:
        """p at sizes that are `ratios` times the crossing; the last axis is the shape."""
        rates: Array = (np.sqrt(ratios) - 1) * self.slope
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
    rows.append((STEP, to_zero, to_one, 8 * UNUSUAL))
    for level in PLATEAUS:
        rows.append((STEP, level, level, UNUSUAL / 3))
        rows += [(steepness, level, to_one, UNUSUAL) for steepness in (15, 50)]
        rows += [(steepness, to_zero, level, UNUSUAL) for steepness in (8, 30)]
    slope, below, above, prior = np.array(rows).T.copy()
    drop = target * (1 - target) / (1 / np.expm1(below) + 1 - target)
    climb = target * (1 - target) / (1 / np.expm1(above) + target)
    return Shapes(slope, target - drop, drop + climb, np.log(drop / climb), np.log(prior))
