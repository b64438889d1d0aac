"""The text under a lesson's picture, and the choices of a question."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from popsizer.classroom.lessons.syntax import Phrase
from popsizer.text import one_line, printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, line_width

CHOICE_KEYS = "abcd"
STYLES = {"text": "", "figure": "bold $accent", "term": "bold underline $primary"}


class ChoiceRow(Canvas):
    """The sizes that a question offers. Once it is answered, the right one is marked."""

    @dataclass
    class Picked(Message):
        place: int

    def __init__(self) -> None:
        super().__init__()
        self.sizes: Sequence[int] = ()
        self.answer: int | None = None
        self.vote: int | None = None
        self._ends: list[int] = []

    def show(
        self, sizes: Sequence[int], answer: int | None = None, vote: int | None = None
    ) -> None:
        self.sizes, self.answer, self.vote = sizes, answer, vote
        self.display = bool(sizes)
        self.redraw()

    def _button(self, key: str, size: int) -> Piece:
        if self.answer is None:
            return f"  {key}: {size:,}  ", "bold reverse primary"
        if size == self.answer:
            return f"  ✓  {size:,}  ", "bold reverse success"
        if size == self.vote:
            return f"  ✗  {size:,}  ", "bold reverse error"
        return f"     {size:,}  ", "muted"

    def draw(self, width: int, height: int) -> Sequence[Line]:
        line: list[Piece] = []
        self._ends = []
        for key, size in zip(CHOICE_KEYS, self.sizes, strict=False):
            line += [self._button(key, size), ("   ", "")]
            self._ends.append(line_width(line) - 1)
        return [line]

    def on_click(self, event: events.Click) -> None:
        if (place := sum(event.x >= end for end in self._ends)) < len(self.sizes):
            self.post_message(self.Picked(place))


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
