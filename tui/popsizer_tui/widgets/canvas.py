"""The base of every widget that draws its own text: only lines that changed are sent again."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget

from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.lines import Line
from popsizer_tui.widgets.tones import tone_style

STYLE_BYTES = 44  # the escape codes round one piece


class Canvas(Widget):
    """Override `draw`, and call `redraw` when what it draws has changed."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Line] = ()
        self._base_style = RichStyle()
        self._title = ""
        self._footnote: tuple[str, Line] = "", ()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def draw(self, width: int, height: int) -> Sequence[Line]:
        raise NotImplementedError

    def spelled(self, line: Line) -> Line:
        return [(spell(self, text), tone) for text, tone in line]

    def set_title(self, title: str) -> None:
        # Setting a title repaints the whole widget, even if it is the same.
        if (title := spell(self, title)) != self._title:
            self._title, self.border_title = title, Content(title)

    def row_at(self, event: events.Click) -> int | None:
        """Which of the drawn lines a click is on."""
        cell = event.get_content_offset(self)
        return cell.y if cell is not None and cell.y < len(self.lines) else None

    def footnote(self, line: Line) -> None:
        """Write in the lower border."""
        theme = self.app.theme
        if (theme, line) != self._footnote:
            self._footnote = theme, line
            styled = [(text, Style.from_rich_style(tone_style(theme, tone))) for text, tone in line]
            self.border_subtitle = Content.assemble(*styled).rstrip() or None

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

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base_style = self.rich_style  # too slow to work out for each line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        base, theme = self._base_style, self.app.theme
        line = self.lines[y] if y < len(self.lines) else ()
        strip = Strip([Segment(text, base + tone_style(theme, tone)) for text, tone in line])
        return strip.adjust_cell_length(self.size.width, base).simplify()
