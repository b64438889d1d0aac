from textual.app import ComposeResult
from textual.widget import Widget

from popsizer.chart import Chart
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.lab.exact_pages import intervals_page
from popsizer_tui.lab.settings import Settings
from popsizer_tui.lab.widgets import IntervalTable
from popsizer_tui.widgets.plot import Plot

METHOD = "wald"  # the one whose misses are worth seeing


class IntervalsView(Widget):
    """The interval lab's first page, for the bar in focus and its true rate."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.plot = IntervalTable(), Plot()

    def compose(self) -> ComposeResult:
        yield from (self.table, self.plot)

    def show(self, moment: Moment) -> None:
        frame = moment.frame
        bar = next((bar for bar in frame.bars if bar.size == frame.focus and bar.runs), None)
        self.table.visible = bar is not None
        if bar is None or moment.truth is None:
            self.plot.show(Chart(note=f"No runs at size {frame.focus:,} yet"))
            return
        rate = round(moment.truth.rate(bar.size), 3)
        page = intervals_page(Settings(bar.successes, bar.runs, rate, method=METHOD))
        if page.table:
            self.table.show(page.table, METHOD)
        self.plot.show(page.figures[0].chart, page.figures[0].title)
