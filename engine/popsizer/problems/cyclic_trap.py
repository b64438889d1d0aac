"""Traps in a ring: each block shares its last bit with the next, and the last with the first."""

import numpy as np

from popsizer.problems.terms import Problem, count_blocks
from popsizer.problems.trap import TRAP_SIZE, traps_on


def build(length: int, trap_size: int = TRAP_SIZE) -> Problem:
    step = trap_size - 1
    starts = step * np.arange(count_blocks(length, step))
    return traps_on(length, np.add.outer(starts, np.arange(trap_size)) % length)
