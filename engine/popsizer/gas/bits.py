"""Strings of bits, packed 64 to a word, lowest first."""

import numpy as np

from popsizer.gas.intrinsics import inner_step

ONE = np.uint64(1)


@inner_step
def words_for(bits: int) -> int:
    return (bits + 63) >> 6


@inner_step
def only(bit: int) -> np.uint64:
    """The word that holds this bit of a string, with that bit alone set."""
    return ONE << np.uint64(bit & 63)


@inner_step
def bit_of(word: np.uint64, bit: int) -> int:
    """This bit of a string, given the word that holds it."""
    return int(np.int64((word >> np.uint64(bit & 63)) & ONE))


@inner_step
def used_bits(word: int, length: int) -> np.uint64:
    """The bits of this word that lie within a string of this length."""
    return ~np.uint64(0) if word < length >> 6 else only(length) - ONE
