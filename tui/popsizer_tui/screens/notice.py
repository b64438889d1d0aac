"""Telling the user something: in a dialog, or in a note that fades."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from popsizer.naming import as_fields
from popsizer.text import printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar, key


def notify_error(node: Widget, error: Exception) -> None:
    node.notify(printable(as_fields(str(error))), severity="error", markup=False)


class Notice(ModalScreen[bool]):
    """Text to read, and perhaps an offer. Only `y` accepts it, so no stray key does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,n", "dismiss(False)", "Close", "close"),
        key("q", "app.quit", "Quit", "quit"),
    ]

    def __init__(self, title: str, text: str, offer: str = "") -> None:
        super().__init__()
        self.heading, self.text, self.offer = title, text, offer
        if offer:
            self._bindings.bind("y", "dismiss(True)", offer)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_title = self.heading
            offer = f"y {self.offer}, " if self.offer else ""
            page.border_subtitle = f"{offer}arrows scroll, esc close"
            yield Static(markup=False)
        yield KeyBar()

    def on_mount(self) -> None:
        self.show(self.text)

    def show(self, text: str) -> None:
        self.query_one(Static).update(spell(self, printable(as_fields(text))))
