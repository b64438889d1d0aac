"""The numbers of an instance file, read so that any complaint can name its line."""

import bz2
import gzip
import lzma
import math
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError

LARGEST_FILE = 20_000_000
LONGEST = 10**7  # bits
LARGEST_NUMBER = 1e12
COMMENT = re.compile(r"(#|%|//|^\s*[cC]).*")
# Word processors and web pages turn a hyphen into these.
MINUS_SIGNS = str.maketrans("−–", "--")
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".lzma": lzma.open,
    ".bz2": bz2.open,
}


class InstanceFile:
    """Words between any white space. A comment starts with `#`, `%`, `//` or, on a new line, `c`.

    A line that starts with `end_mark` ends the data, once there is some.
    """

    def __init__(self, path: Path, end_mark: str | None = None) -> None:
        self.path = path
        self._words: list[str] = []
        self._lines: list[int] = []
        self._taken = 0
        text = read_instance_text(path).translate(MINUS_SIGNS)
        self.last_line_is_whole = text.endswith("\n")
        for number, line in enumerate(text.split("\n"), start=1):
            if end_mark and self._words and line.lstrip().startswith(end_mark):
                break
            words = COMMENT.sub("", line).split()
            self._words += words
            self._lines += [number] * len(words)

    @property
    def left(self) -> int:
        """How many words are still to be read."""
        return len(self._words) - self._taken

    @property
    def line(self) -> int:
        """The line of the word read last."""
        return self._lines[self._taken - 1] if self._taken else 1

    @property
    def at_end_of_line(self) -> bool:
        return not self.left or self._lines[self._taken] != self.line

    def error(self, cause: str, line: int | None = None) -> PopsizerError:
        return PopsizerError(f"{self.path}, line {line or self.line}: {cause}.")

    def peek(self) -> str:
        """The next word, which is not yet taken."""
        return self._words[self._taken]

    def word(self, what: str) -> str:
        if not self.left:
            raise self.error(f"the file ends before {what}")
        self._taken += 1
        return self._words[self._taken - 1]

    def number(self, what: str) -> float:
        word = self.word(what)
        value = _as_number(word)
        if not abs(value) <= LARGEST_NUMBER:
            wanted = "a number" if math.isnan(value) else f"within ±{LARGEST_NUMBER:g}"
            raise self.error(f"{what} must be {wanted}, not {word!r:.40}")
        return value

    def whole(self, what: str, low: int, high: int) -> int:
        word = self.word(what)
        value = _as_number(word)
        if not (value.is_integer() and low <= value <= high):
            raise self.error(
                f"{what} must be a whole number from {low} to {high}, not {word!r:.40}"
            )
        return int(value)


def read_instance_text(path: Path) -> str:
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        # Comments come in any encoding. A stray byte elsewhere is refused as no number.
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            text: str = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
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
