"""The shapes that a success curve may have around its crossing, where it meets the target.

Each is a logistic in √size that rises from a floor to a top. Its slope is the gain in log-odds
for a relative gain in size at the crossing, so one table serves every scale. The table has a row
for each distance from the crossing, as looking a rate up is far quicker than working it out.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

MIN_PROBABILITY = 1e-12
USUAL_SLOPE = 7.0  # The built-in GAs and the paper's curves lie between 3 and 11.
SLOPE_SPREAD = 0.4  # of its logarithm
SLOPES = (0.2, 0.7, 1.4, 2.1, 3, 4.2, 6, 8.5, 12, 17, 25, 60, 200, 700, 2500, 10_000, 100_000)
STEP = 1e12
PLATEAUS = (0.4, 1.0, 2.0)  # distances from the target, in log-odds, at which a curve may level
NO_PLATEAU = 8.0
# Prior weights, where the usual slopes together have 1.
UNUSUAL_WEIGHT, STEP_WEIGHT, TOP_WEIGHT = 0.004, 0.1, 0.025
# Rows are 1 / ROWS_PER_FACTOR of their distance apart, from NEAREST to FURTHEST in log size.
ROWS_PER_FACTOR, NEAREST, FURTHEST = 40, 1e-9, 30
MIDDLE_ROW = math.ceil(ROWS_PER_FACTOR * math.asinh(FURTHEST / NEAREST))


class Shapes(NamedTuple):
    """The last axis of each array is the shape."""

    rates: Array  # by row
    log_chances: Array  # by outcome (success, failure) and row
    slopes: Array
    has_plateau: NDArray[np.bool_]
    weights: Array  # of the prior, before the usual slopes get theirs


def rows_at(log_ratios: Array) -> NDArray[np.intp]:
    """The table's rows for these logarithms of size / crossing."""
    rows: Array = np.arcsinh(log_ratios / NEAREST) * ROWS_PER_FACTOR + MIDDLE_ROW
    return rows.astype(np.intp)


@lru_cache(maxsize=8)
def shapes_for(target: float) -> Shapes:
    odds = target / (1 - target)
    to_zero, to_one = NO_PLATEAU + math.log1p(odds), NO_PLATEAU + math.log1p(1 / odds)
    shapes = [(slope, to_zero, to_one, UNUSUAL_WEIGHT) for slope in SLOPES]
    shapes.append((STEP, to_zero, to_one, STEP_WEIGHT))
    for level in PLATEAUS:
        shapes.append((STEP, level, level, UNUSUAL_WEIGHT / 3))
        shapes += [(slope, level, to_one, UNUSUAL_WEIGHT) for slope in (15, 50)]
        shapes += [(slope, to_zero, level, TOP_WEIGHT) for slope in (8, 30)]
    slopes, below, above, weights = np.array(shapes).T
    drop = target * (1 - target) / (1 / np.expm1(below) + 1 - target)
    climb = target * (1 - target) / (1 / np.expm1(above) + target)
    log_ratios = NEAREST * np.sinh((np.arange(-MIDDLE_ROW, MIDDLE_ROW) + 0.5) / ROWS_PER_FACTOR)
    rise = np.tanh(np.outer(np.expm1(log_ratios / 2), slopes) + np.log(drop / climb) / 2)
    rates = target - drop + (drop + climb) * (1 + rise) / 2
    rates = rates.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    has_plateau = (below < to_zero) | (above < to_one)
    return Shapes(rates, np.log([rates, 1 - rates]), slopes, has_plateau, weights)


@lru_cache(maxsize=256)
def log_prior(target: float, usual_slope: float, steepest: int) -> Array:
    """Slopes from `steepest` up are left to the step, as the runs cannot tell them apart yet."""
    shapes = shapes_for(target)
    bell = np.exp(-((np.log(shapes.slopes / usual_slope) / SLOPE_SPREAD) ** 2) / 2)
    bell[shapes.has_plateau] = 0
    logs: Array = np.log(shapes.weights + bell / bell.sum())
    logs[(shapes.slopes >= steepest) & (shapes.slopes < STEP)] = -np.inf
    return logs
