"""DSMGA-II's incremental linkage sets: from a start bit, the others in greedy order.

Most mixings use only a few bits of a set, so each is extended only when a mixing asks for more.
Ordering them all would cost O(length³) a generation.
"""

import math
from typing import NamedTuple

import numpy as np

from popsizer.gas.intrinsics import Record, allocator, inner_step, step
from popsizer.gas.linkage import INFORMATION_BITS
from popsizer.gas.rng import drawn, reserve
from popsizer.problems.terms import Integers

# A score holds, from the top: summed information, a random tie-break and the bit itself. The next
# bit is then a plain maximum, which the compiler vectorises.
TIE_BITS = 16
TAKEN = -(2**63)


class LinkageSets(NamedTuple):
    bits: Integers  # [start, place]
    known: Integers  # [start]: how many places are filled
    scores: Integers  # [start, bit]


def sets_bytes(length: int) -> int:
    return 12 * length * (length + 1)


@allocator
def empty_sets(length: int) -> LinkageSets:
    return LinkageSets(
        np.empty((length, longest_set(length)), np.int64),
        np.empty(length, np.int64),
        np.empty((length, length), np.int64),
    )


@inner_step
def longest_set(length: int) -> int:
    return length // 2


@inner_step
def forget_sets(sets: LinkageSets) -> None:
    for start in range(len(sets.known)):
        sets.known[start] = 0


@step
def extend_set(run: Record, information: Integers, sets: LinkageSets, start: int) -> None:
    """Add the bit with the most information in common with those already in the set."""
    scores, known, top = sets.scores[start], sets.known[start], start
    width = math.frexp(len(scores))[1]  # of a bit's number
    if known == 0:
        batch = reserve(run, len(scores))
        for bit in range(len(scores)):
            scores[bit] = np.int64(drawn(batch, bit) >> np.uint64(64 - TIE_BITS)) << width | bit
    else:
        newest, top = information[sets.bits[start, known - 1]], TAKEN
        coarser = max(0, INFORMATION_BITS + 2 * width + TIE_BITS - 63)  # so that the sum fits
        for bit in range(len(scores)):
            scores[bit] += (max(newest[bit], 0) >> coarser) << (TIE_BITS + width)
            top = max(top, scores[bit])
    bit = top & ((1 << width) - 1)
    scores[bit] = TAKEN
    sets.bits[start, known] = bit
    sets.known[start] = known + 1
