"""A panel of rows, one of which is chosen by a click or by the arrow keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line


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
        for place, row in enumerate(self.rows(width - 2), start=-self.headings):
            pointer = "▶ " if place == self.chosen else "  "
            lines.append([(pointer, "bold accent"), *self.spelled(row)])
        return lines

    def on_click(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        if cell is not None and self.headings <= cell.y < len(self.lines):
            self.post_message(self.Clicked(cell.y - self.headings, cell.x - 2))
