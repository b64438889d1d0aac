"""An Ising spin glass: Σ J·sᵢ·sⱼ over its bonds, per spin, with each s ±1.

The file has the number of spins, the ground energy per spin, then a line `i j J` for each bond.
"""

import math
from pathlib import Path

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile
from popsizer.problems.terms import TOLERANCE, Problem, decimal_scale

ROUNDING = 0.1  # of the total energy


def read(path: Path) -> Problem:
    file = InstanceFile(path)
    spins = file.whole("the number of spins", 1, LONGEST)
    optimum, energy_line = -file.number("the ground energy"), file.line
    bonds = [_read_bond(file, spins)]
    while file.left:
        bonds.append(_read_bond(file, spins))
    pairs, couplings = np.array([bond[:2] for bond in bonds]), np.array([bond[2] for bond in bonds])

    # Whole couplings give a whole energy, which a file's few decimals per spin may just miss.
    if not (couplings % 1).any() and abs(math.remainder(optimum * spins, 1)) < ROUNDING:
        optimum = round(optimum * spins) / spins
    strength = float(np.abs(couplings).sum())
    if not 0 <= optimum <= strength / spins + TOLERANCE:
        raise file.error(
            f"with these bonds the ground energy per spin must be from {-strength / spins:.10g} "
            f"to 0, not {-optimum:.10g}",
            energy_line,
        )
    scale = decimal_scale(2 * strength)
    return Problem(
        length=spins,
        terms=np.repeat(np.arange(len(bonds)), 2),
        bits=pairs.ravel() - 1,
        weights=np.ones(pairs.size, np.int64),
        origins=3 * np.arange(len(bonds)),
        values=np.outer(np.round(couplings * scale), [1, -1, 1]).ravel(),  # by spins that are up
        scale=scale * spins,
        optimum=optimum,
        optimum_range=(0, strength / spins),
        meaning="minus the energy per spin",
    )


def _read_bond(file: InstanceFile, spins: int) -> tuple[int, int, float]:
    first, line = file.whole("a bond's first spin", 1, spins), file.line
    second = file.whole("a bond's second spin", 1, spins)
    coupling = file.number("a bond's coupling")
    if file.line != line or not file.at_end_of_line:
        raise file.error("a bond must be one line of three numbers, 'i j J'", line)
    if first == second:
        raise file.error(f"spin {first} is bonded to itself")
    return first, second, coupling
