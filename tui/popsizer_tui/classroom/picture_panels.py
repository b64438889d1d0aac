"""The large area of a classroom screen: one picture, or a few side by side."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widget import Widget

from popsizer_tui.classroom.pictures import Picture
from popsizer_tui.widgets.lines import Line, line_width
from popsizer_tui.widgets.plot import Plot

MOST_PICTURES = 4


class PicturePanel(Plot):
    """A plot that can also show a drawing in text, which it centres."""

    picture: Picture | None = None

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        if callable(picture):
            self.chart = None
            self.redraw()
        else:
            self.show(picture[1], picture[0])

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if not callable(self.picture):
            return super().draw(width, height)
        title, drawn = self.picture(width - 2, height)
        self.set_title(title)
        self.footnote(())
        lines = [self.spelled(line) for line in drawn]
        margin = " " * ((width - max(map(line_width, lines), default=0)) // 2)
        above: list[Line] = [()] * ((height - len(lines)) // 2)
        return [*above, *([(margin, ""), *line] for line in lines)]


class PicturePanels(Widget):
    def __init__(self) -> None:
        super().__init__()
        self.panels = [PicturePanel() for _ in range(MOST_PICTURES)]
        for panel in self.panels[1:]:
            panel.display = False

    def compose(self) -> ComposeResult:
        yield from self.panels

    def width_of_each(self, count: int) -> int:
        """Inside its border. Four pictures stand two by two."""
        return self.screen.size.width // (2 if count == MOST_PICTURES else count) - 2

    def show(self, pictures: Sequence[Picture]) -> None:
        if not self.has_class(layout := f"-of-{len(pictures)}"):
            self.set_classes(layout)
        for place, panel in enumerate(self.panels):
            panel.display = place < len(pictures)
            if panel.display:
                panel.show_picture(pictures[place])
