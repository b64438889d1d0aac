"""The record of one run: its limits, its counts and how it ended.

A GA's steps return at once when the run is over, so nothing counts after the first optimum.
"""

from enum import IntEnum

import numpy as np

from popsizer.gas.intrinsics import Record, inner_step, read_flag, step
from popsizer.problems.terms import Reals

RUN = np.dtype(
    [
        ("ending", np.int64),
        ("evaluations", np.int64),
        ("generations", np.int64),
        ("best", np.float64),
        ("random", np.uint64),
        ("max_evaluations", np.int64),
        ("max_generations", np.int64),
        ("goal", np.float64),  # the least fitness that is a success
        ("stop_flag", np.int64),  # address of a byte that another thread may set
        ("tournament", np.int64),
        ("crossover", np.int64),  # the number of cuts; 0 is uniform crossover
        ("mutation", np.float64),
        ("function", np.int64),  # address of the user's fitness function, or 0
    ],
    align=True,
)


class Ending(IntEnum):
    NOT_YET = 0
    OPTIMUM = 1
    GAVE_UP = 2  # converged, or out of generations or evaluations
    STOPPED = 3
    NO_FITNESS = 4  # the user's function raised or gave NaN


@inner_step
def is_over(run: Record) -> bool:
    """Every loop that can take long asks this, so that a stop takes effect quickly."""
    if read_flag(run.stop_flag) and not run.ending:
        run.ending = Ending.STOPPED.value
    return bool(run.ending != 0)


@inner_step
def count_evaluation(run: Record, fitness: float) -> None:
    run.evaluations += 1
    if fitness > run.best:
        run.best = fitness
        if fitness >= run.goal:
            run.ending = Ending.OPTIMUM.value
    if run.evaluations == run.max_evaluations and not run.ending:
        run.ending = Ending.GAVE_UP.value


@inner_step
def start_generation(run: Record, converged: bool) -> bool:
    """Count another generation, unless the run ends here."""
    if is_over(run):
        return False
    if converged or run.generations == run.max_generations:
        run.ending = Ending.GAVE_UP.value
        return False
    run.generations += 1
    return True


@step
def all_equal(fitness: Reals) -> bool:
    member = 1
    while member < len(fitness) and fitness[member] == fitness[0]:
        member += 1
    return member == len(fitness)
