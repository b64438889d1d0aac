"""The table of the five intervals, with a bar for each."""

from collections.abc import Sequence

from popsizer.stats.intervals import INTERVALS
from popsizer_tui.lab.page import TONES, LabTable
from popsizer_tui.widgets.lines import Drawing, Line, written
from popsizer_tui.widgets.scale import clamp

NAME_WIDTH = 18
SHORTEST_BAR = 14


def draw_table(table: LabTable, chosen: str, width: int, height: int) -> Drawing:
    widths = [max(len(heading), 6) + 2 for heading in table.headings]

    def row(name: str, cells: Sequence[str]) -> str:
        return name.ljust(NAME_WIDTH) + "".join(map(str.rjust, cells, widths, strict=True)) + "  "

    room = width - len(row("", table.headings))
    low, high = (f"{end:,.6g}" for end in table.axis)
    scale = low + high.rjust(room - len(low)) if room >= SHORTEST_BAR else ""
    lines: list[Line] = [[(row("", table.headings) + scale, "muted")]]
    for method, cells in table.cells.items():
        text = row(f"{'▸' if method == chosen else ' '} {INTERVALS[method].title}", cells)
        bar = _bar(table, method, room) if scale else []
        lines.append([(text, "bold" if method == chosen else ""), *bar])
    return table.title, lines


def _bar(table: LabTable, method: str, room: int) -> Line:
    def column(value: float) -> int:
        return round(clamp((value - table.axis[0]) / (table.axis[1] - table.axis[0])) * (room - 1))

    first, last = map(column, table.bars[method])
    parts = [(first, "━" * (last - first + 1), TONES[method])]
    if table.mark is not None:
        parts.append((column(table.mark), "●", "bold"))
    return written(room, *parts)
