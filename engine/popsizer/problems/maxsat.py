"""MAX-SAT: how much of a formula in DIMACS CNF or WCNF is satisfied.

In CNF each clause counts 1. In WCNF a soft clause counts its weight, and a broken hard clause costs
more than all the soft ones are worth.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile, read_instance_text
from popsizer.problems.terms import EXACT_DIGITS, Integers, Problem, Reals

HEADER = "the header 'p cnf VARIABLES CLAUSES'"
HARD = 0  # in place of a weight
LARGEST_WEIGHT = 2**63
DATA_LINE = re.compile(r"^[ \t]*[^\s#%/cC]", re.MULTILINE)
END_MARK = re.compile(r"^[ \t]*%", re.MULTILINE)  # SATLIB's; before the data it starts a comment


class FormulaHeader(NamedTuple):
    variables: int | None  # None in the WCNF of 2022 and later, which has no header
    clauses: int | None
    weighted: bool
    hard_weight: float = np.inf


def read(path: Path) -> Problem:
    text = read_instance_text(path)
    if (start := DATA_LINE.search(text)) and (end := END_MARK.search(text, start.end())):
        text = text[: end.start()]
    file = InstanceFile(path, text)
    header = _read_header(file)
    places, clause_of = _split_clauses(file, header, is_whole=text.endswith("\n"))
    weights, clauses, literals = _read_clauses(file, header, places, clause_of)
    widths = np.bincount(clauses)
    total, is_hard = float(weights.sum()), weights == HARD
    if (total + 1) * (1 + is_hard.sum()) > 10**EXACT_DIGITS:
        raise file.error("the weights are too large to be added exactly")

    # Clauses of one weight share a table, which is indexed by the number of true literals.
    distinct, table_of = np.unique(weights, return_inverse=True)
    sizes = np.zeros(len(distinct), np.int64)
    np.maximum.at(sizes, table_of, widths + 1)
    starts, values = np.cumsum(sizes) - sizes, np.repeat(distinct, sizes)
    values[starts] = np.where(distinct == HARD, -(total + 1), 0)
    # Without hard clauses, some assignment does as well as random ones do on average.
    average = 0 if is_hard.any() else np.ceil(np.sum(weights * (1 - 0.5**widths)))
    return Problem(
        length=header.variables or int(np.abs(literals).max()),
        terms=clauses,
        bits=np.abs(literals) - 1,
        weights=np.sign(literals),
        # With no bit set, the negated literals are the true ones.
        origins=starts[table_of] + np.bincount(clauses[literals < 0], minlength=len(weights)),
        values=values,
        scale=1,
        optimum=total,
        optimum_range=(float(average), total),
        meaning="the weight of the satisfied soft clauses"
        if header.weighted
        else "the number of satisfied clauses",
    )


def _read_header(file: InstanceFile) -> FormulaHeader:
    if ".wcnf" in file.path.name.lower() and file.left and file.word(0).lower() != "p":
        return FormulaHeader(None, None, weighted=True)
    for allowed in (["p"], ["cnf", "wcnf"]):
        if (word := file.word(file.take(HEADER)[0]).lower()) not in allowed:
            raise file.error(f"expected {HEADER}, not {word!r:.40}")
    header = FormulaHeader(
        file.whole("the number of variables", 1, LONGEST),
        file.whole("the number of clauses", 1, LONGEST),
        weighted=word == "wcnf",
    )
    if header.weighted and not file.at_end_of_line:
        header = header._replace(hard_weight=file.whole("the top weight", 1, LARGEST_WEIGHT))
    if not file.at_end_of_line:
        raise file.error(f"expected {HEADER} alone on its line")
    return header


def _split_clauses(
    file: InstanceFile, header: FormulaHeader, is_whole: bool
) -> tuple[Integers, Integers]:
    """The places of the clauses' words, and the clause of each. A 0 ends a clause."""
    places = file.take("a clause", max(file.left, 1))
    is_end = file.values[places] == 0
    clause_of = np.cumsum(is_end) - is_end
    count = header.clauses or clause_of[-1] + 1
    if (extra := places[(clause_of >= count) & ~is_end]).size:
        raise file.error(f"there are more clauses than the header's {count}", extra[0])
    # The last 0 is often left out. Without a newline either, the file may have been cut.
    if not (is_end[-1] or is_whole):
        of_all = f" of {count}" if header.clauses else ""
        raise file.error(f"the file ends in clause {clause_of[-1] + 1}{of_all}, before its 0")
    if clause_of[-1] + 1 < count:
        raise file.error(f"the file ends after {clause_of[-1] + 1} of the header's {count} clauses")
    return places[clause_of < count], clause_of[clause_of < count]


def _read_clauses(
    file: InstanceFile, header: FormulaHeader, places: Integers, clause_of: Integers
) -> tuple[Reals, Integers, Integers]:
    """Each clause's weight; and for each literal, its clause and itself."""
    is_first = np.diff(clause_of, prepend=-1) > 0
    starts, is_literal = places[is_first], file.values[places] != 0
    weights = np.ones(len(starts))
    if header.weighted:
        weights = _read_weights(file, header, starts)
        is_literal &= ~is_first
    largest, clauses = header.variables or LONGEST, clause_of[is_literal]
    literals = file.wholes("a literal", places[is_literal], -largest, largest).astype(np.int64)
    if (empty := starts[np.bincount(clauses, minlength=len(starts)) == 0]).size:
        raise file.error("a clause is empty, so nothing can satisfy it", empty[0])
    # A literal that is repeated counts once.
    _, kept = np.unique(clauses * (2 * largest + 1) + literals, return_index=True)
    return weights, clauses[kept], literals[kept]


def _read_weights(file: InstanceFile, header: FormulaHeader, places: Integers) -> Reals:
    is_soft = np.fromiter((word not in ("h", "H") for word in file.words()), bool)[places]
    weights = np.full(len(places), float(HARD))
    weights[is_soft] = file.wholes("a clause's weight", places[is_soft], 1, LARGEST_WEIGHT)
    return np.where(weights < header.hard_weight, weights, HARD)
