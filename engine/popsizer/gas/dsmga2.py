"""DSMGA-II (Hsu and Yu, 2015): hill climbing, then restricted mixing and back mixing."""

import numpy as np

from popsizer.gas.bits import bit_of
from popsizer.gas.intrinsics import Record, allocator, inner_step, step
from popsizer.gas.landscape import Landscape
from popsizer.gas.linkage import empty_linkage, linkage_bytes, measure_linkage
from popsizer.gas.linkage_sets import LinkageSets, empty_sets, extend_set, forget_sets, sets_bytes
from popsizer.gas.population import (
    Population,
    attempt,
    empty_population,
    population_bytes,
    randomise,
)
from popsizer.gas.population_index import (
    PopulationIndex,
    empty_index,
    extend_pattern,
    fill_index,
    index_bytes,
    index_keys,
    is_present,
    key_of_bit,
    note_flip,
    start_pattern,
)
from popsizer.gas.rng import random_below, shuffle_into
from popsizer.gas.state import all_equal, is_over, start_generation
from popsizer.problems.terms import Integers

MAX_GENERATIONS = 200
BITS_PER_ROUND = 50


def bytes_needed(size: int, length: int, terms: int) -> int:
    model = linkage_bytes(size, length) + sets_bytes(length)
    return population_bytes(size, length, terms) + index_bytes(size, length) + 16 * size + model


@allocator
def evolve(landscape: Landscape, run: Record, size: int) -> None:
    length = landscape.length
    population, lookup = empty_population(landscape, size), empty_index(size, length)
    linkage, sets = empty_linkage(size, length), empty_sets(length)
    receivers, order = np.empty(size, np.int64), np.empty(size, np.int64)

    randomise(landscape, run, population)
    climb(landscape, run, population, np.empty(length, np.int64))
    fill_index(run, population.genomes, order, lookup)
    while start_generation(run, all_equal(population.fitness)):
        measure_linkage(run, population, linkage)
        forget_sets(sets)
        for _ in range(max(1, length // BITS_PER_ROUND)):
            shuffle_into(run, receivers)
            for turn in range(size):
                if is_over(run):
                    return
                member, start = receivers[turn], random_below(run, length)
                count = restricted_mixing(
                    landscape, run, population, lookup, linkage.information, sets, member, start
                )
                if count:
                    pattern = sets.bits[start][:count]
                    back_mixing(landscape, run, population, lookup, member, pattern, order)


@step
def climb(landscape: Landscape, run: Record, population: Population, bits: Integers) -> None:
    """Give each member one pass of hill climbing: every bit once, in random order."""
    for member in range(len(population.fitness)):
        shuffle_into(run, bits)
        for turn in range(len(bits)):
            if is_over(run):
                return
            population.flips[0] = bits[turn]
            attempt(landscape, run, population, member, 1, ties=False)


@step
def restricted_mixing(
    landscape: Landscape,
    run: Record,
    population: Population,
    lookup: PopulationIndex,
    information: Integers,
    sets: LinkageSets,
    member: int,
    start: int,
) -> int:
    """Flip ever longer prefixes of a linkage set. Returns the length of the one kept, or 0."""
    key = lookup.keys[member]
    start_pattern(lookup)
    for place in range(sets.bits.shape[1]):
        if is_over(run):
            break
        if place == sets.known[start]:
            extend_set(run, information, sets, start)
        bit = population.flips[place] = sets.bits[start, place]
        key ^= key_of_bit(bit)
        complement = 1 - bit_of(population.genomes[member, bit >> 6], bit)
        if not extend_pattern(lookup, bit, complement) or is_present(lookup, key):
            break
        if attempt(landscape, run, population, member, place + 1, ties=True):
            note_flips(lookup, population, member, place + 1)
            return place + 1
    return 0


@step
def back_mixing(
    landscape: Landscape,
    run: Record,
    population: Population,
    lookup: PopulationIndex,
    donor: int,
    bits: Integers,
    order: Integers,
) -> None:
    """Copy the donor's bits into every member. Ties are kept until one member strictly improves."""
    genomes, ties = population.genomes, True
    shuffle_into(run, order)
    for turn in range(len(order)):
        if is_over(run):
            return
        member, count = order[turn], 0
        for place in range(len(bits)):
            bit = population.flips[count] = bits[place]
            count += bit_of(genomes[member, bit >> 6] ^ genomes[donor, bit >> 6], bit)
        before = population.fitness[member]
        if count and attempt(landscape, run, population, member, count, ties):
            note_flips(lookup, population, member, count)
            ties &= population.fitness[member] == before
    index_keys(lookup)


@inner_step
def note_flips(lookup: PopulationIndex, population: Population, member: int, count: int) -> None:
    for place in range(count):
        note_flip(lookup, member, population.flips[place])
