"""The numbers of an instance file, read so that any complaint can name its line."""

import math
import re
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from popsizer.errors import PopsizerError
from popsizer.problems.terms import Integers, Reals

LARGEST_FILE = 20_000_000
LONGEST = 10**7  # bits
LARGEST_NUMBER = 1e12
COMMENT = re.compile(r"(?:#|%|//|^[^\S\n]*[cC]).*", re.MULTILINE)
# Word processors and web pages turn a hyphen into these.
MINUS_SIGNS = str.maketrans("−–", "--")
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".lzma": lzma.open,
    ".bz2": bz2.open,
    ".zst": zstd.open,
}


class InstanceFile:
    """Words between any white space. A comment starts with `#`, `%`, `//` or, on a new line, `c`.

    A word's *place* is its index in the file. Words are checked many at once, by their places.
    """

    def __init__(self, path: Path, text: str | None = None) -> None:
        """`text` is the part of the file to read, if that is not all of it."""
        self.path = path
        text = read_instance_text(path) if text is None else text
        self._lines = COMMENT.sub("", text.translate(MINUS_SIGNS)).split("\n")
        counts = [len(line.split()) for line in self._lines]
        # Each word's value, which is NaN unless it is a number, and its line.
        self.values = np.fromiter(map(_as_number, self.words()), np.float64)
        self.lines = np.repeat(np.arange(1, len(counts) + 1, dtype=np.int32), counts)
        self.taken = 0  # the place of the next word

    @property
    def left(self) -> int:
        """How many words are still to be read."""
        return len(self.values) - self.taken

    @property
    def at_end_of_line(self) -> bool:
        return not self.left or bool(self.lines[self.taken] != self.lines[self.taken - 1])

    def words(self) -> Iterator[str]:
        """They are split anew each time, as a list of them would take far more memory."""
        return (*line.split() for line in self._lines)

    def word(self, place: int) -> str:
        return next(islice(self.words(), place, None))

    def error(self, cause: str, place: int | None = None) -> PopsizerError:
        """About the word at `place`, or else the one that was taken last."""
        place = self.taken - 1 if place is None else place
        return PopsizerError(
            f"{self.path}, line {self.lines[place] if place >= 0 else 1}: {cause}."
        )

    def take(self, what: str, count: int = 1) -> Integers:
        """The places of the next `count` words."""
        if count > self.left:
            raise self.error(f"the file ends before {what}", len(self.values) - 1)
        self.taken += count
        return np.arange(self.taken - count, self.taken)

    def number(self, what: str) -> float:
        return float(self.numbers(what, self.take(what))[0])

    def whole(self, what: str, low: int, high: int) -> int:
        return int(self.wholes(what, self.take(what), low, high)[0])

    def numbers(self, what: str, places: Integers) -> Reals:
        values = self.values[places]
        self._require(~np.isnan(values), places, f"{what} must be a number")
        self._require(
            abs(values) <= LARGEST_NUMBER, places, f"{what} must be within ±{LARGEST_NUMBER:g}"
        )
        return values

    def wholes(self, what: str, places: Integers, low: int, high: int) -> Reals:
        """They stay floats, as a weight may be too large for an integer array."""
        values = self.values[places]
        is_good = (values == np.floor(values)) & (low <= values) & (values <= float(high))
        self._require(is_good, places, f"{what} must be a whole number from {low} to {high}")
        return values

    def _require(self, is_good: Any, places: Integers, rule: str) -> None:
        if not is_good.all():
            place = places[is_good.argmin()]
            raise self.error(f"{rule}, not {self.word(place)!r:.40}", place)


def read_instance_text(path: Path) -> str:
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        # Comments come in any encoding. A stray byte elsewhere is refused as no number.
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            text: str = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
        cause = getattr(error, "strerror", None) or error
        raise PopsizerError(f"Cannot read {path}: {cause}.") from None
    if len(text) > LARGEST_FILE:
        raise PopsizerError(f"{path} is larger than the limit of {LARGEST_FILE / 1e6:g} MB.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise PopsizerError(f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8.")
    return text


def _as_number(word: str) -> float:
    try:
        return math.nan if "_" in word else float(word)
    except ValueError:
        return math.nan
