"""Tables as LaTeX floats. They need only booktabs and graphicx, and suit one column or two."""

import textwrap
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from popsizer.study.report.document import Row, Table, TableValue, column_groups
from popsizer.study.report.latex_text import caption, environment, latex_text

# Widths are in digits of the tables' small type. A table a little too wide is scaled down.
PAGE_WIDTH, COLUMN_WIDTH, COLUMN_GAP = 145, 60, 2
HEADING_WIDTH, WORDS_WIDTH = 18, 44
MOST_LINES = 44  # in one float, so that it fits on a page
SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


class Tabular(NamedTuple):
    """A part of a table that fits on a page."""

    columns: list[int]
    rows: Sequence[Row]
    lines: int
    width: float


def table_floats(table: Table, in_place: bool = False) -> str:
    """One float, or several if it is too long for a page. A wide one spans both columns."""
    parts = tabulars(table)
    name, placement = "table", "[tbp]"
    if in_place:
        placement = "[H]"
    elif any(part.width > COLUMN_WIDTH for part in parts):
        name, placement = "table*", "[tp]"
    pages: list[list[Tabular]] = [[]]
    for part in parts:
        if pages[-1] and sum(each.lines for each in pages[-1]) + part.lines > MOST_LINES:
            pages.append([])
        pages[-1].append(part)
    heading, floats = caption(table.caption, f"tab:{table.name}") + r"\smallskip", []
    for page in pages:
        body = "\\par\\medskip\n".join(f"{SHRINK}{{%\n{_source(table, part)}}}" for part in page)
        style = r"\footnotesize\setlength{\tabcolsep}{4pt}"
        floats.append(environment(name, placement, r"\centering", heading, style, body))
        heading = rf"Table~\ref{{tab:{table.name}}}, continued.\par\medskip"
    return "\n".join(floats)


def tabulars(table: Table) -> list[Tabular]:
    heads = [_entry_lines(heading, HEADING_WIDTH) for heading in table.headings]
    body = [[_entry_lines(entry, WORDS_WIDTH) for entry in row] for row in table.rows]
    widths = [
        COLUMN_GAP + max((len(line) for entry in column for line in entry), default=0)
        for column in zip(heads, *body, strict=True)
    ]
    head_lines = 2 + max(map(len, heads))
    row_lines = max(len(entry) for row in body for entry in row)
    count = max(1, (MOST_LINES - head_lines) // row_lines)
    return [
        Tabular(columns, rows, head_lines + row_lines * len(rows), sum(widths[i] for i in columns))
        for columns in column_groups(table, widths, PAGE_WIDTH)
        for rows in batched(table.rows, count, strict=False)
    ]


def _source(table: Table, part: Tabular) -> str:
    sides = {index: "l" if table.is_left(index) else "r" for index in part.columns}

    def line(row: Row, width: int, anchor: str) -> str:
        return " & ".join(_entry(row[i], width, side, anchor) for i, side in sides.items()) + r" \\"

    lines = [r"\toprule", line(table.headings, HEADING_WIDTH, "b"), r"\midrule"]
    for previous, row in zip([None, *part.rows], part.rows, strict=False):
        if previous and table.headings[0] == "problem" and previous[0] != row[0]:
            lines.append(r"\addlinespace[1.5ex]")
        elif previous and any(isinstance(entry, TableValue) for entry in previous):
            lines.append(r"\addlinespace[0.6ex]")
        lines.append(line(row, WORDS_WIDTH, "t"))
    return environment("tabular", f"{{{''.join(sides.values())}}}", *lines, r"\bottomrule")


def _entry_lines(entry: str | TableValue, width: int) -> list[str]:
    if isinstance(entry, str):
        return textwrap.wrap(entry, width) if len(entry) > width else [entry]
    return [entry.text + entry.marks, entry.interval] if entry.interval else [entry.text]


def _entry(entry: str | TableValue, width: int, side: str, anchor: str) -> str:
    if isinstance(entry, str):
        lines = [*map(latex_text, _entry_lines(entry, width))]
    else:
        value = latex_text(entry.text)
        if entry.winner:
            value = rf"\textbf{{{value}}}"
        if entry.marks:  # They go in front, so that the figures of a column stay aligned.
            value = rf"\textsuperscript{{{latex_text(entry.marks)}}}{value}"
        lines = [value, rf"\scriptsize {latex_text(entry.interval)}"] if entry.interval else [value]
    if len(lines) < 2:
        return "".join(lines)
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
