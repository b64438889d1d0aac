"""A user's CSV file of runs, read a column at a time. A bad cell is refused by its line."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import batched
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.files import CsvTable
from popsizer.numerals import MISSING, read_count, read_number

CHUNK = 20_000  # Converting a column of this many rows at once is far quicker than row by row.
SIZE_NAMES = ("size", "population size", "population_size", "population", "pop_size", "popsize")
# Of the names of one column, the first that a file has is the one that is read.
SPELLINGS = (
    SIZE_NAMES,
    ("seed", "random_seed"),
    ("evaluations", "evals", "nfe"),
    ("generations", "generation"),
)
# Two values in such a column mean that the file holds more than one experiment.
EXPERIMENT_NAMES = ("ga", "algorithm", "problem", "length")


class RunTable:
    """Iterating moves through the file in chunks of rows, which `column` and `optional` read."""

    def __init__(self, table: CsvTable, constant: Sequence[str] = EXPERIMENT_NAMES) -> None:
        """`constant` names the columns that may hold only one value."""
        self._table = table
        self.error = table.error
        self._constant = dict.fromkeys(constant, "")
        self.names = [name.replace(" ", "_").replace("-", "_") for name in table.names]
        for spellings in SPELLINGS:
            if found := next((name for name in spellings if name in self.names), None):
                self.names[self.names.index(found)] = spellings[0]
        self.lines: Sequence[int] = ()
        self.cells: dict[str, Sequence[str]] = {}

    def __iter__(self) -> Iterator[Sequence[int]]:
        """Gives the line numbers of each chunk."""
        # Files that were joined with `cat` repeat their header.
        place = self.names.index("success" if "success" in self.names else "size")
        rows = (row for row in self._table if row[1][place].lower() != self._table.names[place])
        for chunk in batched(rows, CHUNK, strict=False):
            self.lines, cells = zip(*chunk, strict=True)
            self.cells = dict(zip(self.names, zip(*cells, strict=True), strict=True))
            self._refuse_other_experiments()
            yield self.lines

    def _refuse_other_experiments(self) -> None:
        for name, first in self._constant.items():
            for line, value in zip(self.lines, self.cells.get(name, ()), strict=False):
                first = self._constant[name] = first or value
                if value and value != first:
                    raise self.error(
                        line,
                        f"the file mixes runs with {name} {first!r:.40} and {value!r:.40}, which "
                        "need not share a success rate. Give each its own file",
                    )

    def column[T](self, name: str, convert: Callable[[str], T]) -> list[T]:
        if self.names.count(name) > 1:
            raise PopsizerError(f"{self._table.path} has more than one column named {name}.")
        values: list[T] = []
        try:
            values.extend(map(cache(convert), self.cells[name]))
        except ValueError as error:
            raise self.error(self.lines[len(values)], f"{name} {error}") from None
        return values

    def optional(self, name: str, convert: Callable[[str], Any], default: Any = None) -> list[Any]:
        """A column that the file may lack, or leave blank in places."""
        if name not in self.cells:
            return [default] * len(self.lines)
        return self.column(name, lambda text: default if text.lower() in MISSING else convert(text))

    def count(self, text: str) -> int:
        return read_count(text, self._table.decimal)

    def number(self, text: str) -> float:
        return read_number(text, self._table.decimal)
