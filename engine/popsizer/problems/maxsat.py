"""MAX-SAT: how much of a formula in DIMACS CNF or WCNF is satisfied.

In CNF each clause counts 1. In WCNF a soft clause counts its weight, and a broken hard clause costs
more than all the soft ones are worth.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from popsizer.problems.instance_file import LONGEST, InstanceFile
from popsizer.problems.terms import EXACT_DIGITS, Problem

HEADER = "the header 'p cnf VARIABLES CLAUSES'"
HARD = 0  # in place of a weight
LARGEST_WEIGHT = 2**63


class FormulaHeader(NamedTuple):
    variables: int | None  # None in the WCNF of 2022 and later, which has no header
    clauses: int | None
    weighted: bool
    hard_weight: int = LARGEST_WEIGHT + 1


class Clause(NamedTuple):
    weight: int
    literals: list[int]


def read(path: Path) -> Problem:
    file = InstanceFile(path, end_mark="%")
    header = _read_header(file)
    formula = _read_clauses(file, header)
    weights = np.array([clause.weight for clause in formula], np.float64)
    widths = np.array([len(clause.literals) for clause in formula])
    literals = np.array([literal for clause in formula for literal in clause.literals])
    clauses = np.repeat(np.arange(len(formula)), widths)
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
        origins=starts[table_of] + np.bincount(clauses[literals < 0], minlength=len(formula)),
        values=values,
        scale=1,
        optimum=total,
        optimum_range=(float(average), total),
        meaning="the weight of the satisfied soft clauses"
        if header.weighted
        else "the number of satisfied clauses",
    )


def _read_header(file: InstanceFile) -> FormulaHeader:
    if ".wcnf" in file.path.name.lower() and file.left and file.peek().lower() != "p":
        return FormulaHeader(None, None, weighted=True)
    words = [file.word(HEADER).lower()]
    if words == ["p"]:
        words.append(file.word(HEADER).lower())
    if words[1:] not in (["cnf"], ["wcnf"]):
        raise file.error(f"expected {HEADER}, not {words[-1]!r:.40}")
    header = FormulaHeader(
        file.whole("the number of variables", 1, LONGEST),
        file.whole("the number of clauses", 1, LONGEST),
        weighted=words[1] == "wcnf",
    )
    if header.weighted and not file.at_end_of_line:
        header = header._replace(hard_weight=file.whole("the top weight", 1, LARGEST_WEIGHT))
    if not file.at_end_of_line:
        raise file.error(f"expected {HEADER} alone on its line")
    return header


def _read_clauses(file: InstanceFile, header: FormulaHeader) -> list[Clause]:
    formula: list[Clause] = []
    while file.left and len(formula) != header.clauses:
        formula.append(_read_clause(file, header, len(formula) + 1))
    while file.left:
        if file.word("its end") != "0":
            raise file.error(f"there are more clauses than the header's {header.clauses}")
    if len(formula) < (header.clauses or 0):
        raise file.error(
            f"the file ends after {len(formula)} of the header's {header.clauses} clauses"
        )
    return formula


def _read_clause(file: InstanceFile, header: FormulaHeader, number: int) -> Clause:
    weight = _read_weight(file, header) if header.weighted else 1
    largest = header.variables or LONGEST
    literals: dict[int, None] = {}  # a literal that is repeated counts once
    while file.left and (literal := file.whole("a literal", -largest, largest)):
        literals[literal] = None
        # The last 0 is often left out. Without a newline either, the file may have been cut.
        if not (file.left or file.last_line_is_whole):
            count = f" of {header.clauses}" if header.clauses else ""
            raise file.error(f"the file ends in clause {number}{count}, before its 0")
    if not literals:
        raise file.error("a clause is empty, so nothing can satisfy it")
    return Clause(weight, list(literals))


def _read_weight(file: InstanceFile, header: FormulaHeader) -> int:
    if file.peek().lower() == "h":
        file.word("a weight")
        return HARD
    weight = file.whole("a clause's weight", 1, LARGEST_WEIGHT)
    return HARD if weight >= header.hard_weight else weight
