"""A study's report as text for a terminal or a log."""

import sys
import textwrap
from collections.abc import Iterator, Sequence

from popsizer.study.report.document import (
    WINNER_MARK,
    CaptionedChart,
    Section,
    Table,
    TableValue,
    column_groups,
)
from popsizer.text import one_line
from popsizer_tui.console.output import screen_width, table, wrapped
lazy from popsizer_tui.widgets.raster import chart_lines

WIDEST = 100
PLOT_HEIGHT = 16
MOST_ROWS = 40
HEADING_WIDTH = 20
COLUMN_GAP = 2


def report_width() -> int:
    return max(40, min(screen_width(), WIDEST))


def paragraph(text: str) -> str:
    return wrapped(one_line(text), report_width())


def report_text(sections: Sequence[Section]) -> str:
    can_plot = (sys.stdout.encoding or "").lower().startswith("utf")
    parts = []
    for section in (each for each in sections if each.brief):
        title = one_line(section.title)
        parts.append(f"{title}\n{'-' * min(len(title), report_width())}")
        for index, block in enumerate(section.blocks):
            if isinstance(block, str):
                text = paragraph(block)
            elif isinstance(block, Table):
                text = "\n".join(_table_parts(block))
            elif can_plot and len(block.chart.x.ticks) != 1:  # one column says less than its table
                text = _plot(block)
            else:
                continue
            parts[-1] += ("\n\n" if index else "\n") + text
    return "\n\n".join(parts)


def _lines(entry: str | TableValue) -> list[str]:
    if isinstance(entry, str):
        return [entry]
    marks = (WINNER_MARK if entry.winner else "") + entry.marks
    return [f"{marks} {entry.text}".strip(), *filter(None, [entry.interval])]


def _table_parts(shown: Table) -> Iterator[str]:
    """An interval stands under its value. A table that is too wide goes on below."""
    heading = [textwrap.wrap(each, HEADING_WIDTH) or [""] for each in shown.headings]
    height = max(map(len, heading))
    lines = [*zip(*([""] * (height - len(each)) + each for each in heading), strict=True)]
    for row in shown.rows[:MOST_ROWS]:
        entries = [*map(_lines, row)]
        height = max(map(len, entries))
        lines += zip(*(each + [""] * (height - len(each)) for each in entries), strict=True)
    widths = [COLUMN_GAP + max(map(len, column)) for column in zip(*lines, strict=True)]
    # With keys that fill the screen, splitting would only repeat them for every column.
    room = max(report_width() + COLUMN_GAP, sum(widths[: shown.keys]) + report_width() // 2)
    for number, columns in enumerate(column_groups(shown, widths, room)):
        first, *others = ([line[index] for index in columns] for line in lines)
        left = {place for place, index in enumerate(columns) if shown.is_left(index)}
        yield ("\n" if number else "") + table(first, others, left)
    if len(shown.rows) > MOST_ROWS:
        yield f"... and {len(shown.rows) - MOST_ROWS:,} more rows, in the report's files"
    yield paragraph(shown.caption)


def _plot(figure: CaptionedChart) -> str:
    chart = figure.chart
    scale = " (log-log)" if chart.x.log and chart.y.log else " (log scale)" if chart.y.log else ""
    lines = chart_lines(chart, report_width() - 2, PLOT_HEIGHT, plain=True)
    drawn = ("".join(text for text, _ in line).rstrip() for line in lines)
    title = ". ".join(filter(None, [figure.title + scale, figure.key]))
    return "\n".join([paragraph(title), *drawn])
