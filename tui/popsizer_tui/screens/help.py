"""Help for whichever screen asked: its main keys, its `HELP` text and `GLOSSARY`, and every key."""

from collections.abc import Iterable
from typing import Any, ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from popsizer_tui.screens.palette import bound_actions, is_listed
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar, key, key_name

MAIN_KEYS = 8


class HelpScreen(ModalScreen[None]):
    DEFAULT_CLASSES = "-lists-commands"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,question_mark", "dismiss", "Close", "close"),
        key("q", "app.quit", "Quit", "quit"),
    ]

    def __init__(self, subject: Screen[Any]) -> None:
        super().__init__()
        self.subject = subject
        # A screen lists its bindings in order of need, as the footer drops what won't fit.
        working = [each.binding for each in bound_actions(subject) if each.binding.show]
        self.main_keys = working[:MAIN_KEYS]

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as page:
            page.border_title = "Help"
            page.border_subtitle = "scroll down for what the words mean, and every key"
            palette = [b for _, b in self.app._bindings if b.action == "command_palette"]
            yield from self._section("Keys to use now", self._keys([*self.main_keys, *palette]))
            if self.subject.HELP:
                yield Static("What this is", classes="heading")
                yield Static(spell(self, self.subject.HELP), markup=False)
            yield from self._section("What is on the screen", getattr(self.subject, "GLOSSARY", ()))
            for heading, node in (("All keys", self.subject), ("Keys for the whole app", self.app)):
                yield from self._section(heading, self._keys(b for _, b in node._bindings))
        yield KeyBar()

    def _keys(self, bindings: Iterable[Binding]) -> list[tuple[str, str]]:
        """One row for each meaning."""
        names: dict[str, list[str]] = {}
        for binding in bindings:
            if is_listed(binding):
                names.setdefault(binding.tooltip, []).append(key_name(self, binding, alone=True))
        return [(" ".join(dict.fromkeys(keys)), meaning) for meaning, keys in names.items()]

    def _section(self, heading: str, rows: Iterable[tuple[str, str]]) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", width=13)
        table.add_column()
        for term, meaning in rows:
            table.add_row(Text(spell(self, term)), Text(spell(self, meaning)))
        if table.rows:
            yield Static(heading, classes="heading")
            yield Static(table)
