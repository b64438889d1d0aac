"""A report as plain values, from which the terminal, Markdown and LaTeX versions are all made."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from popsizer.chart import Chart
from popsizer.study.spec.cell import Case

MOST_ROWS = 1_000
EXPONENT_KEY = "The number after a name is the exponent."


class TableValue(NamedTuple):
    """A figure in a table, with its interval."""

    text: str
    interval: str = ""
    winner: bool = False
    marks: str = ""  # signs that the caption explains


Row = Sequence[str | TableValue]


class Table(NamedTuple):
    name: str  # of its file and its label
    caption: str
    headings: Sequence[str]
    rows: Sequence[Row]
    left: frozenset[int]  # the columns of words; figures go to the right
    keys: int  # how many columns at its start say what a row is about


class CaptionedChart(NamedTuple):
    name: str  # of its files and its label
    kind: str
    problem: str
    title: str  # a few words, for a screen
    caption: str
    chart: Chart
    case: Case | None = None  # where it shows one length only


Block = str | Table | CaptionedChart  # text is a paragraph


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    brief: bool = True  # whether the terminal shows it too


def table_of(
    name: str, caption: str, keys: Sequence[str], columns: Sequence[str], rows: Sequence[Row]
) -> list[Table]:
    """The table, or no table if it has no figures. Columns that are all blank are left out.

    A heading that starts with `<` is that of a column of words, and one with `>` of figures.
    """
    headings = [*keys, *columns]
    if len(rows) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS:,} of {len(rows):,} rows; the JSON has all."
        rows = rows[:MOST_ROWS]
    kept = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    key_count = sum(index < len(keys) for index in kept)
    if key_count == len(kept):
        return []
    table = Table(
        name,
        caption,
        [re.sub("^[<>]", "", headings[index]) for index in kept],
        [[row[index] for index in kept] for row in rows],
        frozenset(place for place, index in enumerate(kept) if headings[index].startswith("<")),
        key_count,
    )
    return [table]


def column_groups(table: Table, widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part of a table that is too wide. Every part repeats the keys."""
    keys, others = list(range(table.keys)), list(range(table.keys, len(widths)))
    free = room - sum(widths[: table.keys])
    for parts in range(1, len(others)):
        count = math.ceil(len(others) / parts)
        groups = [others[start : start + count] for start in range(0, len(others), count)]
        if all(sum(widths[index] for index in group) <= free for group in groups):
            return [keys + group for group in groups]
    return [[*keys, index] for index in others]


def amount(value: float | None) -> str:
    """A count or a mean, with no more digits than a reader needs."""
    if value is None:
        return ""
    if math.isinf(value):
        return "∞"
    if abs(value) >= 1e12 or 0 < abs(value) < 1e-5:
        return f"{value:.3g}"
    if abs(value) >= 100 or isinstance(value, int) or not value:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


def span(interval: tuple[float, float | None] | None, pattern: str | None = None) -> str:
    if interval is None:
        return ""
    low, high = interval
    first = format(low, pattern) if pattern else amount(low)
    if high is None or math.isinf(high):
        return f"{first} or more"
    return f"{first} to {format(high, pattern) if pattern else amount(high)}"


def listing(items: Iterable[object], most: int = 12) -> str:
    """`a, b and c`, or with too many `a, b and 5 more`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
