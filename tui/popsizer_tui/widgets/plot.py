import re
from collections.abc import Sequence
from itertools import cycle

from popsizer.chart import BRAILLE, Chart, Curve, Rule
from popsizer_tui.widgets.ascii import is_ascii, spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, line_width, shortened

SMALLEST = (14, 3)


class Plot(Canvas):
    """A chart in a titled panel, with its legend in the lower border."""

    DEFAULT_CLASSES = "panel"

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.title = title
        self.chart: Chart | None = None

    def show(self, chart: Chart, title: str | None = None) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        if chart == self.chart and title in (None, self.title):
            return 0
        self.chart, self.title = chart, self.title if title is None else title
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title(self.title)
        if self.chart is None:
            return ()
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return [[(shortened("No room to plot", width), "muted")]]
        from popsizer_tui.widgets.raster import Raster  # plotext would delay the first frame

        markers = self._markers(self.chart)
        self._show_legend(self.chart, markers, width)
        lines = Raster(self.chart, markers, width, height).lines()
        if self.chart.note:
            row = (height - 1) // 2
            axis = "".join(re.findall("^.*?[│┤]", "".join(text for text, _ in lines[row])))
            note = shortened(spell(self, self.chart.note), width - len(axis))
            lines[row] = [(axis + note.center(width - len(axis)), "muted")]
        return lines

    def _markers(self, chart: Chart) -> list[str]:
        """Without colour or Braille, each curve is told apart by a character of its own."""
        plain = is_ascii(self) or self.app.no_color
        characters = cycle("*+:=%&")
        markers = []
        for mark in chart.marks:
            if isinstance(mark, Rule):
                markers.append("╌╎"[mark.upright])
            elif isinstance(mark, Curve):
                markers.append(BRAILLE if not plain else "." if mark.dotted else next(characters))
            else:
                markers.append("." if mark.marker == BRAILLE and is_ascii(self) else mark.marker)
        return markers

    def _show_legend(self, chart: Chart, markers: list[str], width: int) -> None:
        entries: list[Line] = []
        for mark, marker in zip(chart.marks, markers, strict=True):
            if mark.name:
                fine = "⠂⠂" if isinstance(mark, Curve) and mark.dotted else "⠒⠒"
                sample = fine if marker == BRAILLE else marker
                entries.append([(sample, mark.tone), (f" {spell(self, mark.name)}  ", "muted")])
        # The marks on top matter most, so they are the last to go.
        entries.reverse()
        while sum(map(line_width, entries)) - 2 > width - 4 and entries:
            entries.pop()
        self.footnote([piece for entry in entries for piece in entry])
