"""Reading a CSV file of runs, or of totals by size. A bad row is refused by its line."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.files import read_table
from popsizer.job.goal import LARGEST_SIZE
from popsizer.numerals import MISSING, read_count, read_number, read_success
from popsizer.session.records import LONGEST_RUN

MOST_IMPORTED = 3_000_000  # runs in one session
CHUNK = 20_000  # Converting a column of this many rows at once is far quicker than row by row.
SIZE_NAMES = ("size", "population size", "population_size", "population", "pop_size", "popsize")
OTHER_NAMES = {"evals": "evaluations", "nfe": "evaluations", "random_seed": "seed"}
# Two values in such a column mean that the file holds more than one experiment.
EXPERIMENT_NAMES = ("ga", "algorithm", "problem", "length")

# The first fields of a `Run`. `success` is None in a row that has no outcome.
Row = tuple[int, int | None, bool | None, int | None, int | None, float | None, bool, float]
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
    return _RunReader(path).read()


def _usual_name(name: str) -> str:
    name = name.replace(" ", "_").replace("-", "_")
    return OTHER_NAMES.get(name, name)


class _RunReader:
    def __init__(self, path: Path) -> None:
        self._file = RunFile(path)
        self._table = read_table(path, [SIZE_NAMES, ("success", "successes")])
        self._size_name = next(name for name in SIZE_NAMES if name in self._table.names)
        self._names = [
            name if name == self._size_name else _usual_name(name) for name in self._table.names
        ]
        self._experiment: dict[str, str] = {}
        self._lines: Sequence[int] = ()
        self._cells: dict[str, Sequence[str]] = {}

    def read(self) -> RunFile:
        path, names = self._file.path, self._names
        if "success" in names and {"successes", "runs"} & set(names):
            raise PopsizerError(
                f"{path} may hold runs or totals. Give it the columns size and success for runs, "
                "or size, successes and runs for totals."
            )
        if "successes" in names and not {"runs", "failures"} & set(names):
            raise PopsizerError(f"{path} has a column of successes, and needs one of runs too.")
        # Files that were joined with `cat` repeat their header.
        place = names.index(self._size_name)
        rows = (row for row in self._table if row[1][place].lower() != self._size_name)
        while chunk := list(islice(rows, CHUNK)):
            self._lines, cells = zip(*chunk, strict=True)
            self._cells = dict(zip(names, zip(*cells, strict=True), strict=True))
            self._refuse_other_experiments()
            if "success" in names:
                self._add_runs()
            else:
                self._add_totals()
        return self._file

    def _column[T](self, name: str, convert: Callable[[str], T]) -> list[T]:
        if self._names.count(name) > 1:
            raise PopsizerError(f"{self._file.path} has more than one column named {name}.")
        values: list[T] = []
        try:
            values.extend(map(cache(convert), self._cells[name]))
        except ValueError as error:
            raise self._table.error(self._lines[len(values)], f"{name} {error}") from None
        return values

    def _optional(
        self, name: str, convert: Callable[[str], Any], default: Any = None
    ) -> Iterator[Any]:
        if name not in self._cells:
            return repeat(default)
        return iter(
            self._column(name, lambda text: default if text.lower() in MISSING else convert(text))
        )

    def _refuse_other_experiments(self) -> None:
        for name in self._cells.keys() & EXPERIMENT_NAMES:
            first = self._experiment.setdefault(name, self._cells[name][0])
            for line, value in zip(self._lines, self._cells[name], strict=True):
                if value and first and value != first:
                    raise self._table.error(
                        line,
                        f"{name} changes from {first!r:.40} to {value!r:.40}. A session is for one "
                        "GA on one problem, so give each its own file",
                    )

    def _make_room(self, runs: int, line: int) -> None:
        if len(self._file.rows) + runs > MOST_IMPORTED:
            raise self._table.error(line, f"the limit is {MOST_IMPORTED:,} runs")

    def _add_runs(self) -> None:
        self._make_room(len(self._lines), self._lines[-1])
        self._file.rows += zip(
            self._column(self._size_name, self._size),
            self._optional("seed", self._seed),
            self._optional("success", read_success),
            self._optional("evaluations", self._count),
            self._optional("generations", self._count),
            self._optional("best_fitness", self._number),
            self._optional("out_of_time", read_success, False),
            self._optional("seconds", self._seconds, 0.0),
            strict=False,
        )
        self._file.instances += self._cells.get("instance") or [""] * len(self._lines)
        self._file.lines += self._lines

    def _add_totals(self) -> None:
        sizes = self._column(self._size_name, self._size)
        successes = self._column("successes", self._count)
        runs = self._optional("runs", self._count)
        failures = self._optional("failures", self._count)
        for line, size, won, total, lost in zip(
            self._lines, sizes, successes, runs, failures, strict=False
        ):
            if total is None and lost is None:
                raise self._table.error(line, "the number of runs is missing")
            total = won + lost if total is None else total
            if won > total:
                raise self._table.error(line, f"{won:,} successes is more than {total:,} runs")
            if lost not in (None, total - won):
                raise self._table.error(line, "successes and failures do not add up to runs")
            self._make_room(total, line)
            for success, count in ((True, won), (False, total - won)):
                self._file.rows += [(size, None, success, *NO_FIGURES)] * count
            self._file.instances += [""] * total
            self._file.lines += [line] * total

    def _count(self, text: str) -> int:
        return read_count(text, self._table.decimal)

    def _number(self, text: str) -> float:
        return read_number(text, self._table.decimal)

    def _size(self, text: str) -> int:
        if not 1 <= (size := self._count(text)) <= LARGEST_SIZE:
            raise ValueError(f"{text!r:.40} is not from 1 to {LARGEST_SIZE:,}")
        return size

    def _seconds(self, text: str) -> float:
        if not 0 <= (seconds := self._number(text)) < LONGEST_RUN:
            raise ValueError(f"{text!r:.40} is not the length of a run")
        return seconds

    def _seed(self, text: str) -> int:
        # Other programs' seeds may be negative, or fill 64 bits.
        if len(text) <= 20 and text.removeprefix("-").isdecimal() and -(2**63) <= int(text) < 2**64:
            return int(text)
        seed = self._count(text)
        digits, has_exponent, _ = text.lower().partition("e")
        if has_exponent and sum(map(str.isdigit, digits)) < len(str(seed)):
            raise ValueError(f"{text!r:.40} has lost digits, as when a spreadsheet rounds it")
        return seed
