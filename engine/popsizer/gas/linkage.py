"""Mutual information between each pair of bits, among the winners of a round of tournaments."""

import math
from typing import NamedTuple

import numpy as np

from popsizer.gas.bits import bit_of, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, count_ones, inner_step, step
from popsizer.gas.population import Population
from popsizer.gas.rng import hold_tournaments
from popsizer.gas.state import is_over
from popsizer.problems.terms import Integers

# Information is counted in whole units, so that pairs with the same counts tie exactly.
INFORMATION_BITS = 30
UNITS_PER_NAT = 2**INFORMATION_BITS


class Linkage(NamedTuple):
    information: Integers  # [bit, bit]
    winners: Integers
    columns: Words  # [word, bit]: one bit of 64 winners
    ones: Integers  # how many winners have each bit set
    entropy: Integers  # [count]: −p·log p for p = count / size


def linkage_bytes(size: int, length: int) -> int:
    return 8 * length * (length + words_for(size)) + 24 * size


@allocator
def empty_linkage(size: int, length: int) -> Linkage:
    entropy = np.empty(size + 1, np.int64)
    entropy[0] = 0
    for count in range(1, size + 1):
        entropy[count] = int(UNITS_PER_NAT * count / size * math.log(size / count))
    return Linkage(
        np.empty((length, length), np.int64),
        np.empty(2 * size, np.int64),
        np.empty((words_for(size), length), np.uint64),
        np.empty(length, np.int64),
        entropy,
    )


@step
def measure_linkage(run: Record, population: Population, linkage: Linkage) -> None:
    size, length = len(population.fitness), len(linkage.ones)
    hold_tournaments(run, population.fitness, linkage.winners)
    transpose(run, population.genomes, linkage.winners[:size], linkage.columns)
    for bit in range(length):
        if is_over(run):
            return
        row = linkage.information[bit]
        _count_pairs(linkage.columns, bit, row)
        ones = linkage.ones[bit] = row[bit]
        entropy, own = linkage.entropy, _entropy(linkage.entropy, ones, size - ones)
        for other in range(bit):
            both, others = row[other], linkage.ones[other]
            joint = _entropy(entropy, both, ones - both)
            joint += _entropy(entropy, others - both, size - ones - others + both)
            row[other] = own + _entropy(entropy, others, size - others) - joint
        for other in range(bit):
            linkage.information[other, bit] = row[other]


@inner_step
def _count_pairs(columns: Words, bit: int, counts: Integers) -> None:
    """For each bit up to this one, count the winners that have both set."""
    for other in range(bit + 1):
        counts[other] = 0
    for word in range(len(columns)):
        own = columns[word, bit]
        for other in range(bit + 1):
            counts[other] += count_ones(own & columns[word, other])


@inner_step
def _entropy(entropy: Integers, first: int, second: int) -> int:
    return int(entropy[np.uint64(first)] + entropy[np.uint64(second)])


@step
def transpose(run: Record, genomes: Words, members: Integers, columns: Words) -> None:
    """Write these members' genomes down the columns, 64 members to a word."""
    length = columns.shape[1]
    for place in range(len(members)):
        if is_over(run):
            return
        row, shift = columns[place >> 6], np.uint64(place & 63)
        if shift == 0:
            for bit in range(length):
                row[bit] = 0
        for word in range(genomes.shape[1]):
            genes, part = genomes[members[place], word], row[64 * word : 64 * word + 64]
            for bit in range(len(part)):
                part[bit] |= np.uint64(bit_of(genes, bit)) << shift
