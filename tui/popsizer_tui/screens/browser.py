"""The saved sessions, newest first."""

import asyncio
import time
from collections.abc import Sequence
from typing import ClassVar

from rich.cells import set_cell_size
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Input

from popsizer.errors import PopsizerError
from popsizer.session.listing import Entry, list_sessions
from popsizer.session.session import Session
from popsizer.text import counted, duration, one_line, size_range
from popsizer_sessions.errors import SessionError
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.lines import Line, shortened
from popsizer_tui.widgets.sentence import Sentence

STATE_TONES = {"found": "success", "running": "secondary", "error": "error", "unreadable": "error"}
# Each column's heading and width, and the table's width from which it is shown.
COLUMNS = (
    ("state", 13, 0),
    ("method", 10, 70),
    ("runs", 10, 50),
    ("size", 8, 0),
    ("n*", 17, 100),
    ("changed", 12, 60),
    ("name", 38, 150),
)


def _cells(entry: Entry) -> tuple[str, ...]:
    return (
        entry.state.replace("_", " "),
        entry.method,
        f"{entry.runs:,}",
        f"{entry.size:,}" if entry.size else f"~{entry.estimate:,}" if entry.estimate else "",
        size_range(entry.interval) if entry.interval else "",
        f"{duration(time.time() - entry.modified)} ago",
        entry.name,
    )


class SessionList(Canvas):
    """Only the rows in view are drawn, so thousands of sessions cost no more than ten."""

    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "SessionList { height: 1fr; }"
    can_focus = True

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.instead = "Reading..."  # shown when there are none
        self.place = self._top = 0

    def _row(self, subject: str, cells: Sequence[str], width: int) -> tuple[str, str]:
        columns = [
            set_cell_size(shortened(one_line(cell), room - 1), room)
            for cell, (_, room, least) in zip(cells, COLUMNS, strict=True)
            if width >= least
        ]
        room = max(width - 1 - sum(map(len, columns)), 1)
        columns.insert(1, set_cell_size(shortened(one_line(subject), room - 1), room))
        return f" {columns[0]}", "".join(columns[1:])

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title("Sessions")
        count, rows = len(self.entries), max(height - 1, 1)
        self.footnote(
            [(f"{self.place + 1:,} of {counted(count, 'session')}", "muted")] * bool(count)
        )
        if not count:
            return [[(f" {self.instead}", "muted")]]
        self._top = max(0, min(max(self._top, self.place + 1 - rows), self.place, count - rows))
        heading = self._row("subject", [name for name, *_ in COLUMNS], width)
        lines: list[Line] = [[("".join(heading), "bold muted")]]
        for place, entry in enumerate(self.entries[self._top : self._top + rows], self._top):
            state, rest = self._row(entry.subject, _cells(entry), width)
            if place == self.place:
                lines.append([(state + rest, "reverse primary")])
            else:
                lines.append([(state, STATE_TONES.get(entry.state, "")), (rest, "")])
        return lines

    def place_at(self, event: events.Click) -> int | None:
        offset = event.get_content_offset(self)
        return self._top + offset.y - 1 if offset and offset.y else None


class Browser(Screen[Session | None]):
    AUTO_FOCUS = "SessionList"
    HELP = (
        "Every session saves itself, and is listed here. Opening one runs nothing. A size with ~ "
        "is a best guess, and n* gives the sizes that the runs have not ruled out."
    )
    DEFAULT_CSS = "Browser Input { margin: 0 1; width: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", priority=True),
        Binding("down", "move(1)", "choose", key_display="↑/↓"),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "move(20)", show=False),
        Binding("pageup", "move(-20)", show=False),
        Binding("end", "move(1_000_000)", show=False),
        Binding("home", "move(-1_000_000)", show=False),
        Binding("slash", "filter", "filter", key_display="/"),
        Binding("r", "read", "refresh"),
        Binding("escape", "dismiss(None)", "back"),
    ]

    def __init__(self, current: Session) -> None:
        super().__init__()
        self.held = str(current.path) if current.is_writer else None  # by this app
        self.entries: list[Entry] = []
        self.table, self.detail = SessionList(), Sentence()
        self.filter = Input(placeholder="/ filters by any word", id="filter", compact=True)
        self.filter.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield from (self.table, self.filter, self.detail, KeyBar())

    def on_mount(self) -> None:
        self.action_read()

    def action_filter(self) -> None:
        self.filter.focus()

    def action_read(self) -> None:
        self.run_worker(self._read(), exclusive=True)

    async def _read(self) -> None:
        try:
            self.entries = [
                entry._replace(running=False, status="open here")
                if entry.session == self.held
                else entry
                for entry in await asyncio.to_thread(list_sessions)
            ]
        except SessionError as error:
            self.detail.show(str(error), "bold error")
        self.on_input_changed()

    def on_input_changed(self) -> None:
        def matches(entry: Entry) -> bool:
            described = f"{entry.name} {entry.subject} {entry.method} {entry.state}".lower()
            return all(word in described for word in self.filter.value.lower().split())

        self.table.entries = list(filter(matches, self.entries))
        self.table.instead = "None matches." if self.entries else "No sessions yet."
        self.action_move(0)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or bool(self.table.entries)

    def action_move(self, rows: int) -> None:
        table = self.table
        table.place = max(0, min(table.place + rows, len(table.entries) - 1))
        table.redraw()
        if table.entries:
            entry = table.entries[table.place]
            self.detail.show(f"{entry.name}: {entry.subject}", "muted")

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.table and (place := self.table.place_at(event)) is not None:
            self.action_move(place - self.table.place)
            if event.chain > 1 and self.table.entries:
                self.action_open()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def action_open(self) -> None:
        entry = self.table.entries[self.table.place]
        if entry.session == self.held:
            self.dismiss(None)
        else:
            self.run_worker(self._open(entry), exclusive=True)

    async def _open(self, entry: Entry) -> None:
        self.detail.show(f"Opening {entry.name}...")
        try:
            session = (await asyncio.to_thread(Session.read, entry.session)).sizing()
        except PopsizerError as error:
            self.detail.show(str(error), "bold error")
        else:
            if self.is_active:
                self.dismiss(session)
