"""The simple GA: binary tournaments, uniform crossover, no mutation, full replacement.

Genomes are held as `genomes[word, member]`, so that each loop runs along the population.
"""

import numpy as np

from popsizer.gas.bits import used_bits, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, step
from popsizer.gas.landscape import Landscape, evaluate_all
from popsizer.gas.rng import drawn, hold_tournaments, reserve
from popsizer.gas.state import is_over, start_generation
from popsizer.problems.terms import Integers

MAX_GENERATIONS = 100


def bytes_needed(size: int, length: int, terms: int) -> int:
    return size * (16 * words_for(length) + 32)


@allocator
def evolve(landscape: Landscape, run: Record, size: int) -> None:
    words = words_for(landscape.length)
    parents = np.empty((words, size), np.uint64)
    children = np.empty((words, size), np.uint64)
    fitness = np.empty(size, np.float64)
    entrants = np.empty(2 * size, np.int64)
    spare = np.empty(max(size, words), np.uint64)

    randomise(run, parents, landscape.length)
    while True:
        evaluate_all(landscape, run, parents, fitness, spare)
        if not start_generation(run, all_alike(run, parents)):
            return
        hold_tournaments(run, fitness, entrants)
        cross(run, parents, entrants, children)
        parents, children = children, parents


@step
def randomise(run: Record, genomes: Words, length: int) -> None:
    words, size = genomes.shape
    for word in range(words):
        if is_over(run):
            return
        batch = reserve(run, size)
        for member in range(size):
            genomes[word, member] = drawn(batch, member) & used_bits(word, length)


@step
def cross(run: Record, parents: Words, winners: Integers, children: Words) -> None:
    """Uniform crossover of consecutive winners. An odd last one is copied."""
    words, size = parents.shape
    for word in range(words):
        if is_over(run):
            return
        old, new = parents[word], children[word]
        for child in range(size):
            new[child] = old[np.uint64(winners[child])]
        batch = reserve(run, size // 2)
        for pair in range(size // 2):
            swapped = (new[2 * pair] ^ new[2 * pair + 1]) & drawn(batch, pair)
            new[2 * pair] ^= swapped
            new[2 * pair + 1] ^= swapped


@step
def all_alike(run: Record, genomes: Words) -> bool:
    words, size = genomes.shape
    for word in range(words):
        if is_over(run):
            break
        for member in range(1, size):
            if genomes[word, member] != genomes[word, 0]:
                return False
    return True
