"""A titled box that shows one picture: a chart, or a drawing in text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from textual import events
from textual.message import Message

from popsizer.chart import Chart
from popsizer_tui.widgets.ascii import is_ascii, spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.legend import legend_of, markers_of
from popsizer_tui.widgets.lines import Line, Picture, centred, line_width, shortened
from popsizer_tui.widgets.warm_up import is_loaded, warm_up
lazy from popsizer_tui.widgets.raster import Raster

RASTER = "popsizer_tui.widgets.raster"  # it imports plotext, which would delay the first frame
NARROWEST_PLOT, LOWEST_PLOT = 14, 3


class Panel(Canvas):
    DEFAULT_CLASSES = "panel"

    @dataclass
    class Clicked(Message):
        """A click inside a chart's axes, at these values."""

        panel: Panel
        x: float
        y: float

    @dataclass
    class RowClicked(Message):
        """A click on a line of a drawing."""

        panel: Panel
        row: int
        column: int

    def __init__(self, *, id: str | None = None, centres: bool = False) -> None:
        """If it `centres`, a drawing is shown in the middle and not at the top left."""
        super().__init__(id=id)
        self.centres = centres
        self.picture: Picture | None = None
        self._raster: Raster | None = None

    def show(self, picture: Picture | None) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        if picture == self.picture:
            return 0
        self.picture = picture
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self._raster = None
        if isinstance(self.picture, Chart):
            return self._plot(self.picture, width, height)
        title, drawn = self.picture(max(width - 2, 1), height) if self.picture else ("", ())
        self.set_title(title)
        self.footnote(())
        lines = [self.spelled(line) for line in drawn]
        if self.centres:
            return [*[()] * ((height - len(lines)) // 2), *centred(lines, width)]
        return [[(" ", ""), *line] for line in lines]

    def _plot(self, chart: Chart, width: int, height: int) -> Sequence[Line]:
        self.set_title(chart.title)
        if width < NARROWEST_PLOT or height < LOWEST_PLOT:
            return [[(shortened("No room to plot", width), "muted")]]
        if not is_loaded(RASTER):
            self.run_worker(self._load_and_redraw, exclusive=True)  # type: ignore[arg-type]
            return ()
        markers = markers_of(chart, is_ascii(self) or self.app.no_color)
        raster = Raster(chart._replace(note=spell(self, chart.note)), markers, width, height)
        self._raster, lines = raster, raster.lines()
        legend = legend_of(chart, markers)
        self._show_legend([legend[name] for name in legend if name in raster.names_in_view], width)
        return lines

    async def _load_and_redraw(self) -> None:
        await warm_up(RASTER)
        self.redraw()

    def _show_legend(self, legend: list[Line], width: int) -> None:
        """In the lower border. The marks on top matter most, so they are the last to go."""
        entries = [self.spelled(entry) for entry in reversed(legend)]
        while entries and sum(map(line_width, entries)) > width - 2:
            entries.pop()
        self.footnote([*entry for entry in entries])

    def on_click(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        if cell is None or cell.y >= len(self.lines):
            return
        if self._raster is None:
            self.post_message(self.RowClicked(self, cell.y, cell.x - 1))
        elif values := self._raster.values_at(*cell):
            self.post_message(self.Clicked(self, *values))


def show_each(panels: Sequence[Panel], pictures: Sequence[Picture | None]) -> None:
    """One picture in each panel. A panel that is left with none is hidden."""
    for panel, picture in zip_longest(panels, pictures):
        panel.display = picture is not None
        panel.show(picture)
