"""The linkage models against numpy and scipy."""

import numba
import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage as cluster
from scipy.spatial.distance import squareform
from scipy.special import entr

from popsizer.gas.linkage import UNITS_PER_NAT, empty_linkage, measure_linkage
from popsizer.gas.linkage_sets import LinkageSets, extend_set
from popsizer.gas.linkage_tree import Tree, build_tree
from popsizer.gas.population import Population
from popsizer.gas.state import RUN

LENGTH = 70
NEVER_STOP = np.zeros(1, np.uint8)


@pytest.fixture
def run():
    runs = np.zeros(1, RUN)
    runs["stop_flag"] = NEVER_STOP.ctypes.data
    return runs[0]


@pytest.fixture
def similarity():
    half = np.random.default_rng(1).integers(0, UNITS_PER_NAT // 4, (LENGTH, LENGTH))
    return half + half.T


def unpack(words):
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")[:, :LENGTH]


def test_mutual_information_is_that_of_the_tournament_winners(run):
    size, random = 131, np.random.default_rng(2)
    genomes = random.integers(0, 2**64, (size, 2), np.uint64)
    unused = np.empty((0, 0), np.uint32), np.empty(0, np.uint32)
    population = Population(genomes, unused[0], random.random(size), unused[1])
    linkage = empty_linkage(size, LENGTH)
    numba.njit(lambda *arguments: measure_linkage(*arguments))(run, population, linkage)

    winners = linkage.winners[:size]
    wins = np.bincount(winners, minlength=size)
    assert wins[population.fitness.argmax()] == wins.max() == 2
    assert wins[population.fitness.argmin()] == 0
    ones = unpack(genomes)[winners].astype(float)
    values = ones, 1 - ones
    single = sum(entr(value.mean(axis=0)) for value in values)
    joint = sum(entr(one.T @ other / size) for one in values for other in values)
    errors = linkage.information / UNITS_PER_NAT - (np.add.outer(single, single) - joint)
    assert np.abs(errors[~np.eye(LENGTH, dtype=bool)]).max() < 1e-8


def test_the_tree_is_scipys_average_linkage(run, similarity):
    expected = [frozenset([bit]) for bit in range(LENGTH)]
    distances = squareform(UNITS_PER_NAT - similarity, checks=False)
    for first, second, *_ in cluster(distances, "average").astype(int):
        expected.append(expected[first] | expected[second])

    tree = Tree(np.empty((2 * LENGTH - 1, 2), np.uint64), *np.empty((4, LENGTH), np.int64))
    numba.njit(lambda *arguments: build_tree(*arguments))(run, similarity, tree)
    masks = [frozenset(np.flatnonzero(row).tolist()) for row in unpack(tree.masks)]
    assert set(masks) == set(expected)


def test_linkage_sets_are_greedy_with_ties_at_random(run, similarity):
    extend = numba.njit(lambda *arguments: extend_set(*arguments))

    def ordered(information, count):
        bits, scores = np.empty((2, LENGTH, LENGTH), np.int64)
        sets = LinkageSets(bits, np.zeros(LENGTH, np.int64), scores)
        for _ in range(count):
            extend(run, information, sets, 3)
        return bits[3, :count].tolist()

    expected = [3]
    while len(expected) < LENGTH // 2:
        left = set(range(LENGTH)) - set(expected)
        expected.append(max(left, key=lambda bit: similarity[bit, expected].sum()))
    assert ordered(similarity, LENGTH // 2) == expected
    assert len({ordered(0 * similarity, 2)[1] for _ in range(1000)}) == LENGTH - 1
