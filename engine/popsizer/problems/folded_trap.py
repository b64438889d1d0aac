"""Folded traps: blocks of six bits, best when all are equal and next best with three ones."""

import numpy as np

from popsizer.problems.terms import Problem, count_blocks

BLOCK = 6
TENTHS_BY_ONES = (10, 0, 4, 8, 4, 0, 10)


def build(length: int) -> Problem:
    blocks = np.arange(length).reshape(count_blocks(length, BLOCK), BLOCK)
    return Problem.of_blocks(length, blocks, TENTHS_BY_ONES, 10, "at most 1 for each block")
