"""The table of the sizes tried, with their successes, failures and rates."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from textual import events
from textual.message import Message

from popsizer.methods.view import Column
from popsizer.outcome import Bar
from popsizer.session.timeline import Frame
from popsizer.stats.intervals import INTERVALS
from popsizer_tui.explorer.charts import Lens, bar_interval
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line
from popsizer_tui.widgets.wording import has_guess

HEADINGS = 2  # rows
MARKS_WIDTH = 3
WIDEST_GAP = 4


class BarColumn(NamedTuple):
    name: str  # in plain words
    symbol: str
    cell: Callable[[Bar], str]
    need: int  # where the table is narrow, the least needed go first


def _own_column(column: Column, need: int) -> BarColumn:
    def cell(bar: Bar) -> str:
        return format(column.values[bar.size], column.style) if bar.size in column.values else ""

    return BarColumn(column.name, column.heading, cell, 0 if column.minor else need)


class BarsTable(Canvas):
    """Only the rows in view are worked out. It keeps the method's bar in view until scrolled."""

    DEFAULT_CLASSES = "panel"

    @dataclass
    class Picked(Message):
        size: int

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.lens = Lens()
        self._top = 0
        self._scrolled = False

    def show(self, frame: Frame, lens: Lens) -> int:
        if self.frame and (frame.focus, lens.size) != (self.frame.focus, self.lens.size):
            self._scrolled = False
        self.frame, self.lens = frame, lens
        return self.redraw()

    def move(self, rows: int) -> None:
        self._top += rows
        self._scrolled = True
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if self.frame and (row := self.row_at(event) or 0) >= HEADINGS:
            self.post_message(self.Picked(self.frame.bars[self._top + row - HEADINGS].size))

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def _columns(self, frame: Frame) -> list[BarColumn]:
        def ends(bar: Bar) -> tuple[float, float]:
            return bar_interval(bar.successes, bar.runs, self.lens.interval)

        def sampled(cell: Callable[[Bar], str]) -> Callable[[Bar], str]:
            return lambda bar: cell(bar) if bar.runs else "·"

        columns = frame.view.columns if has_guess(frame) else ()
        own = [_own_column(each, 3 if place else 4) for place, each in enumerate(columns)]
        return [
            BarColumn("size", "n", lambda bar: f"{bar.size:,}", 6),
            BarColumn("successes", "τ⁺", lambda bar: f"{bar.successes:,}", 5),
            BarColumn("failures", "τ⁻", lambda bar: f"{bar.failures:,}", 5),
            BarColumn("rate", "p̂", sampled(lambda bar: f"{bar.successes / bar.runs:.2f}"), 2),
            *own[:1],
            BarColumn("95%", "interval", sampled(lambda b: "{:.2f}–{:.2f}".format(*ends(b))), 1),
            BarColumn("interval", "width", sampled(lambda b: f"{ends(b)[1] - ends(b)[0]:.2f}"), 3),
            *own[1:],
        ]

    def _in_view(self, frame: Frame, rows: int) -> Sequence[Bar]:
        if not self._scrolled:
            focus = bisect_left(frame.bars, self.lens.size or frame.focus, key=lambda bar: bar.size)
            margin = min(2, (rows - 1) // 2)
            self._top = min(max(self._top, focus + margin + 1 - rows), focus - margin)
        self._top = max(0, min(self._top, len(frame.bars) - rows))
        return frame.bars[self._top : self._top + rows]

    def _texts(self, frame: Frame, bars: Sequence[Bar], width: int) -> list[str]:
        """The headings and the rows, with the columns that fit."""
        columns = [
            (each.need, [each.name, spell(self, each.symbol), *map(each.cell, bars)])
            for each in self._columns(frame)
        ]
        for need in range(6):
            kept = [cells for needed, cells in columns if needed >= need]
            widths = [max(map(cell_len, cells)) for cells in kept]
            gap = min((width - sum(widths)) // max(len(kept) - 1, 1), WIDEST_GAP)
            if gap >= (2 if need == 0 else 1):  # minor columns are not worth any crowding
                break
        return [
            (" " * gap).join(
                " " * (room - cell_len(cell)) + cell for cell, room in zip(row, widths, strict=True)
            )
            for row in zip(*kept, strict=True)
        ]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title(f"Bars: runs by size · {INTERVALS[self.lens.interval].title} 95%")
        if (frame := self.frame) is None:
            return ()
        bars = self._in_view(frame, max(height - HEADINGS, 1))
        hidden = {"↑": self._top, "↓": len(frame.bars) - self._top - len(bars)}
        more = "".join(f"  {arrow}{count:,}" for arrow, count in hidden.items() if count)
        self.footnote([(f"◆ working on  ▸ just run{more}", "muted")])
        names, symbols, *rows = self._texts(frame, bars, width - MARKS_WIDTH)
        return [
            [(" " * MARKS_WIDTH + names, "bold muted")],
            [(" " * MARKS_WIDTH + symbols, "muted")],
            *(self._row(frame, bar, row, width) for bar, row in zip(bars, rows, strict=True)),
        ]

    def _row(self, frame: Frame, bar: Bar, text: str, width: int) -> Line:
        is_focus = bar.size == frame.focus
        is_last = frame.last is not None and bar.size == frame.last.size
        text = ("◆" if is_focus else " ") + ("▸ " if is_last else "  ") + text
        if bar.size == self.lens.size:
            return [(text + " " * (width - cell_len(text)), "reverse primary")]
        return [(text, "bold accent" if is_focus else "" if bar.runs else "muted")]
