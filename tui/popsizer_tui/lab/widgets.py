"""The lab's own widgets: a row of choices, and the table of the five intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from textual import events
from textual.message import Message

from popsizer.stats.intervals import INTERVALS
from popsizer_tui.lab.page import TONES, LabTable
from popsizer_tui.widgets.canvas import Canvas, Line, line_width
from popsizer_tui.widgets.scale import clamp

NAME_WIDTH = 18
SHORTEST_BAR = 14


class Choices(Canvas):
    """One line of (label, value) pairs, of which one is chosen. A click picks another."""

    @dataclass
    class Picked(Message):
        row: Choices
        index: int

    def __init__(self, heading: str = "", *, id: str) -> None:
        super().__init__(id=id)
        self.heading = heading
        self.entries: Sequence[tuple[str, str]] = ()
        self.chosen = 0
        self._ends: list[int] = []

    def show(self, entries: Sequence[tuple[str, str]], chosen: int) -> None:
        self.entries, self.chosen = entries, chosen
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        parts: list[Line] = [[(f" {self.heading} ", "bold primary")] if self.heading else []]
        for index, (label, value) in enumerate(self.entries):
            # Brackets make the choice show without colour and in a saved text.
            if index == self.chosen:
                parts.append([(f"[{label} {value}]", "bold reverse primary")])
            else:
                parts.append([(f" {label} ", "muted"), (f"{value} ", "")])
        # Where the line is too long, its first entries are dropped to keep the choice in view.
        for index in range(self.chosen + 1):
            if sum(map(line_width, parts[: self.chosen + 2])) > width:
                parts[index] = []
        self._ends = list(accumulate(map(line_width, parts)))[1:]
        return [[piece for part in parts for piece in part]]

    def on_click(self, event: events.Click) -> None:
        index = sum(event.x >= end for end in self._ends)
        if index < len(self.entries):
            self.post_message(self.Picked(self, index))


class IntervalTable(Canvas):
    DEFAULT_CLASSES = "panel"
    table: LabTable | None = None
    method = ""

    def show(self, table: LabTable, method: str) -> None:
        self.table, self.method = table, method
        self.set_title(table.title)
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if (table := self.table) is None:
            return ()
        widths = [max(len(heading), 6) + 2 for heading in table.headings]

        def row(name: str, cells: Sequence[str]) -> str:
            return (
                name.ljust(NAME_WIDTH) + "".join(map(str.rjust, cells, widths, strict=True)) + "  "
            )

        room = width - len(row("", table.headings)) - 1
        low, high = (f"{end:,.6g}" for end in table.axis)
        scale = low + high.rjust(room - len(low)) if room >= SHORTEST_BAR else ""
        lines: list[Line] = [[(row("", table.headings) + scale, "muted")]]
        for method, cells in table.cells.items():
            chosen = method == self.method
            text = row(f"{'▸' if chosen else ' '} {INTERVALS[method].title}", cells)
            bar = _bar(table, method, room) if scale else []
            lines.append([(text, "bold" if chosen else ""), *bar])
        return lines


def _bar(table: LabTable, method: str, room: int) -> Line:
    def column(value: float) -> int:
        return round(clamp((value - table.axis[0]) / (table.axis[1] - table.axis[0])) * (room - 1))

    first, last = map(column, table.bars[method])
    cells = [("━", TONES[method]) if first <= x <= last else (" ", "") for x in range(room)]
    if table.mark is not None:
        cells[column(table.mark)] = ("●", "bold")
    return cells
