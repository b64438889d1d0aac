"""The number that a program printed where a user's pattern matched.

A pattern often takes only part of it, as `(\\d+)` does of 1.5e-3 or 12,345. So the pattern only
says where to look, and the whole number at that place is read. Where the text could also be two
numbers, or a shortened one, ValueError quotes it.
"""

import re
from collections.abc import Collection
from typing import NamedTuple, Self

from popsizer.numerals import BARE_EXPONENT, EXPONENT, SIGN, THOUSANDS_MARKS, readings

CONTEXT = 100  # characters kept on each side of a match
LATER_LABELS = 5  # how many are tried, from the end of the output

_DIGITS = rf"\d+(?:[{THOUSANDS_MARKS}]\d{{3}}(?!\d))*"
_WORDS = r"(?i:\b(?:nan|inf|infinity)\b)|∞"
# An unsigned number with no comma or plain space in it.
_UNSIGNED = re.compile(
    rf"\d?\.\d+{BARE_EXPONENT}(?!\.?\d)|{_DIGITS}(?:\.\d*)?{EXPONENT}|{_DIGITS}(?:\.\d+)*|"
    rf"(?<![\w.])\.\d+(?:{EXPONENT})?|{_WORDS}"
)
_JOINED = {
    ",": re.compile(rf"\d(?:[.,{THOUSANDS_MARKS}]?\d)*(?:{EXPONENT})?"),
    " ": re.compile(r"(?<![\w.])\d(?:[.,]?\d| \d(?![\d.]*%))*"),
}
# What makes the digits before it stand for another number: 12.3k, 2 million, 1.5x10^3, 0x1F.
_MULTIPLIER = re.compile(
    r"[kKMGBT]\b|[KMG]i\b| [kKM]\b(?! *[=:(\d])| ?(?i:thousand|million|billion|mio|mln)|"
    rf" ?[x\u00d7*·] ?10(?:\^|\*\*|[⁰¹²³⁴-⁹⁻])|(?:\*?\^|\*\*){SIGN}?\d|[⁰¹²³⁴-⁹⁻]|"
    rf"(?<=\b0)[xX][\da-fA-F]|[\u066b\uff0e·{THOUSANDS_MARKS}]\d|\.?#|"
    r" [eED][-+]\d|[ED] \d\d\b"
)
_MULTIPLIED = re.compile(rf"(?:\d\*?\^|\d\*\*){SIGN}?\Z|\b0[xX][\da-fA-F.]*(?:[pP][-+]?)?\Z")
_PUNCTUATION = " \t\n,;.:=|%\"'()[]{}"
# Fortran prints stars for a number that does not fit. A leading zero marks a genome, not a number.
_ANY_NUMBER = rf"[ \t]*(?:{SIGN}?(?!0\d|\d{{20}})(?:{_UNSIGNED.pattern})(?:,\d+)*|\*{{3,}})"


class PatternMatch(NamedTuple):
    """A match with the output around it. Positions count from the start of `text`."""

    rule: re.Pattern[str]
    text: str
    offset: int  # where `text` starts in the whole output
    span: tuple[int, int]
    group: tuple[int, int]  # the first group that took part, or else the whole match
    has_group: bool

    @classmethod
    def of(cls, match: re.Match[str], dropped: int) -> Self:
        cut = max(match.start() - CONTEXT, 0)
        groups = range(1, match.re.groups + 1)
        number = next((n for n in groups if match[n] is not None), 0)
        start, end = match.span(number)
        text = match.string[cut : max(end, match.end()) + CONTEXT]
        span = match.start() - cut, match.end() - cut
        return cls(
            match.re, text, dropped + cut, span, (max(start - cut, 0), end - cut), number > 0
        )

    @property
    def matched(self) -> str:
        return self.text[slice(*self.group)]

    @property
    def extent(self) -> tuple[int, int]:
        """The end and the length of the match in the whole output, without blanks at its edges."""
        whole = self.text[slice(*self.span)]
        return self.offset + self.span[0] + len(whole.rstrip()), len(whole.strip())

    @property
    def lists_commas(self) -> bool:
        """Whether the pattern itself expects commas between values."""
        return "," in re.sub(r"(?<!\\)(\[.*?\]|\{.*?\})", "", self.rule.pattern)


def number_text(found: PatternMatch, other_numbers: Collection[int] = ()) -> str:
    """The whole number as printed. `other_numbers` are the places where other patterns read one."""
    text = found.text
    start, end = _digits_span(found)
    if multiplier := _MULTIPLIER.match(text, end) or _MULTIPLIED.search(text, 0, start):
        around = text[min(start, multiplier.start()) : max(end, multiplier.end())]
        raise ValueError(f"{around!r:.60} is not written out in plain digits")
    for mark, joined in _JOINED.items():
        for longer in joined.finditer(text):
            overlaps = longer.start() < end and start < longer.end()
            before, after = longer.start() < start, end < longer.end()
            if not (overlaps and (before or after) and mark in longer[0] and readings(longer[0])):
                continue
            inside = range(found.offset + longer.start(), found.offset + longer.end())
            if any(place in inside for place in other_numbers):
                continue
            if not _expects_neighbours(found, mark, (start, end), longer):
                raise ValueError(
                    f"{text[start:end]!r:.60} may be only a part of {longer[0]!r:.60}. Have the "
                    "pattern match all of that, with its group around the number"
                )
    return text[_with_sign(found, start) : end]


def _digits_span(found: PatternMatch) -> tuple[int, int]:
    text, (left, right) = found.text, found.group
    spans = [
        each.span()
        for each in _UNSIGNED.finditer(text)
        if each.start() < right and left < each.end()
    ]
    if not spans:
        raise ValueError(f"{found.matched!r:.60} is not a number")
    start, end = spans[0][0], spans[-1][1]
    if found.has_group:
        rest = re.sub(rf"{SIGN}\Z", "", text[left:start]) + text[end:right]
        if rest.strip(_PUNCTUATION):
            raise ValueError(f"{found.matched!r:.60} is not a number")
    else:
        joiners = ("/",) if found.lists_commas else ("/", ",")
        start = spans.pop()[0]
        while spans and text[spans[-1][1] : start] in joiners:
            start = spans.pop()[0]
    # Columns of a fixed width may run together, so digits that were cut off are not assumed.
    cut_left = start < left and text[left - 1 : left + 1].isdigit()
    cut_right = right < end and text[right - 1 : right + 1].isdigit()
    if cut_left or (cut_right and text[start:right].isdigit()):
        raise ValueError(f"{found.matched!r:.60} is only a part of {text[start:end]!r:.60}")
    return start, end


def _expects_neighbours(
    found: PatternMatch, mark: str, digits: tuple[int, int], longer: re.Match[str]
) -> bool:
    """Whether the pattern shows that the digits beyond this mark are other values."""
    if mark == "," and not found.lists_commas:
        return False
    # A pattern may end at a comma, unless it could as well mean a comma after the longer number.
    left = 1 if mark == "," else 2
    right = 1 if mark == "," and not found.text.startswith(",", longer.end()) else 2
    start, end = digits
    expects_before = longer.start() < start and found.span[0] <= start - left
    return expects_before or (end < longer.end() and found.span[1] >= end + right)


def _with_sign(found: PatternMatch, start: int) -> int:
    """Where the number starts, given where its digits do."""
    text = found.text
    if not (start and re.match(SIGN, text[start - 1])) or text[start - 1] == "+":
        return start
    if found.has_group and found.group[0] < start:
        return start - 1
    before = text[max(start - 2, 0) : start - 1]
    if "-(" in found.rule.pattern or before == "-":  # left out on purpose, or a row of dashes
        return start
    if before.isalnum():
        quoted = text[max(start - 12, 0) : found.group[1]].split()[-1]
        raise ValueError(f"{quoted!r:.60} may have a minus or a hyphen. Put it in the pattern")
    return start - 1


def check_none_later(found: PatternMatch, output: str, dropped: int) -> None:
    """Refuse a match that is the last only because a later number is written in another way.

    `best (\\d+)` passes over a final `best -3` or `best nan`, and would give an earlier value.
    `output` is the end of the output, of which `dropped` characters are gone.
    """
    start, end = _digits_span(found)
    lead = found.text[found.span[0] : start]
    label = re.split(r"[\d\n]", lead)[-1].rstrip(" \t+-")
    if not label.strip(" \t,;|"):
        return
    as_matched = lead[lead.rindex(label) + len(label) :] + found.text[start:end]
    after = max(found.offset + end - dropped, 0)
    places = re.compile(f"{re.escape(label)}({_ANY_NUMBER})").finditer(output, after)
    for later in list(places)[-LATER_LABELS:]:
        head = output[max(later.start() - found.span[1], 0) : later.start(1)]
        tail = output[later.end() : later.end() + len(found.text)]
        for match in found.rule.finditer(head + as_matched + tail):
            if match.start() <= len(head) < match.end():
                raise ValueError(
                    f"{later[0].strip()!r:.80} came later, but the pattern does not match a "
                    "number written like that. Use \\s*(\\S+) for the number"
                )
