"""OneMax: the number of ones."""

import numpy as np

from popsizer.problems.terms import Problem


def build(length: int) -> Problem:
    one_block = np.arange(length).reshape(1, length)
    return Problem.of_blocks(length, one_block, np.arange(length + 1), 1, "the number of ones")
