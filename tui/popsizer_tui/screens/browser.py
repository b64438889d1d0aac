"""The saved sessions, newest first: to open, rename or delete."""

import asyncio
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import Input

from popsizer.chart import Chart
from popsizer.errors import PopsizerError
from popsizer.session.listing import Entry, list_sessions
from popsizer.session.session import Session
from popsizer.text import counted, one_line
from popsizer_sessions import catalogue
from popsizer_tui.screens import preview
from popsizer_tui.screens.form import RenameForm
from popsizer_tui.screens.notice import Notice
from popsizer_tui.screens.session_list import SessionList
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.panel import Panel

PREVIEW_SECONDS = 0.15  # on one row, before its file is read


class Browser(Screen[Session | None]):
    AUTO_FOCUS = "SessionList"
    HELP = (
        "Every session saves itself, and is listed here. Opening one runs nothing. A size with ~ "
        "is a best guess. A fork is a copy of another session that went on with other settings."
    )
    DEFAULT_CSS = """
    Browser {
        #filter, #filter:focus { padding: 0 1; }
        Horizontal { height: 2fr; & > * { width: 1fr; } }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "open", "Open the session", "open", priority=True),
        key("slash", "filter", "Filter by any word", "filter"),
        key("n,f2", "rename", "Rename the session", "rename"),
        key("d,delete", "delete", "Delete the session, after asking", "delete"),
        key("escape", "back", "Leave the filter, or go back", "back"),
        key("down", "move(1)", "Choose the next session"),
        key("up", "move(-1)", "Choose the session before"),
        key("pagedown", "move(20)", "Go a page down"),
        key("pageup", "move(-20)", "Go a page up"),
        key("end", "move(1_000_000)", "Go to the oldest session"),
        key("home", "move(-1_000_000)", "Go to the newest session"),
        key("r", "read", "Read the list again", "refresh"),
    ]

    def __init__(self, current: Session) -> None:
        super().__init__()
        self.current = current
        self.entries: list[Entry] = []
        self.table, self.facts, self.plot = SessionList(), Panel(), Panel()
        self._previewed: Entry | None = None
        self.filter = Input(placeholder="/ filters by any word", id="filter", compact=True)
        self.filter.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield from (self.table, self.filter, Horizontal(self.facts, self.plot), KeyBar())

    def on_mount(self) -> None:
        self.action_read()

    def _is_current(self, entry: Entry) -> bool:
        return entry.session == str(self.current.path)

    def _complain(self, error: PopsizerError) -> None:
        self.app.push_screen(Notice("That did not work", str(error)))

    def action_filter(self) -> None:
        self.filter.focus()

    def action_back(self) -> None:
        if self.filter.has_focus:
            self.table.focus()
        else:
            self.dismiss(None)

    def action_read(self) -> None:
        self.run_worker(self._read(), group="list", exclusive=True)

    async def _read(self) -> None:
        try:
            self.entries = [
                entry._replace(running=False, status="open here")
                if self.current.is_writer and self._is_current(entry)
                else entry
                for entry in await asyncio.to_thread(list_sessions)
            ]
        except PopsizerError as error:
            self._complain(error)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        def matches(entry: Entry) -> bool:
            kind = "fork" if entry.origin else ""
            described = f"{entry.name} {entry.subject} {entry.method} {entry.state} {kind}".lower()
            return all(word in described for word in self.filter.value.lower().split())

        self.table.entries = list(filter(matches, self.entries))
        self.table.instead = "None matches." if self.entries else "No sessions yet."
        self.action_move(0)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("open", "rename", "delete") or self.table.chosen is not None

    def action_move(self, rows: int) -> None:
        table = self.table
        table.place = max(0, min(table.place + rows, len(table.entries) - 1))
        table.redraw()
        if table.chosen != self._previewed:
            self._previewed = table.chosen
            self.facts.show(table.chosen and partial(preview.facts, table.chosen))
            self.plot.show(None)
            self.run_worker(self._plot, group="preview", exclusive=True)  # type: ignore[arg-type]

    async def _plot(self) -> None:
        await asyncio.sleep(PREVIEW_SECONDS)
        if entry := self.table.chosen:
            self.plot.show(await asyncio.to_thread(preview.rates, entry))

    def on_session_list_pointed(self, pointed: SessionList.Pointed) -> None:
        self.action_move(pointed.place - self.table.place)
        if pointed.opens:
            self.action_open()

    def action_open(self) -> None:
        if entry := self.table.chosen:
            if self._is_current(entry):
                self.dismiss(None)
            else:
                self.run_worker(self._open(entry), exclusive=True)

    async def _open(self, entry: Entry) -> None:
        self.plot.show(Chart(note="Opening..."))
        try:
            session = (await asyncio.to_thread(Session.read, entry.session)).sizing()
        except PopsizerError as error:
            self.plot.show(None)
            self._complain(error)
        else:
            if self.is_active:
                self.dismiss(session)

    def action_rename(self) -> None:
        if entry := self.table.chosen:
            other = partial(catalogue.rename, Path(entry.session))
            form = RenameForm(entry.name, self.current.rename if self._is_current(entry) else other)
            self.app.push_screen(form, lambda _: self.action_read())

    def action_delete(self) -> None:
        if (entry := self.table.chosen) is None:
            return
        if self._is_current(entry):
            self._complain(PopsizerError("This session is open here. Open another one first."))
            return

        def answered(agreed: bool | None) -> None:
            if agreed:
                try:
                    catalogue.delete(Path(entry.session))
                except PopsizerError as error:
                    self._complain(error)
                self.action_read()

        warning = (
            f"{one_line(entry.name)} and its {counted(entry.runs, 'run')} will be gone for good."
        )
        self.app.push_screen(Notice("Delete this session?", warning, "delete it"), answered)
