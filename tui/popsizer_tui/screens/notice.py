from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from popsizer.naming import as_fields
from popsizer.text import printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar


class Notice(ModalScreen[bool]):
    """Text to read, and perhaps an offer. Only `y` accepts it, so no stray key does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,n", "dismiss(False)", "close"),
        Binding("q", "app.quit", "quit"),
    ]

    def __init__(self, title: str, text: str, offer: str = "") -> None:
        super().__init__()
        self.heading, self.text, self.offer = title, printable(as_fields(text)), offer
        if offer:
            self._bindings.bind("y", "dismiss(True)", offer)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_title = self.heading
            offer = f"y {self.offer}, " if self.offer else ""
            page.border_subtitle = f"{offer}arrows scroll, esc close"
            yield Static(spell(self, self.text), markup=False)
        yield KeyBar()
