"""An index that says, without a scan, whether a population holds a genome or a pattern.

Does any member hold a given pattern? Is a given genome there already?
"""

from typing import NamedTuple

import numpy as np

from popsizer.gas.bits import bit_of, only, used_bits, words_for
from popsizer.gas.intrinsics import Record, Words, allocator, inner_step, step
from popsizer.gas.linkage import transpose
from popsizer.gas.rng import drawn
from popsizer.gas.state import is_over
from popsizer.problems.terms import Integers

EMPTY = np.uint64(0)


class PopulationIndex(NamedTuple):
    columns: Words  # [word, bit]: one bit of 64 members
    holders: Words  # the members that hold the pattern so far
    keys: Words  # [member]: a Zobrist hash of the genome
    table: Words  # the keys, by open addressing


def index_bytes(size: int, length: int) -> int:
    return 8 * words_for(size) * (length + 1) + 72 * size


@allocator
def empty_index(size: int, length: int) -> PopulationIndex:
    slots = 1
    while slots < 4 * size:
        slots *= 2
    return PopulationIndex(
        np.empty((words_for(size), length), np.uint64),
        np.empty(words_for(size), np.uint64),
        np.empty(size, np.uint64),
        np.empty(slots, np.uint64),
    )


@inner_step
def key_of_bit(bit: int) -> np.uint64:
    """What a flip of this bit does to a key. It is even, so keys stay odd and never EMPTY."""
    return drawn(EMPTY, bit + 1) << np.uint64(1)


@inner_step
def note_flip(lookup: PopulationIndex, member: int, bit: int) -> None:
    lookup.columns[member >> 6, bit] ^= only(member)
    lookup.keys[member] ^= key_of_bit(bit)


@step
def index_keys(lookup: PopulationIndex) -> None:
    """Bring the table up to date with the keys."""
    for slot in range(len(lookup.table)):
        lookup.table[slot] = EMPTY
    for member in range(len(lookup.keys)):
        lookup.table[_slot_for(lookup, lookup.keys[member])] = lookup.keys[member]


@inner_step
def is_present(lookup: PopulationIndex, key: np.uint64) -> bool:
    return bool(lookup.table[_slot_for(lookup, key)] == key)


@inner_step
def _slot_for(lookup: PopulationIndex, key: np.uint64) -> np.uint64:
    last = np.uint64(len(lookup.table) - 1)
    slot = (key >> np.uint64(32)) & last
    while lookup.table[slot] != EMPTY and lookup.table[slot] != key:
        slot = (slot + np.uint64(1)) & last
    return slot


@inner_step
def start_pattern(lookup: PopulationIndex) -> None:
    """Every member holds the empty pattern."""
    for word in range(len(lookup.holders)):
        lookup.holders[word] = used_bits(word, len(lookup.keys))


@inner_step
def extend_pattern(lookup: PopulationIndex, bit: int, value: int) -> bool:
    """Add one bit to the pattern. Returns whether any member still holds it."""
    invert, anyone = np.uint64(value - 1), EMPTY
    for word in range(len(lookup.holders)):
        lookup.holders[word] &= lookup.columns[word, bit] ^ invert
        anyone |= lookup.holders[word]
    return bool(anyone != EMPTY)


@step
def fill_index(run: Record, genomes: Words, members: Integers, lookup: PopulationIndex) -> None:
    """`members` is room for one number a member."""
    for member in range(len(members)):
        if is_over(run):
            return
        key = np.uint64(1)
        for bit in range(lookup.columns.shape[1]):
            key ^= key_of_bit(bit) * np.uint64(bit_of(genomes[member, bit >> 6], bit))
        members[member], lookup.keys[member] = member, key
    transpose(run, genomes, members, lookup.columns)
    index_keys(lookup)
