"""The linkage tree GA (Thierens and Bosman), with forced improvement and no local search."""

import math

import numpy as np

from popsizer.gas.bits import words_for
from popsizer.gas.intrinsics import Record, Words, allocator, inner_step, step
from popsizer.gas.landscape import Landscape
from popsizer.gas.linkage import empty_linkage, linkage_bytes, measure_linkage
from popsizer.gas.linkage_tree import build_tree, empty_tree, tree_bytes
from popsizer.gas.population import (
    Population,
    attempt,
    empty_population,
    flip,
    list_ones,
    population_bytes,
    randomise,
)
from popsizer.gas.rng import random_below
from popsizer.gas.state import all_equal, is_over, start_generation

MAX_GENERATIONS = None


def bytes_needed(size: int, length: int, terms: int) -> int:
    donors = 8 * size * words_for(length)
    model = linkage_bytes(size, length) + tree_bytes(length)
    return population_bytes(size, length, terms) + donors + model


@allocator
def evolve(landscape: Landscape, run: Record, size: int) -> None:
    length = landscape.length
    population = empty_population(landscape, size)
    donors = np.empty((size, words_for(length)), np.uint64)
    linkage, tree = empty_linkage(size, length), empty_tree(length)
    masks = tree.masks[:-1]  # the root would only copy the donor
    best, stalled = -np.inf, 0

    randomise(landscape, run, population)
    while start_generation(run, all_equal(population.fitness)):
        measure_linkage(run, population, linkage)
        build_tree(run, linkage.information, tree)
        elite = copy_donors(run, population, donors)
        stalled = 0 if population.fitness[elite] > best else stalled + 1
        best = population.fitness[elite]
        for member in range(size):
            if is_over(run):
                return
            changed = mix(landscape, run, population, member, masks, donors)
            if not changed or stalled > 1 + math.log10(size):
                force_improvement(landscape, run, population, member, masks, donors[elite], best)


@step
def copy_donors(run: Record, population: Population, donors: Words) -> int:
    """Keep the genomes as the generation found them. Returns the best member."""
    size, words = donors.shape
    elite = 0
    for member in range(size):
        if is_over(run):
            break
        for word in range(words):
            donors[member, word] = population.genomes[member, word]
        if population.fitness[member] > population.fitness[elite]:
            elite = member
    return elite


@step
def mix(
    landscape: Landscape,
    run: Record,
    population: Population,
    member: int,
    masks: Words,
    donors: Words,
) -> bool:
    """Copy each mask, last merged first, from a random donor. Returns whether any was kept."""
    changed = False
    for node in range(len(masks) - 1, -1, -1):
        donor = donors[random_below(run, len(donors))]
        count = list_differences(population, member, masks[node], donor)
        if count:
            if is_over(run):
                break
            changed |= attempt(landscape, run, population, member, count, ties=True)
    return changed


@step
def force_improvement(
    landscape: Landscape,
    run: Record,
    population: Population,
    member: int,
    masks: Words,
    elite: Words,
    elite_fitness: float,
) -> None:
    """Copy masks from the best solution until one improves; if none does, become the best."""
    for node in range(len(masks) - 1, -1, -1):
        if is_over(run):
            return
        count = list_differences(population, member, masks[node], elite)
        if count and attempt(landscape, run, population, member, count, ties=False):
            return
    count = 0
    for word in range(len(elite)):
        count = list_ones(population, count, word, population.genomes[member, word] ^ elite[word])
    flip(landscape, population, member, count)
    population.fitness[member] = elite_fitness


@inner_step
def list_differences(population: Population, member: int, mask: Words, donor: Words) -> int:
    """List the bits of the mask in which the member and the donor differ. Returns how many."""
    genome, count = population.genomes[member], 0
    for word in range(len(mask)):
        count = list_ones(population, count, word, (genome[word] ^ donor[word]) & mask[word])
    return count
