from collections.abc import Sequence

from textual import events
from textual.message import Message

from popsizer.chart import Chart
from popsizer_tui.widgets.ascii import is_ascii, spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.legend import legend_of, markers_of
from popsizer_tui.widgets.lines import Line, line_width, shortened
from popsizer_tui.widgets.warm_up import is_loaded, warm_up
lazy from popsizer_tui.widgets.raster import Raster

RASTER = "popsizer_tui.widgets.raster"  # it imports plotext, which would delay the first frame
SMALLEST = (14, 3)


class Plot(Canvas):
    """A chart in a titled panel, with its legend in the lower border."""

    DEFAULT_CLASSES = "panel"

    class Clicked(Message):
        """A click inside the axes, at these values."""

        def __init__(self, plot: Plot, x: float, y: float) -> None:
            super().__init__()
            self.plot, self.x, self.y = plot, x, y

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.title = title
        self.chart: Chart | None = None
        self._raster: Raster | None = None

    def show(self, chart: Chart, title: str | None = None) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        if chart == self.chart and title in (None, self.title):
            return 0
        self.chart, self.title = chart, self.title if title is None else title
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title(self.title)
        self._raster = None
        if self.chart is None:
            return ()
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return [[(shortened("No room to plot", width), "muted")]]
        if not is_loaded(RASTER):
            self.run_worker(self._load_and_redraw, exclusive=True)  # type: ignore[arg-type]
            return ()
        chart = self.chart._replace(note=spell(self, self.chart.note))
        markers = markers_of(chart, is_ascii(self) or self.app.no_color)
        self._show_legend(legend_of(chart, markers), width)
        self._raster = Raster(chart, markers, width, height)
        return self._raster.lines()

    async def _load_and_redraw(self) -> None:
        await warm_up(RASTER)
        self.redraw()

    def _show_legend(self, legend: list[Line], width: int) -> None:
        # The marks on top matter most, so they are the last to go.
        entries = [self.spelled(entry) for entry in reversed(legend)]
        while entries and sum(map(line_width, entries)) - 2 > width - 4:
            entries.pop()
        self.footnote([piece for entry in entries for piece in entry])

    def on_click(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        if cell is not None and self._raster and (values := self._raster.values_at(*cell)):
            self.post_message(self.Clicked(self, *values))
