"""A report as plain values, from which the terminal, Markdown and LaTeX versions are all made."""

import math
from collections.abc import Mapping, Sequence
from itertools import batched
from typing import NamedTuple

from popsizer.chart import Chart
from popsizer.study.report.references import Publication
from popsizer.study.spec.cell import Case

MOST_ROWS = 1_000
WINNER_MARK = "*"  # where there is no bold type


class TableValue(NamedTuple):
    """A figure in a table, with its interval."""

    text: str
    interval: str = ""
    winner: bool = False
    marks: str = ""  # signs that the caption explains


type Row = Sequence[str | TableValue]


class Words(str):
    """The heading of a column of words, which is set to the left. Figures go to the right."""


class Table(NamedTuple):
    name: str  # of its file and its label
    caption: str
    headings: Sequence[str]
    rows: Sequence[Row]
    keys: int  # how many columns at its start say what a row is about

    def is_left(self, column: int) -> bool:
        return isinstance(self.headings[column], Words)


class CaptionedChart(NamedTuple):
    name: str  # of its files and its label
    kind: str  # "cost", "sizes", "grid" or "fits"
    problem: str
    title: str  # a few words, for a screen
    caption: str
    chart: Chart
    case: Case | None = None  # where it shows one length only
    key: str = ""  # the sentence of the caption without which the legend cannot be read


type Block = str | Table | CaptionedChart  # text is a paragraph


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    brief: bool = True  # whether the terminal shows it too


class Document(NamedTuple):
    title: str
    sections: Sequence[Section]
    references: Mapping[str, Publication] = frozendict()

    def without_figures(self) -> Document:
        sections = [
            section._replace(blocks=blocks)
            for section in self.sections
            if (blocks := [each for each in section.blocks if not isinstance(each, CaptionedChart)])
        ]
        return self._replace(sections=sections)


def table_of(
    name: str, caption: str, keys: Sequence[str], columns: Sequence[str], rows: Sequence[Row]
) -> list[Table]:
    """A list of the one table, or of none if it has no figures. Blank columns are left out."""
    headings = [*keys, *columns]
    if len(rows) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS:,} of {len(rows):,} rows; the JSON has all."
        rows = rows[:MOST_ROWS]
    kept = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    key_count = sum(index < len(keys) for index in kept)
    if key_count == len(kept):
        return []
    kept_rows = [[row[index] for index in kept] for row in rows]
    return [Table(name, caption, [headings[index] for index in kept], kept_rows, key_count)]


def column_groups(table: Table, widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part of a table that is too wide. Every part repeats the keys."""
    keys, others = list(range(table.keys)), list(range(table.keys, len(widths)))
    free = room - sum(widths[: table.keys])
    for parts in range(1, len(others)):
        groups = list(batched(others, math.ceil(len(others) / parts), strict=False))
        if all(sum(widths[index] for index in group) <= free for group in groups):
            return [[*keys, *group] for group in groups]
    return [[*keys, index] for index in others]
