"""The top line of every screen but the explorer."""

from collections.abc import Sequence

from popsizer.text import one_line
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, line_width, shortened


class TitleBar(Canvas):
    """What the screen is, its subject, the details that fit, and how far it has come."""

    DEFAULT_CLASSES = "title-bar"

    def __init__(self, name: str) -> None:
        super().__init__()
        self.heading = name
        self._texts = ["", ""]

    def show(self, subject: str, progress: str, details: Sequence[str] = ()) -> None:
        self._texts = [spell(self, text) for text in (one_line(subject), progress, *details)]
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        subject, progress, *details = self._texts
        line = [(f"{self.heading}  ", "bold primary")]
        room = width - len(progress) - 2
        line.append((shortened(subject, room - line_width(line)), "bold"))
        for detail in details:
            if line_width(line) + len(detail) + 2 > room:
                break
            line.append((f"  {detail}", "muted"))
        return [[*line, (progress.rjust(width - line_width(line)), "bold accent")]]
