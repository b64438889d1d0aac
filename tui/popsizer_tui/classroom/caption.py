from collections.abc import Sequence

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from popsizer.text import one_line, printable
from popsizer_tui.widgets.ascii import spell


class Caption(VerticalScroll):
    """A lesson's text, with its live figures picked out. It scrolls if it is long."""

    DEFAULT_CLASSES = "panel"

    def __init__(self) -> None:
        self._text = Static()
        super().__init__(self._text)
        self.plain = ""

    def set_title(self, title: str) -> None:
        self.border_title = Content(spell(self, one_line(title)))

    def show(self, pieces: Sequence[tuple[str, bool]], hint: str = "") -> None:
        """Each piece comes with whether it is a figure."""
        content = Content.assemble(
            *((spell(self, printable(text)), "bold $accent" * figure) for text, figure in pieces)
        )
        if content.plain != self.plain:
            self.plain = content.plain
            self._text.update(content)
            self.scroll_home(animate=False)
        self.border_subtitle = hint
