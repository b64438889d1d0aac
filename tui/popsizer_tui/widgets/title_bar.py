from collections.abc import Sequence

from popsizer.job import Job
from popsizer.text import one_line
from popsizer_tui.widgets.canvas import Canvas, Line, line_width, shortened
from popsizer_tui.widgets.lines import percent


def goal_words(job: Job) -> str:
    """The goal in plain words, most important first. Two spaces part what may be left out."""
    goal = job.goal
    stop = f"to within {goal.tolerance}"
    if goal.budget:
        stop = f"budget {goal.budget}" if goal.only_has_budget else f"{stop} or {goal.budget}"
    return f"size for {percent(goal.target)} success  {stop}  up to {goal.max_size:,}"


class TitleBar(Canvas):
    """What the screen is, its subject, and at the right how far it has come."""

    DEFAULT_CLASSES = "title-bar"

    def __init__(self, name: str) -> None:
        super().__init__()
        self._parts = [name, "", "", ""]

    def show(self, subject: str, details: str, progress: str) -> None:
        self._parts[1:] = one_line(subject), details, progress
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        name, subject, details, progress = (
            text for text, _ in self.spelled([(part, "") for part in self._parts])
        )
        room = max(0, width - len(name) - len(progress) - 4)
        line = [(f"{name}  ", "bold primary"), (shortened(subject, room), "bold")]
        # Details are parted by two spaces, and those that don't fit are left out whole.
        for detail in details.split("  "):
            if line_width(line) + len(detail) + len(progress) + 4 > width:
                break
            line.append((f"  {detail}", "muted"))
        return [[*line, (progress.rjust(width - line_width(line)), "bold accent")]]
