"""Random numbers from SplitMix64, whose state is `run.random`, and selection by tournament."""

import numpy as np

from popsizer.gas.intrinsics import Record, inner_step, step
from popsizer.problems.terms import Integers, Reals

INCREMENT = np.uint64(0x9E3779B97F4A7C15)
HALF_WORD = np.uint64(32)


@inner_step
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inner_step
def reserve(run: Record, count: int) -> np.uint64:
    """Set aside a batch of draws for `drawn`. Loops over a batch can be vectorised."""
    batch: np.uint64 = run.random
    run.random = batch + np.uint64(count) * INCREMENT
    return batch


@inner_step
def drawn(batch: np.uint64, index: int) -> np.uint64:
    return scramble(batch + np.uint64(index) * INCREMENT)


@inner_step
def below(word: np.uint64, count: int) -> np.uint64:
    """Turn a random word into one of 0 … count − 1."""
    return ((word >> HALF_WORD) * np.uint64(count)) >> HALF_WORD


@inner_step
def random_below(run: Record, count: int) -> int:
    return int(np.int64(below(scramble(reserve(run, 1)), count)))


@inner_step
def random_share(run: Record) -> float:
    """A draw from (0, 1]."""
    return float((scramble(reserve(run, 1)) >> np.uint64(11)) + np.uint64(1)) / 2.0**53


@step
def shuffle_into(run: Record, order: Integers) -> None:
    """Fill `order` with a random permutation of its indices (Fisher–Yates, inside out)."""
    batch = reserve(run, len(order))
    for index in range(len(order)):
        order[index] = below(drawn(batch, index), index + 1)
    for index in range(len(order)):
        other = np.uint64(order[index])
        order[index] = order[other]
        order[other] = index


@step
def hold_tournaments(run: Record, fitness: Reals, entrants: Integers) -> None:
    """Join two shuffles of the population and let neighbours compete.

    `entrants` is room for twice the population, and ends with the winners in its first half.
    """
    size = len(fitness)
    shuffle_into(run, entrants[:size])
    shuffle_into(run, entrants[size:])
    for match in range(size):
        first, second = np.uint64(entrants[2 * match]), np.uint64(entrants[2 * match + 1])
        entrants[match] = first if fitness[first] >= fitness[second] else second
