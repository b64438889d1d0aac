"""A population whose members change by flipping bits, evaluated flip by flip."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from popsizer.gas.bits import ONE, bit_of, only, used_bits, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, inner_step, lowest_one, step
from popsizer.gas.landscape import Landscape, ask_function, cell_of
from popsizer.gas.rng import reserve, scramble
from popsizer.gas.state import count_evaluation, is_over
from popsizer.problems.terms import Reals


class Population(NamedTuple):
    genomes: Words  # [member, word]
    cells: NDArray[np.uint32]  # [member, term]
    fitness: Reals
    flips: NDArray[np.uint32]  # room to list the bits of the next change


def population_bytes(size: int, length: int, terms: int) -> int:
    return size * (8 * words_for(length) + 4 * terms + 8)


@allocator
def empty_population(landscape: Landscape, size: int) -> Population:
    return Population(
        np.empty((size, words_for(landscape.length)), np.uint64),
        np.empty((size, len(landscape.origins)), np.uint32),
        np.empty(size, np.float64),
        np.empty(landscape.length, np.uint32),
    )


@step
def randomise(landscape: Landscape, run: Record, population: Population) -> None:
    """Fill the population with random solutions, and evaluate each."""
    size, words = population.genomes.shape
    for member in range(size):
        if is_over(run):
            return
        genome, fitness = population.genomes[member], 0.0
        for word in range(words):
            genome[word] = scramble(reserve(run, 1)) & used_bits(word, landscape.length)
        for term in range(len(landscape.origins)):
            cell = cell_of(landscape, term, genome)
            population.cells[member, term] = cell
            fitness += landscape.values[cell]
        population.fitness[member] = ask_function(run, genome) if run.function else fitness
        count_evaluation(run, population.fitness[member])


@inner_step
def list_ones(population: Population, count: int, word: int, ones: np.uint64) -> int:
    """Add the set bits of one word to the first `count` flips. Returns the new count."""
    while ones:
        population.flips[np.uint64(count)] = 64 * word + lowest_one(ones)
        ones &= ones - ONE
        count += 1
    return count


@inner_step
def gain_of(
    landscape: Landscape, population: Population, member: int, bit: int, keep: bool
) -> float:
    """What a flip of one bit adds to the sum of terms. Only if `keep` is it carried out."""
    row, word = np.uint64(member), np.uint64(bit >> 6)
    genome, cells, gain = population.genomes[row], population.cells[row], 0.0
    sign = 1 - 2 * bit_of(genome[word], bit)
    place, end = landscape.first_link[bit], landscape.first_link[np.uint64(bit + 1)]
    while place < end:
        link = landscape.links[place]
        before = cells[link.term]
        after = np.uint32(before + sign * link.weight)
        gain += landscape.values[after] - landscape.values[before]
        if keep:
            cells[link.term] = after
        place += np.uint32(1)
    if keep:
        genome[word] ^= only(bit)
    return gain


@inner_step
def flip(landscape: Landscape, population: Population, member: int, count: int) -> float:
    """Flip the first `count` bits listed in `flips`. Returns the change in the sum of terms."""
    gain = 0.0
    for index in range(count):
        gain += gain_of(landscape, population, member, population.flips[index], keep=True)
    return gain


@inner_step
def attempt(
    landscape: Landscape, run: Record, population: Population, member: int, count: int, ties: bool
) -> bool:
    """Flip the listed bits and evaluate. Keep the change if better, or if `ties` and as good."""
    before, last = population.fitness[member], population.flips[np.uint64(count - 1)]
    # Most changes are refused, so the last flip is only priced at first. It then needs no undoing.
    after = before + flip(landscape, population, member, count - 1)
    after += gain_of(landscape, population, member, last, keep=False)
    if run.function:
        genome = population.genomes[member]
        genome[last >> 6] ^= only(last)
        after = ask_function(run, genome)
        genome[last >> 6] ^= only(last)
    count_evaluation(run, after)
    if after > before or (ties and after == before):
        gain_of(landscape, population, member, last, keep=True)
        population.fitness[member] = after
        return True
    flip(landscape, population, member, count - 1)
    return False
