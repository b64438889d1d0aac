"""Reading the files that users give."""

import csv
import hashlib
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError

LARGEST_FILE = 64_000_000
LARGEST_TOML = 1_000_000
SEPARATORS = (",", ";", "\t", "|", " ")
TITLE_ROWS = 20
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")  # but not a spreadsheet's error, such as #DIV/0!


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


def read_text(path: Path, limit: int = LARGEST_FILE) -> str:
    """A UTF-8 file of at most `limit` bytes, without its BOM and with plain newlines."""
    with _opened(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise PopsizerError(f"{path} is larger than the limit of {limit / 1e6:g} MB.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise PopsizerError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    written = read_text(path, LARGEST_TOML)
    try:
        # tomllib's memory grows with the square of a dotted key's length.
        if re.search(r"(?:\.[^.,/=\n]{1,40}){100}", written):
            raise RecursionError
        return tomllib.loads(written)
    except RecursionError:
        raise UsageError(f"{path} is nested far too deeply.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error!s:.200}.") from None


def read_table(path: Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """The rows of a CSV file, each with its line number, keyed by lower-case column name.

    The header is the first line that names every required column, and it sets the separator.
    """
    lines = read_text(path).split("\n")
    try:
        start, separator, names = _find_header(path, lines, required)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        rows = []
        for row in reader:
            cells = [cell.strip() for cell in row]
            line = start + reader.line_num
            # A line of "" is how data frames write the missing value of a single column.
            if not (any(cells) or lines[line - 1] == '""'):
                continue
            if COMMENT.match(cells[0]):
                may_be_a_label = names[0] not in required and cells[0][1:2].isdigit()
                if may_be_a_label and len(cells) == len(names):
                    raise PopsizerError(
                        f"{path}, line {line}: {cells[0]!r:.40} may be a value or start a comment. "
                        "Drop the #, or the line."
                    )
                continue
            if any(cells[len(names) :]):
                raise PopsizerError(f"{path}, line {line}: more values than the header has names.")
            cells += [""] * (len(names) - len(cells))
            rows.append((line, dict(zip(names, cells, strict=False))))
    except csv.Error as error:
        raise PopsizerError(f"{path} is not a CSV file: {error}.") from None
    return rows


def _find_header(
    path: Path, lines: list[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:TITLE_ROWS], start=1):
        for separator in SEPARATORS:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in row]
            if all(names.count(name) == 1 for name in required):
                return number, separator, names
    raise PopsizerError(
        f"{path} needs a header that names each of these once: {', '.join(required)}."
    )
