"""Concatenated traps: a block of k bits with u ones gives 1 if u = k, else 0.8·(1 − u/(k−1))."""

import numpy as np

from popsizer.problems.terms import Integers, Problem, count_blocks

TRAP_SIZE = 5


def build(length: int, trap_size: int = TRAP_SIZE) -> Problem:
    return traps_on(length, np.arange(length).reshape(count_blocks(length, trap_size), trap_size))


def traps_on(length: int, blocks: Integers) -> Problem:
    k = blocks.shape[1]
    scale = 5 * (k - 1)
    by_ones = [4 * (k - 1 - ones) for ones in range(k)] + [scale]
    return Problem.of_blocks(length, blocks, by_ones, scale, "at most 1 for each block")
