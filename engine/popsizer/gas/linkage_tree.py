"""Average-linkage clustering of bits by the nearest-neighbour chain, in O(length²)."""

from typing import NamedTuple

import numpy as np

from popsizer.gas.bits import only, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, inner_step, step
from popsizer.gas.rng import random_below, shuffle_into
from popsizer.gas.state import is_over
from popsizer.problems.terms import Integers

NONE = -1


class Tree(NamedTuple):
    """A cluster is numbered by one of its bits, and uses that bit's row of similarities."""

    masks: Words  # [node, word]: single bits in random order, then each merger in turn
    clusters: Integers  # those not yet merged come first
    nodes: Integers  # [cluster]
    sizes: Integers  # [cluster]
    chain: Integers  # each cluster is the nearest to the one before


def tree_bytes(length: int) -> int:
    return 16 * length * (words_for(length) + 2)


@allocator
def empty_tree(length: int) -> Tree:
    return Tree(
        np.empty((2 * length - 1, words_for(length)), np.uint64),
        np.empty(length, np.int64),
        np.empty(length, np.int64),
        np.empty(length, np.int64),
        np.empty(length + 1, np.int64),
    )


@step
def build_tree(run: Record, similarity: Integers, tree: Tree) -> None:
    """Fill `tree.masks`. This overwrites `similarity`."""
    length, chain, links = len(tree.clusters), tree.chain, 0
    _add_leaves(run, tree)
    for left in range(length, 1, -1):
        if links == 0:
            chain[0], links = tree.clusters[random_below(run, left)], 1
        while True:
            if is_over(run):
                return
            last = chain[links - 1]
            nearest = _nearest(similarity[last], tree, left, last)
            if links > 1 and _equally_near(similarity[last], tree, nearest, chain[links - 2]):
                break
            chain[links] = nearest
            links += 1
        links -= 2
        _merge(similarity, tree, left, last, chain[links])


@inner_step
def _add_leaves(run: Record, tree: Tree) -> None:
    shuffle_into(run, tree.clusters)
    for node in range(len(tree.clusters)):
        if is_over(run):
            return
        bit = tree.clusters[node]
        for word in range(tree.masks.shape[1]):
            tree.masks[node, word] = 0
        tree.masks[node, bit >> 6] = only(bit)
        tree.nodes[bit], tree.sizes[bit] = node, 1


@inner_step
def _nearest(similarity: Integers, tree: Tree, left: int, cluster: int) -> int:
    """The most similar other cluster; of equals, the smallest."""
    nearest, best, smallest = NONE, -(2**62), 0
    for place in range(left):
        other = np.uint64(tree.clusters[place])
        value = similarity[other]
        if value >= best and other != cluster and (value > best or tree.sizes[other] < smallest):
            nearest, best, smallest = tree.clusters[place], value, tree.sizes[other]
    return nearest


@inner_step
def _equally_near(similarity: Integers, tree: Tree, one: int, other: int) -> bool:
    return bool(similarity[one] == similarity[other] and tree.sizes[one] == tree.sizes[other])


@inner_step
def _merge(similarity: Integers, tree: Tree, left: int, kept: int, gone: int) -> None:
    node = 2 * len(tree.clusters) - left
    for word in range(tree.masks.shape[1]):
        tree.masks[node, word] = (
            tree.masks[tree.nodes[kept], word] | tree.masks[tree.nodes[gone], word]
        )
    tree.nodes[kept] = node
    tree.sizes[kept] += tree.sizes[gone]
    share = tree.sizes[gone] / tree.sizes[kept]
    for place in range(left):
        if tree.clusters[place] == gone:
            tree.clusters[place] = tree.clusters[left - 1]
            break
    for place in range(left - 1):
        other = np.uint64(tree.clusters[place])
        old = similarity[kept, other]
        mean = old + int(share * (similarity[gone, other] - old))
        similarity[kept, other] = similarity[other, kept] = mean
