"""The sentence at the bottom of a screen."""

from collections.abc import Sequence
from textwrap import wrap

from popsizer.naming import as_fields
from popsizer.text import printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line

USUAL_LENGTH = 200


class Sentence(Canvas):
    """Wrapped text that keeps its height for any usual sentence, so that nothing else moves."""

    DEFAULT_CSS = "Sentence { height: 2; padding: 0 1; }"

    def __init__(self, most_lines: int = 8) -> None:
        super().__init__()
        self.most_lines = most_lines
        self.text, self.tone = "", ""

    def show(self, text: str, tone: str = "") -> int:
        self.text, self.tone = printable(as_fields(text)), tone
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        text = spell(self, self.text)
        lines = wrap(text, max(width, 8), max_lines=self.most_lines, placeholder=" ...")
        usual = min(USUAL_LENGTH // width + 1, 3, self.most_lines)
        if (wanted := max(len(lines), usual)) != height:
            self.styles.height = wanted
        return [[(line, self.tone)] for line in lines]
