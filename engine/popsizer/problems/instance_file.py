"""The numbers of an instance file, read so that any complaint can name its line."""

import math
import re
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.files import read_text

LARGEST_FILE = 20_000_000
LONGEST = 10**7  # bits
LARGEST_NUMBER = 1e12
COMMENT = re.compile(r"(#|%|//|^\s*[cC]).*")
# Word processors and web pages turn a hyphen into these.
MINUS_SIGNS = str.maketrans("−–", "--")


class InstanceFile:
    """Words between any white space. A comment starts with `#`, `%`, `//` or, on a new line, `c`.

    A line that starts with `end_mark` ends the data, once there is some.
    """

    def __init__(self, path: Path, end_mark: str | None = None) -> None:
        self.path = path
        self._words: list[str] = []
        self._lines: list[int] = []
        self._taken = 0
        text = read_text(path, LARGEST_FILE).translate(MINUS_SIGNS)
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


def _as_number(word: str) -> float:
    try:
        return math.nan if "_" in word else float(word)
    except ValueError:
        return math.nan
