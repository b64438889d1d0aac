"""The syntax of a lesson's conditions, and of its captions with figures in braces.

Names are only ever looked up in `QUANTITIES`, so a teacher's text can run nothing.
"""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from popsizer.classroom.lessons.quantities import QUANTITIES, Value
from popsizer.classroom.lessons.state import LessonState
from popsizer.errors import UsageError
from popsizer.job.options import nearest
from popsizer.text import one_line

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    "≤": operator.le,
    ">=": operator.ge,
    "≥": operator.ge,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
EVENTS = ("milestone", "end")
NAME = "[a-z][a-z0-9_]*"

_REFERENCE = re.compile(rf"(?:({NAME})\.)?({NAME}) ?(?:\( ?([1-9][0-9]{{0,8}}) ?\))?")
_COMPARISON = re.compile(rf"(.+?) ?({'|'.join(COMPARISONS)}) ?([0-9]{{0,12}}\.?[0-9]{{1,12}})")
_BRACES = re.compile(r"(\{\{|\}\}|\{[^{}]*\}|[{}])")


class Reference(NamedTuple):
    """A figure as a lesson names it: `runs`, `successes(30)` or `earlier.runs`."""

    moment: str | None  # None for the moment in which it is written
    figure: str
    size: int | None  # None for the bar in focus

    def read(self, now: LessonState) -> Value:
        figure = QUANTITIES[self.figure]
        if figure.of_bar:
            return figure.read(now, self.size or now.sizer.method.focus())
        return figure.read(now)


def parse_reference(written: str) -> Reference:
    found = _REFERENCE.fullmatch(written.strip().lower())
    if not found:
        raise UsageError(
            f"{written!r:.60} is not a figure. Write one like runs, successes(30) or earlier.runs."
        )
    moment, name, size = found.groups()
    if name not in QUANTITIES:
        raise UsageError(
            f"Unknown figure {name!r:.60}. Did you mean {nearest(name, QUANTITIES)!r}?"
        )
    if size and not QUANTITIES[name].of_bar:
        raise UsageError(f"The figure {name!r} takes no size.")
    return Reference(moment, name, int(size) if size else None)


class Threshold(NamedTuple):
    """A condition such as `runs >= 50`."""

    reference: Reference
    sign: str
    bound: float

    def holds(self, now: LessonState) -> bool:
        value = self.reference.read(now)
        return isinstance(value, int | float) and COMPARISONS[self.sign](value, self.bound)


Condition = Threshold | str  # or one of EVENTS


def parse_condition(written: str) -> Condition:
    words = one_line(written).lower()
    if words in EVENTS:
        return words
    if not (found := _COMPARISON.fullmatch(words)):
        raise UsageError(
            f"`until` must be milestone, end or a comparison like runs >= 50, not {written!r:.60}."
        )
    reference = parse_reference(found[1])
    figure = QUANTITIES[reference.figure]
    if reference.moment or figure.is_interval or "repeats" in figure.needs:
        raise UsageError(f"`until` cannot wait for {found[1]!r}: it needs a number of this sizing.")
    return Threshold(reference, found[2], float(found[3]))


Caption = tuple[str | Reference, ...]
# A stretch of a caption: plain text, a computed figure, or a word that is being defined.
Phrase = tuple[str, Literal["text", "figure", "term"]]


def parse_caption(written: str) -> Caption:
    pieces: list[str | Reference] = []
    for piece in _BRACES.split(one_line(written)):
        if piece in ("{", "}"):
            raise UsageError(f"The caption has a lone {piece}. Write {piece * 2} to show one.")
        if piece in ("{{", "}}"):
            pieces.append(piece[0])
        else:
            pieces.append(parse_reference(piece[1:-1]) if piece.startswith("{") else piece)
    return tuple(pieces)


def references_in(caption: Caption) -> list[Reference]:
    return [piece for piece in caption if isinstance(piece, Reference)]


def word_pattern(word: str) -> re.Pattern[str]:
    """Matches the whole word in any letter case, also as a plural."""
    return re.compile(rf"(?<![\w-]){re.escape(word)}s?(?![\w-])", re.IGNORECASE)


def fill_in(caption: Caption, values: Mapping[Reference, Value]) -> list[Phrase]:
    return [
        (piece, "text")
        if isinstance(piece, str)
        else (QUANTITIES[piece.figure].written(values[piece]), "figure")
        for piece in caption
    ]


def mark_terms(phrases: list[Phrase], words: Iterable[str]) -> list[Phrase]:
    """Split the first use of each word off as a term."""
    marked = list(phrases)
    for word in words:
        for place, (text, kind) in enumerate(marked):
            if kind == "text" and (found := word_pattern(word).search(text)):
                before, after = text[: found.start()], text[found.end() :]
                marked[place : place + 1] = [(before, "text"), (found[0], "term"), (after, "text")]
                break
    return marked


def plain_text(phrases: Iterable[Phrase]) -> str:
    return "".join(text for text, _ in phrases)
