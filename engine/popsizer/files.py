"""Reading the files that users give."""

import csv
import hashlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from io import BufferedReader, BytesIO, TextIOWrapper
from itertools import islice, product
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError
from popsizer.numerals import decimal_mark

LARGEST_FILE = 64_000_000
LARGEST_TABLE = 256_000_000
LARGEST_TOML = 1_000_000
SEPARATORS = (",", ";", "\t", "|", " ")
LONGEST_LINE = 1_000_000
TITLE_ROWS = 20
TELLING_ROWS = 1000
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")  # but not a spreadsheet's error, such as #DIV/0!

Column = str | tuple[str, ...]  # a name, or several of which any one will do


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise PopsizerError(f"Cannot read {path}: {error.strerror}.") from None


def file_digest(path: Path) -> str:
    with _opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_bytes(path: Path, limit: int) -> bytes:
    with _opened(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise PopsizerError(f"{path} is larger than the limit of {limit / 1e6:g} MB.")
    return data


@contextmanager
def _as_text(path: Path, data: bytes, form: str = "UTF-8") -> Iterator[TextIOWrapper]:
    try:
        yield TextIOWrapper(BytesIO(data), "utf-8-sig")
    except UnicodeDecodeError:
        raise PopsizerError(f"{path} is not UTF-8 text. Save it as {form}.") from None


def read_text(path: Path, limit: int = LARGEST_FILE) -> str:
    """A UTF-8 file of at most `limit` bytes, without its BOM and with plain newlines."""
    with _as_text(path, _read_bytes(path, limit)) as text:
        return text.read()


def read_toml(path: Path) -> dict[str, Any]:
    written = read_text(path, LARGEST_TOML)
    try:
        # tomllib's memory grows with the square of a dotted key's length.
        if re.search(r"(?:\.[^.,/=\n]{1,40}){100}", written):
            raise RecursionError
        return tomllib.loads(written)
    except RecursionError:
        raise UsageError(f"{path} is nested far too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        line = written.split("\n")[error.lineno - 1].strip()
        cause = f"{error!s:.200}, in {line!r:.120}.{_toml_advice(error.msg, line)}"
        raise UsageError(f"{path} is not valid TOML: {cause}") from None
    except ValueError as error:  # such as a number with thousands of digits
        raise UsageError(f"{path} is not valid TOML: {error!s:.200}.") from None


def _toml_advice(message: str, line: str) -> str:
    if message.startswith("Cannot overwrite"):
        return " That key is given twice."
    if re.search(r"=\s*\[?\s*(?!true|false)([^\s\d\"'\[{+-]|[\d.]+[^\d\s.,\]])", line):
        return ' Text needs plain quotes, as in ga = "sga".'
    return ""


class CsvTable:
    """A CSV file. Iterating gives each row's line number and its cells, one for each name."""

    def __init__(self, path: Path, required: Sequence[Column], limit: int) -> None:
        self.path = path
        self._data = _read_bytes(path, limit)
        self._start, self._separator, self.names = self._find_header(required)
        wanted = [name for column in required for name in _spellings(column)]
        self._starts_with_labels = self.names[0] not in wanted

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark that the first rows show, which tells what a cell like 1.000 means."""
        return decimal_mark(" ".join(" ".join(cells) for _, cells in islice(self, TELLING_ROWS)))

    def error(self, line: int, cause: object) -> PopsizerError:
        return PopsizerError(f"{self.path}, line {line}: {cause}.")

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        width = len(self.names)
        for line, cells in self._split(self._start, None, self._separator):
            if cells[0][:1] == "#" and self._is_comment(line, cells):
                continue
            if len(cells) != width:
                if any(cells[width:]):
                    raise self.error(line, "more values than the header has names")
                cells = (cells + [""] * width)[:width]
            yield line, cells

    def _split(
        self, start: int, stop: int | None, separator: str
    ) -> Iterator[tuple[int, list[str]]]:
        """Lines are decoded as they are needed, as a list of them would take far more memory."""
        latest = ""

        def lines(text: TextIOWrapper) -> Iterator[str]:
            nonlocal latest
            for latest in islice(iter(partial(text.readline, LONGEST_LINE), ""), start, stop):
                if len(latest) == LONGEST_LINE:
                    raise csv.Error(f"a line has {LONGEST_LINE:,} characters or more")
                yield latest

        with _as_text(self.path, self._data, "CSV, in UTF-8") as text:
            reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True)
            try:
                for row in reader:
                    cells = [cell.strip() for cell in row]
                    # A line of "" is how data frames write the missing value of a single column.
                    if any(cells) or latest.strip() == '""':
                        yield start + reader.line_num, cells
            except csv.Error as error:
                raise PopsizerError(f"{self.path} is not a CSV file: {error}.") from None

    def _is_comment(self, line: int, cells: list[str]) -> bool:
        if self._starts_with_labels and cells[0][1:2].isdigit() and len(cells) == len(self.names):
            raise self.error(
                line, f"{cells[0]!r:.40} may be a value or start a comment. Drop the #, or the line"
            )
        return bool(COMMENT.match(cells[0]))

    def _find_header(self, required: Sequence[Column]) -> tuple[int, str, list[str]]:
        for start, separator in product(range(TITLE_ROWS), SEPARATORS):
            for line, row in self._split(start, start + 1, separator):
                names = [cell.lower() for cell in row]
                if all(1 in map(names.count, _spellings(column)) for column in required):
                    return line, separator, names
        wanted = ", ".join(_spellings(column)[0] for column in required)
        raise PopsizerError(f"{self.path} needs a header that names each of these once: {wanted}.")


def read_table(path: Path, required: Sequence[Column], limit: int = LARGEST_TABLE) -> CsvTable:
    """The header is the first line that names every required column, and it sets the separator."""
    return CsvTable(path, required, limit)


def _spellings(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column
