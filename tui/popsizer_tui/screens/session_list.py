"""The browser's table of sessions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import set_cell_size
from textual import events
from textual.message import Message

from popsizer.session.listing import Entry
from popsizer.text import counted, duration, one_line
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, scrolled, shortened

STATE_TONES = {"found": "success", "running": "secondary", "error": "error", "unreadable": "error"}
# Each column's heading and width, and the table's width from which it is shown.
COLUMNS = (("method", 11, 100), ("runs", 9, 50), ("size", 8, 0), ("changed", 11, 70))
STATE_WIDTH = 13


def _cells(entry: Entry) -> tuple[str, ...]:
    return (
        entry.state.replace("_", " "),
        f"└ fork {entry.name}" if entry.origin else entry.name,
        entry.subject,
        entry.method,
        f"{entry.runs:,}",
        f"{entry.size:,}" if entry.size else f"~{entry.estimate:,}" if entry.estimate else "",
        f"{duration(time.time() - entry.modified)} ago",
    )


def _row(cells: Sequence[str], width: int) -> tuple[str, str]:
    """The state, and the rest. The name and the GA share what the other columns leave."""
    fixed = [room if width >= least else 0 for _, room, least in COLUMNS]
    shared = max(width - 1 - STATE_WIDTH - sum(fixed), 2)
    rooms = [STATE_WIDTH, shared - shared // 2, shared // 2, *fixed]
    state, *rest = (
        set_cell_size(shortened(one_line(cell), room - 1), room)
        for cell, room in zip(cells, rooms, strict=True)
        if room
    )
    return f" {state}", "".join(rest)


class SessionList(Canvas):
    """Only the rows in view are drawn, so thousands of sessions cost no more than ten."""

    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "SessionList { height: 3fr; }"
    can_focus = True

    @dataclass
    class Pointed(Message):
        """The mouse has chosen a row."""

        place: int
        opens: bool = False  # by a double click

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.instead = "Reading..."  # shown when there are none
        self.place = self._top = 0

    @property
    def chosen(self) -> Entry | None:
        return self.entries[self.place] if self.entries else None

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title("Sessions")
        count, rows = len(self.entries), max(height - 1, 1)
        if not count:
            self.footnote(())
            return [[(f" {self.instead}", "muted")]]
        self.footnote([(f"{self.place + 1:,} of {counted(count, 'session')}", "muted")])
        self._top = scrolled(self._top, self.place, rows, count)
        heading = _row(["state", "name", "GA", *(name for name, *_ in COLUMNS)], width)
        lines: list[Line] = [[("".join(heading), "bold muted")]]
        for place, entry in enumerate(self.entries[self._top : self._top + rows], self._top):
            state, rest = _row(_cells(entry), width)
            if place == self.place:
                lines.append([(state + rest, "reverse primary")])
            else:
                lines.append([(state, STATE_TONES.get(entry.state, "")), (rest, "")])
        return lines

    def on_click(self, event: events.Click) -> None:
        if row := self.row_at(event):  # Row 0 is the heading.
            self.post_message(self.Pointed(self._top + row - 1, opens=event.chain > 1))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Pointed(self.place + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Pointed(self.place - 1))
