from collections.abc import Sequence

from popsizer_tui.explorer.why import Explained, why
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line


class WhyPanel(Canvas):
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "WhyPanel { padding: 0 1; }"

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.moment: Explained | None = None

    def show(self, moment: Explained) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        if moment is self.moment:
            return 0
        self.moment = moment
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        title, lines = why(self.moment, width, height) if self.moment else ("Why", [])
        self.set_title(title)
        return lines
