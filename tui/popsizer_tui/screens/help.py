"""Help for whichever screen asked: its `HELP` text, its `GLOSSARY`, and every key it binds."""

from collections.abc import Iterable
from typing import Any, ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar, key_name


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark", "dismiss", "close"),
        Binding("q", "app.quit", "quit"),
    ]

    def __init__(self, subject: Screen[Any]) -> None:
        super().__init__()
        self.subject = subject

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_title = "Help"
            page.border_subtitle = "arrows scroll"
            if self.subject.HELP:
                yield Static(spell(self, self.subject.HELP), markup=False)
            if glossary := getattr(self.subject, "GLOSSARY", ()):
                yield from self._section("What is on the screen", glossary)
            if keys := self._keys(self.subject._bindings):
                yield from self._section("Keys", keys)
            yield from self._section("Keys for the whole app", self._keys(self.app._bindings))
        yield KeyBar()

    def _keys(self, bindings: Iterable[tuple[str, Binding]]) -> list[tuple[str, str]]:
        """One row for each meaning, which a binding's tooltip gives at more length."""
        names: dict[str, list[str]] = {}
        for _, binding in bindings:
            if (binding.show or binding.tooltip) and not binding.system:
                meaning = binding.tooltip or binding.description
                names.setdefault(meaning, []).append(key_name(self, binding))
        return [(" ".join(dict.fromkeys(keys)), meaning) for meaning, keys in names.items()]

    def _section(self, heading: str, rows: Iterable[tuple[str, str]]) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", width=13)
        table.add_column()
        for term, meaning in rows:
            table.add_row(Text(spell(self, term)), Text(spell(self, meaning)))
        yield Static(heading, classes="heading")
        yield Static(table)
