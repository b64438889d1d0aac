"""An Ising spin glass: Σ J·sᵢ·sⱼ over its bonds, per spin, with each s ±1.

The file has the number of spins, the ground energy per spin, then a line `i j J` for each bond.
"""

import math
from pathlib import Path

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile
from popsizer.problems.terms import TOLERANCE, Integers, Problem, Reals, decimal_scale

ROUNDING = 0.1  # of the total energy


def read(path: Path) -> Problem:
    file = InstanceFile(path)
    spins = file.whole("the number of spins", 1, LONGEST)
    optimum = -file.number("the ground energy")
    pairs, couplings = _read_bonds(file, spins)

    # Whole couplings give a whole energy, which a file's few decimals per spin may just miss.
    if not (couplings % 1).any() and abs(math.remainder(optimum * spins, 1)) < ROUNDING:
        optimum = round(optimum * spins) / spins
    strength = float(np.abs(couplings).sum())
    if not 0 <= optimum <= strength / spins + TOLERANCE:
        raise file.error(
            f"with these bonds the ground energy per spin must be from {-strength / spins:.10g} "
            f"to 0, not {-optimum:.10g}",
            place=1,
        )
    scale = decimal_scale(2 * strength)
    return Problem(
        length=spins,
        terms=np.repeat(np.arange(len(pairs)), 2),
        bits=pairs.ravel() - 1,
        weights=np.ones(pairs.size, np.int64),
        origins=3 * np.arange(len(pairs)),
        values=np.outer(np.round(couplings * scale), [1, -1, 1]).ravel(),  # by spins that are up
        scale=scale * spins,
        optimum=optimum,
        optimum_range=(0, strength / spins),
        meaning="minus the energy per spin",
    )


def _read_bonds(file: InstanceFile, spins: int) -> tuple[Integers, Reals]:
    """The two spins of each bond, and its coupling."""
    places = file.take("a bond's first spin", max(file.left, 1))
    _, firsts, counts = np.unique(file.lines[places], return_index=True, return_counts=True)
    starts = places[firsts]
    if (uneven := starts[counts != 3]).size:
        raise file.error("a bond must be one line of three numbers, 'i j J'", uneven[0])
    first = file.wholes("a bond's first spin", starts, 1, spins)
    second = file.wholes("a bond's second spin", starts + 1, 1, spins)
    if (loops := starts[first == second]).size:
        raise file.error(f"spin {file.word(loops[0])} is bonded to itself", loops[0])
    pairs = np.column_stack([first, second]).astype(np.int64)
    return pairs, file.numbers("a bond's coupling", starts + 2)
