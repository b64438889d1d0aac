"""The one form that every built-in problem takes: a sum of terms, each a look-up in a table.

A term reads `values[origin + the weights of those of its bits that are 1]`. Weights of 1 count
ones, as a trap does; powers of two spell out a pattern, as NK does. So a problem is only data, and
the GAs' kernels evaluate all of them, in full or flip by flip, with nothing compiled for each.

Values are whole numbers, and fitness is their sum over `scale`. No rounding error can then build
up from flip to flip, or decide whether two solutions tie.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from popsizer.errors import UsageError

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

TOLERANCE = 1e-8  # a fitness this near the optimum is the optimum
EXACT_DIGITS = 15  # a float adds whole numbers of this many digits exactly


@dataclass(frozen=True, eq=False)
class Problem:
    """`terms`, `bits` and `weights` have one entry for each bit of each term."""

    length: int
    terms: Integers
    bits: Integers
    weights: Integers
    origins: Integers
    values: Reals
    scale: float
    optimum: float
    optimum_range: tuple[float, float]  # outside it, an optimum is surely a mistake
    meaning: str  # what the fitness is, for messages

    def __post_init__(self) -> None:
        """The kernels check no index, so they rely on this."""
        count = len(self.origins)
        lowest = self.origins + np.bincount(self.terms, np.minimum(self.weights, 0), count)
        highest = self.origins + np.bincount(self.terms, np.maximum(self.weights, 0), count)
        if np.any(lowest < 0) or np.any(highest >= len(self.values)):
            raise ValueError("A term reads outside the table of values.")
        if np.any(self.bits < 0) or np.any(self.bits >= self.length):
            raise ValueError("A term reads a bit outside the genome.")

    @classmethod
    def of_blocks(
        cls, length: int, blocks: Integers, by_ones: ArrayLike, scale: float, meaning: str
    ) -> Self:
        """One term for each row of bits in `blocks`, worth `by_ones[its number of ones]`."""
        count, width = blocks.shape
        values = np.array(by_ones, np.float64)
        optimum = count * float(values.max()) / scale
        return cls(
            length=length,
            terms=np.repeat(np.arange(count), width),
            bits=blocks.ravel(),
            weights=np.ones(blocks.size, np.int64),
            origins=np.zeros(count, np.int64),
            values=values,
            scale=scale,
            optimum=optimum,
            optimum_range=(0, optimum),
            meaning=meaning,
        )


def count_blocks(length: int, step: int) -> int:
    """How many blocks start in a genome, if one does every `step` bits."""
    count, left_over = divmod(length, step)
    if left_over:
        near = " or ".join(str(blocks * step) for blocks in (count, count + 1) if blocks)
        raise UsageError(
            f"`length` must be a multiple of {step} to fit the blocks, such as {near}, "
            f"not {length}.",
            "length",
        )
    return count


def decimal_scale(largest_sum: float) -> float:
    """The largest power of ten by which sums up to this size stay exact as whole numbers."""
    return 10.0 ** (EXACT_DIGITS - math.ceil(math.log10(max(largest_sum, 1.0))))
