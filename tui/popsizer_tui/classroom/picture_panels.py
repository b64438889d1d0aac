"""The large area of a classroom screen: one picture, or a few side by side."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widget import Widget

from popsizer_tui.widgets.lines import Picture
from popsizer_tui.widgets.panel import Panel, show_each

MOST_PICTURES = 4


class PicturePanels(Widget):
    def __init__(self) -> None:
        super().__init__()
        self.panels = [Panel(centres=True) for _ in range(MOST_PICTURES)]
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
        show_each(self.panels, pictures)
