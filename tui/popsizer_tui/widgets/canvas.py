"""The base of every widget that draws its own text: only lines that changed are sent again."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from popsizer_tui.ascii import spell
from popsizer_tui.themes import tone_style

Piece = tuple[str, str]  # text, which is never markup, and its tone
Line = Sequence[Piece]

STYLE_BYTES = 44  # the escape codes round one piece


def line_width(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def shortened(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 3) + "..." if width > 3 else ""


def first_that_fits(width: int, choices: Iterable[Line]) -> Line:
    return next((line for line in choices if line_width(line) <= width), ())


class Canvas(Widget):
    """Override `draw`, and call `redraw` when what it draws has changed."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Line] = ()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def spelled(self, line: Line) -> Line:
        return [(spell(self, text), tone) for text, tone in line]

    def entitle(self, title: str) -> None:
        # Setting a title repaints the whole widget, even if it is the same.
        if (title := spell(self, title)) != getattr(self, "_title", None):
            self._title = title
            self.border_title = self.render_str("") + title

    def redraw(self) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        width, height = self.size
        if not (width and height and self.display):
            return 0
        before, self.lines = self.lines, self.draw(width, height)[:height]
        cost = 0
        for row, (old, new) in enumerate(zip_longest(before, self.lines, fillvalue=())):
            if old != new:
                self.refresh(Region(0, row, width, 1))
                cost += width + sum(len(text.encode()) - len(text) + STYLE_BYTES for text, _ in new)
                cost += 2 * STYLE_BYTES
        return cost

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        base, theme = self.rich_style, self.app.theme
        line = self.lines[y] if y < len(self.lines) else ()
        strip = Strip([Segment(text, base + tone_style(theme, tone)) for text, tone in line])
        return strip.adjust_cell_length(self.size.width, base).simplify()
