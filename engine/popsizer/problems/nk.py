"""An NK landscape with nearest-neighbour windows: the sum of one table look-up for each window.

The file has `length k step`, then ⌈length / step⌉ tables of 2^(k+1) values, the optimum, and a
permutation of the bits. Window t is k + 1 bits of that permutation from place t·step, with its
first bit highest. Windows are cut at the end, not wrapped.
"""

from pathlib import Path

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile
from popsizer.problems.terms import TOLERANCE, Integers, Problem, decimal_scale

LARGEST_K = 24


def read(path: Path) -> Problem:
    file = InstanceFile(path)
    length = file.whole("the length", 1, LONGEST)
    k = file.whole("k", 0, LARGEST_K)
    step = file.whole("the step", 1, LONGEST)
    count, entries = -(-length // step), 2 ** (k + 1)
    what = "a value of a table"
    tables = file.numbers(what, file.take(what, count * entries)).reshape(count, entries)
    optimum = file.number("the optimum")
    low, high = float(tables.min(axis=1).sum()), float(tables.max(axis=1).sum())
    if not low - TOLERANCE <= optimum <= high + TOLERANCE:
        raise file.error(
            f"with these tables the optimum must be from {low:.10g} to {high:.10g}, "
            f"not {optimum:.10g}"
        )
    permutation = _read_permutation(file, length)

    places = np.add.outer(step * np.arange(count), np.arange(k + 1))
    inside = places < length
    terms, offsets = np.nonzero(inside)
    scale = decimal_scale(2 * float(np.abs(tables).max(axis=1).sum()))
    return Problem(
        length=length,
        terms=terms,
        bits=permutation[places[inside]],
        weights=2 ** (inside.sum(axis=1)[terms] - 1 - offsets),
        origins=entries * np.arange(count),
        values=np.round(tables * scale).ravel(),
        scale=scale,
        optimum=optimum,
        optimum_range=(low, high),
        meaning="the sum of the tables' values",
    )


def _read_permutation(file: InstanceFile, length: int) -> Integers:
    what = "a bit of the permutation"
    places = file.take(what, length)
    bits = file.wholes(what, places, 0, length - 1).astype(np.int64)
    _, firsts = np.unique(bits, return_index=True)
    if len(firsts) < length:
        place = np.delete(places, firsts)[0]
        raise file.error(f"bit {file.word(place)} is in the permutation twice", place)
    if file.left:
        cause = f"{file.word(file.taken)!r:.40} follows the permutation, which should end the file"
        raise file.error(cause, file.taken)
    return bits
