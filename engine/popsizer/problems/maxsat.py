"""MAX-SAT: the number of satisfied clauses of a formula in DIMACS CNF."""

from pathlib import Path

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile
from popsizer.problems.terms import Integers, Problem

HEADER = "the header 'p cnf VARIABLES CLAUSES'"


def read(path: Path) -> Problem:
    file = InstanceFile(path, end_mark="%")
    variables, count = _read_header(file)
    clauses, literals = _read_clauses(file, variables, count)
    # A clause's cell is its number of true literals. With no bit set, the negated ones are true.
    widths = np.bincount(clauses, minlength=count)
    return Problem(
        length=variables,
        terms=clauses,
        bits=np.abs(literals) - 1,
        weights=np.sign(literals),
        origins=np.bincount(clauses[literals < 0], minlength=count),
        values=np.minimum(np.arange(widths.max() + 1.0), 1),
        scale=1,
        optimum=count,
        # Some assignment does as well as random ones do on average.
        optimum_range=(float(np.ceil(np.sum(1 - 0.5**widths))), count),
        meaning="the number of satisfied clauses",
    )


def _read_header(file: InstanceFile) -> tuple[int, int]:
    for expected in ("p", "cnf"):
        word = file.word(HEADER)
        if word.lower() != expected:
            raise file.error(f"expected {HEADER}, not {word!r:.40}")
    variables = file.whole("the number of variables", 1, LONGEST)
    count = file.whole("the number of clauses", 1, LONGEST)
    if not file.at_end_of_line:
        raise file.error(f"expected {HEADER} alone on its line")
    return variables, count


def _read_clauses(file: InstanceFile, variables: int, count: int) -> tuple[Integers, Integers]:
    """The clause of each literal, and the literal."""
    clauses: list[int] = []
    literals: list[int] = []
    clause = 0
    while file.left:
        literal = file.whole("a literal", -variables, variables)
        if clause == count:
            if literal:
                raise file.error(f"there are more clauses than the header's {count}")
        elif literal:
            clauses.append(clause)
            literals.append(literal)
        elif clauses[-1:] == [clause]:
            clause += 1
        else:
            raise file.error("a clause is empty, so nothing can satisfy it")
    if clauses[-1:] == [clause]:
        # The last 0 is often left out. Without a newline either, the file may have been cut.
        if not file.last_line_is_whole:
            raise file.error(f"the file ends in clause {clause + 1} of {count}, before its 0")
        clause += 1
    if clause < count:
        raise file.error(f"the file ends after {clause} of the header's {count} clauses")
    return np.array(clauses), np.array(literals)
