"""The text under a lesson's picture, and the choices of a question."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from popsizer.classroom.lessons.syntax import Phrase
from popsizer.text import one_line, printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.choice_row import ChoiceRow
from popsizer_tui.widgets.lines import Line, Piece

CHOICE_KEYS = "abcd"
STYLES = {"text": "", "figure": "bold $accent", "term": "bold underline $primary"}


def buttons(sizes: Sequence[int], answer: int | None = None, vote: int | None = None) -> list[Line]:
    """The sizes that a question offers. Once it is answered, the right one is marked."""

    def button(key: str, size: int) -> Piece:
        if answer is None:
            return f"  {key}: {size:,}  ", "bold reverse primary"
        if size == answer:
            return f"  ✓  {size:,}  ", "bold reverse success"
        if size == vote:
            return f"  ✗  {size:,}  ", "bold reverse error"
        return f"     {size:,}  ", "muted"

    return [[button(*choice), ("   ", "")] for choice in zip(CHOICE_KEYS, sizes, strict=False)]


class CaptionPanel(Vertical):
    """Computed figures and new words are picked out. A long text scrolls."""

    DEFAULT_CLASSES = "panel"

    def __init__(self) -> None:
        super().__init__()
        self._text = Static()
        self._page = VerticalScroll(self._text)
        self.choices = ChoiceRow()

    def compose(self) -> ComposeResult:
        yield from (self._page, self.choices)

    def show(self, heading: str, phrases: Sequence[Phrase], hint: str = "") -> None:
        styled = ((spell(self, printable(text)), STYLES[kind]) for text, kind in phrases)
        self._text.update(Content.assemble(*styled))
        self._page.scroll_home(animate=False)
        self.border_title = Content(spell(self, one_line(heading))) if heading else None
        self.border_subtitle = hint
        self.choices.show(())
