"""The simple GA: tournaments, crossover, bit-flip mutation and full replacement.

Genomes are held as `genomes[word, member]`, so that each loop runs along the population.
"""

import math

import numpy as np

from popsizer.gas.bits import only, used_bits, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, inner_step, step
from popsizer.gas.landscape import Landscape, evaluate_all
from popsizer.gas.rng import below, drawn, hold_tournaments, random_share, reserve, shuffle_into
from popsizer.gas.state import is_over, start_generation
from popsizer.problems.terms import Integers, Reals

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
        # Mutation can still move a population whose members are all alike.
        if not start_generation(run, run.mutation == 0 and all_alike(run, parents)):
            return
        if run.tournament == 2:
            hold_tournaments(run, fitness, entrants)
        else:
            hold_larger_tournaments(run, fitness, entrants)
        cross(run, parents, entrants, children, landscape.length)
        if run.mutation > 0:
            mutate(run, children, landscape.length)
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
def hold_larger_tournaments(run: Record, fitness: Reals, entrants: Integers) -> None:
    """As `hold_tournaments` does for two entrants, for any number: one shuffle at a time."""
    size = len(fitness)
    order, taken = entrants[size:], size
    for match in range(size):
        if is_over(run):
            return
        for entry in range(run.tournament):
            if taken == size:
                shuffle_into(run, order)
                taken = 0
            if entry == 0 or fitness[order[taken]] > fitness[entrants[match]]:
                entrants[match] = order[taken]
            taken += 1


@step
def cross(run: Record, parents: Words, winners: Integers, children: Words, length: int) -> None:
    """Cross consecutive winners. An odd last one is copied."""
    words, size = parents.shape
    cuts = reserve(run, size if run.crossover else 0)
    for word in range(words):
        if is_over(run):
            return
        old, new = parents[word], children[word]
        for child in range(size):
            new[child] = old[np.uint64(winners[child])]
        if run.crossover:
            for pair in range(size // 2):
                start, stop = segment(cuts, pair, run.crossover, length)
                swap(new, pair, bits_before(stop, word) & ~bits_before(start, word))
        else:
            batch = reserve(run, size // 2)
            for pair in range(size // 2):
                swap(new, pair, drawn(batch, pair))


@inner_step
def swap(words: Words, pair: int, mask: np.uint64) -> None:
    swapped = (words[2 * pair] ^ words[2 * pair + 1]) & mask
    words[2 * pair] ^= swapped
    words[2 * pair + 1] ^= swapped


@inner_step
def segment(cuts: np.uint64, pair: int, count: int, length: int) -> tuple[int, int]:
    """The bits that a pair swaps: from one cut to the end, or between two different cuts."""
    first = 1 + int(np.int64(below(drawn(cuts, 2 * pair), length - 1)))
    if count == 1:
        return first, length
    second = 1 + int(np.int64(below(drawn(cuts, 2 * pair + 1), length)))
    return (second, first + 1) if second <= first else (first, second)


@inner_step
def bits_before(place: int, word: int) -> np.uint64:
    """The bits of this word that come before this place in the string."""
    return np.uint64(0) if word > place >> 6 else used_bits(word, place)


@step
def mutate(run: Record, genomes: Words, length: int) -> None:
    """Draw the gap to each next flip, which costs far less than a draw for every bit."""
    bits = genomes.shape[1] * length
    log_kept = math.log1p(-run.mutation)
    place = -1.0
    while not is_over(run):
        place += 1 + np.floor(math.log(random_share(run)) / log_kept)
        if place >= bits:
            return
        member, bit = divmod(int(place), length)
        genomes[bit >> 6, member] ^= only(bit)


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
