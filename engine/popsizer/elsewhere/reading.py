"""Reading a CSV file of runs, or of totals by size. A bad row is refused by its line."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.files import read_table
from popsizer.job.goal import LARGEST_SIZE
from popsizer.numerals import read_success
from popsizer.session.records import LONGEST_RUN
from popsizer.session.run_table import SIZE_NAMES, RunTable

MOST_IMPORTED = 3_000_000  # runs in one session

# The first fields of a `Run`. `success` is None in a row that has no outcome.
type Row = tuple[int, int | None, bool | None, int | None, int | None, float | None, bool, float]
NO_FIGURES = (None, None, None, False, 0.0)  # the fields of a row after `success`, by default


@dataclass
class RunFile:
    """One entry in each list for each run."""

    path: Path
    rows: list[Row] = field(default_factory=list)
    instances: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def error(self, place: int, cause: str) -> PopsizerError:
        return PopsizerError(f"{self.path}, line {self.lines[place]}: {cause}.")


def read_runs(path: Path) -> RunFile:
    file, table = RunFile(path), RunTable(read_table(path, [SIZE_NAMES, ("success", "successes")]))
    names = set(table.names)
    if "success" in names and names & {"successes", "runs"}:
        raise PopsizerError(
            f"{path} may hold runs or totals. Give it the columns size and success for runs, "
            "or size, successes and runs for totals."
        )
    if "successes" in names and not names & {"runs", "failures"}:
        raise PopsizerError(f"{path} has a column of successes, and needs one of runs too.")
    add = _add_runs if "success" in names else _add_totals
    for _ in table:
        add(file, table)
    return file


def _check_room(file: RunFile, runs: int, table: RunTable, line: int) -> None:
    if len(file.rows) + runs > MOST_IMPORTED:
        raise table.error(line, f"the limit is {MOST_IMPORTED:,} runs")


def _add_runs(file: RunFile, table: RunTable) -> None:
    _check_room(file, len(table.lines), table, table.lines[-1])
    file.rows += zip(
        table.column("size", partial(_size, table)),
        table.optional("seed", partial(_seed, table)),
        table.optional("success", read_success),
        table.optional("evaluations", table.count),
        table.optional("generations", table.count),
        table.optional("best_fitness", table.number),
        table.optional("out_of_time", read_success, False),
        table.optional("seconds", partial(_seconds, table), 0.0),
        strict=True,
    )
    file.instances += table.cells.get("instance") or [""] * len(table.lines)
    file.lines += table.lines


def _add_totals(file: RunFile, table: RunTable) -> None:
    for line, size, won, total, lost in zip(
        table.lines,
        table.column("size", partial(_size, table)),
        table.column("successes", table.count),
        table.optional("runs", table.count),
        table.optional("failures", table.count),
        strict=True,
    ):
        if total is None and lost is None:
            raise table.error(line, "the number of runs is missing")
        total = won + lost if total is None else total
        if won > total:
            raise table.error(line, f"{won:,} successes is more than {total:,} runs")
        if lost not in (None, total - won):
            raise table.error(line, "successes and failures do not add up to runs")
        _check_room(file, total, table, line)
        for success, count in ((True, won), (False, total - won)):
            file.rows += [(size, None, success, *NO_FIGURES)] * count
        file.instances += [""] * total
        file.lines += [line] * total


def _size(table: RunTable, text: str) -> int:
    if not 1 <= (size := table.count(text)) <= LARGEST_SIZE:
        raise ValueError(f"{text!r:.40} is not from 1 to {LARGEST_SIZE:,}")
    return size


def _seconds(table: RunTable, text: str) -> float:
    if not 0 <= (seconds := table.number(text)) < LONGEST_RUN:
        raise ValueError(f"{text!r:.40} is not the length of a run")
    return seconds


def _seed(table: RunTable, text: str) -> int:
    # Other programs' seeds may be negative, or fill 64 bits.
    if len(text) <= 20 and text.removeprefix("-").isdecimal() and -(2**63) <= int(text) < 2**64:
        return int(text)
    seed = table.count(text)
    digits, has_exponent, _ = text.lower().partition("e")
    if has_exponent and sum(map(str.isdigit, digits)) < len(str(seed)):
        raise ValueError(f"{text!r:.40} has lost digits, as when a spreadsheet rounds it")
    return seed
