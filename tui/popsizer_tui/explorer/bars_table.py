from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from popsizer.methods.view import Column
from popsizer.outcome import Bar
from popsizer.session.timeline import Frame
from popsizer.stats.intervals import INTERVALS
from popsizer_tui.explorer.charts import bar_interval
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line

MARKS_WIDTH = 2
WIDEST_GAP = 4


class Field(NamedTuple):
    heading: str
    cell: Callable[[Bar], str]
    need: int  # where the table is narrow, the least needed go first


def _own_field(column: Column) -> Field:
    def cell(bar: Bar) -> str:
        return format(column.values[bar.size], column.style) if bar.size in column.values else ""

    return Field(column.heading, cell, 0 if column.minor else 3)


class BarsTable(Canvas):
    """Only the rows in view are worked out. It keeps the method's bar in view until scrolled."""

    DEFAULT_CLASSES = "panel"
    can_focus = True

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.interval = "wilson"
        self._top = 0
        self._scrolled = False

    def show(self, frame: Frame, interval: str) -> int:
        if self.frame and frame.focus != self.frame.focus:
            self._scrolled = False
        self.frame, self.interval = frame, interval
        return self.redraw()

    @property
    def overflows(self) -> bool:
        return self.frame is not None and len(self.frame.bars) >= self.size.height

    def move(self, rows: int) -> None:
        self._top += rows
        self._scrolled = True
        self.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)

    def _fields(self, frame: Frame) -> list[Field]:
        def ends(bar: Bar) -> tuple[float, float]:
            return bar_interval(bar.successes, bar.runs, self.interval)

        def sampled(cell: Callable[[Bar], str]) -> Callable[[Bar], str]:
            return lambda bar: cell(bar) if bar.runs else "·"

        own = [_own_field(column) for column in frame.view.columns]
        return [
            Field("  n", lambda bar: f"{bar.size:,}", 6),
            Field(" τ⁺", lambda bar: f"{bar.successes:,}", 5),
            Field(" τ⁻", lambda bar: f"{bar.failures:,}", 5),
            Field("   p̂", sampled(lambda bar: f"{bar.successes / bar.runs:.2f}"), 4),
            *own[:1],
            Field(" interval", sampled(lambda bar: "{:.2f}–{:.2f}".format(*ends(bar))), 2),
            Field("width", sampled(lambda bar: f"{ends(bar)[1] - ends(bar)[0]:.2f}"), 1),
            *own[1:],
        ]

    def _in_view(self, frame: Frame, rows: int) -> Sequence[Bar]:
        if not self._scrolled:
            focus = bisect_left(frame.bars, frame.focus, key=lambda bar: bar.size)
            margin = min(2, (rows - 1) // 2)
            self._top = min(max(self._top, focus + margin + 1 - rows), focus - margin)
        self._top = max(0, min(self._top, len(frame.bars) - rows))
        return frame.bars[self._top : self._top + rows]

    def _texts(self, frame: Frame, bars: Sequence[Bar], width: int) -> list[str]:
        """The heading and the rows, with the fields that fit."""
        columns = [
            (field.need, [spell(self, field.heading), *map(field.cell, bars)])
            for field in self._fields(frame)
        ]
        for need in range(6):
            kept = [cells for needed, cells in columns if needed >= need]
            widths = [max(map(cell_len, cells)) for cells in kept]
            if (gap := min((width - sum(widths)) // len(kept), WIDEST_GAP)) > 0:
                break
        return [
            "".join(
                " " * (gap + room - cell_len(cell)) + cell
                for cell, room in zip(row, widths, strict=True)
            )
            for row in zip(*kept, strict=True)
        ]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title(f"Bars · {INTERVALS[self.interval].title} 95%")
        if (frame := self.frame) is None:
            return ()
        bars = self._in_view(frame, max(height - 1, 1))
        above, below = self._top, len(frame.bars) - self._top - len(bars)
        more = f"  ↑{above:,}" * bool(above) + f"  ↓{below:,}" * bool(below)
        self.footnote([(f"◆ working on  ▸ just run{more}", "muted")])
        heading, *rows = self._texts(frame, bars, width - MARKS_WIDTH)
        return [
            [(" " * MARKS_WIDTH + heading, "bold muted")],
            *(self._row(frame, bar, row) for bar, row in zip(bars, rows, strict=True)),
        ]

    def _row(self, frame: Frame, bar: Bar, text: str) -> Line:
        is_focus = bar.size == frame.focus
        is_last = frame.last is not None and bar.size == frame.last.size
        marks = " ◆"[is_focus] + " ▸"[is_last]
        return [(marks + text, "bold accent" if is_focus else "" if bar.runs else "muted")]
