"""The top of the study screen: what the runs have proven."""

from collections.abc import Sequence
from textwrap import wrap

from popsizer.text import one_line
from popsizer_tui.study import wording
from popsizer_tui.study.board import Board
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line


class VerdictPanel(Canvas):
    DEFAULT_CLASSES = "panel"
    board = Board()
    is_final = False

    @property
    def heading(self) -> str:
        return "Verdict" if self.is_final else "Proven so far"

    def wrapped(self, width: int, most: int) -> list[str]:
        """The verdict's lines. There are more than `most` only to show that some are left out."""
        paragraphs = (spell(self, one_line(each)) for each in self.board.verdict[: most + 1])
        return [line for each in paragraphs for line in wrap(each, max(width, 8))][: most + 1]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        settled = wording.settled(self.board.comparisons)
        self.set_title(f"{self.heading} · {settled}" if settled else self.heading)
        lines = self.wrapped(width, height)
        self.footnote([("v", "bold accent"), (" the rest", "muted")] if lines[height:] else ())
        return [[(line, "bold")] for line in lines] or [[("Starting...", "muted")]]

    async def on_click(self) -> None:
        await self.screen.run_action("verdict")
