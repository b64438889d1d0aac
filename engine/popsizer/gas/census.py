"""Two questions about a population, answered without a scan of its members' genomes.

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


class Census(NamedTuple):
    columns: Words  # [word, bit]: one bit of 64 members
    holders: Words  # the members that hold the pattern so far
    keys: Words  # [member]: a Zobrist hash of the genome
    table: Words  # the keys, by open addressing


def census_bytes(size: int, length: int) -> int:
    return 8 * words_for(size) * (length + 1) + 72 * size


@allocator
def empty_census(size: int, length: int) -> Census:
    slots = 1
    while slots < 4 * size:
        slots *= 2
    return Census(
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
def note_flip(census: Census, member: int, bit: int) -> None:
    census.columns[member >> 6, bit] ^= only(member)
    census.keys[member] ^= key_of_bit(bit)


@step
def index_keys(census: Census) -> None:
    """Bring the table up to date with the keys."""
    for slot in range(len(census.table)):
        census.table[slot] = EMPTY
    for member in range(len(census.keys)):
        census.table[_slot_for(census, census.keys[member])] = census.keys[member]


@inner_step
def is_present(census: Census, key: np.uint64) -> bool:
    return bool(census.table[_slot_for(census, key)] == key)


@inner_step
def _slot_for(census: Census, key: np.uint64) -> np.uint64:
    last = np.uint64(len(census.table) - 1)
    slot = (key >> np.uint64(32)) & last
    while census.table[slot] != EMPTY and census.table[slot] != key:
        slot = (slot + np.uint64(1)) & last
    return slot


@inner_step
def start_pattern(census: Census) -> None:
    """Every member holds the empty pattern."""
    for word in range(len(census.holders)):
        census.holders[word] = used_bits(word, len(census.keys))


@inner_step
def extend_pattern(census: Census, bit: int, value: int) -> bool:
    """Add one bit to the pattern. Returns whether any member still holds it."""
    invert, anyone = np.uint64(value - 1), EMPTY
    for word in range(len(census.holders)):
        census.holders[word] &= census.columns[word, bit] ^ invert
        anyone |= census.holders[word]
    return bool(anyone != EMPTY)


@step
def take_census(run: Record, genomes: Words, members: Integers, census: Census) -> None:
    """`members` is room for one number a member."""
    for member in range(len(members)):
        if is_over(run):
            return
        key = np.uint64(1)
        for bit in range(census.columns.shape[1]):
            key ^= key_of_bit(bit) * np.uint64(bit_of(genomes[member, bit >> 6], bit))
        members[member], census.keys[member] = member, key
    transpose(run, genomes, members, census.columns)
    index_keys(census)
