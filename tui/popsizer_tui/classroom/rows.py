"""A panel of rows, one of which is chosen by a click or by the arrow keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line

POINTER = "▶ "


class RowsPanel(Canvas):
    """Override `rows`. The first `headings` of them cannot be chosen."""

    DEFAULT_CLASSES = "panel"
    headings = 0
    chosen: int | None = None

    @dataclass
    class Clicked(Message):
        row: int
        column: int  # of the screen, counted from the start of the row's own text

    def rows(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = []
        for place, row in enumerate(self.rows(width - len(POINTER)), start=-self.headings):
            pointer = POINTER if place == self.chosen else "  "
            lines.append([(pointer, "bold accent"), *self.spelled(row)])
        return lines

    def on_click(self, event: events.Click) -> None:
        if (row := self.row_at(event)) is not None and row >= self.headings:
            column = event.x - self.gutter.left - len(POINTER)
            self.post_message(self.Clicked(row - self.headings, column))
