"""The panels of a race: the standings, all methods in one plot, and a plot for each."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Grid
from textual.widget import Widget

from popsizer.classroom.race import Race
from popsizer.job.methods import METHODS
from popsizer_tui.classroom import charts
from popsizer_tui.classroom.lanes import Lanes
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.plot import Plot

VIEWS = ("sizes", "interval", "rate", "gauges")
TALL = 34  # rows from which all of it fits at once


class Course(Widget):
    """Where it is short, the plots of each method take the place of the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.lanes, self.together = Lanes(), Plot("Best guess by run", id="together")
        self.plots = [Plot() for _ in METHODS]
        self.grid = Grid(*self.plots)
        self._presses = 0

    def compose(self) -> ComposeResult:
        yield from (self.lanes, self.together, self.grid)

    def next_view(self) -> None:
        self._presses += 1

    def show(self, race: Race, moments: Sequence[Moment]) -> None:
        is_tall = self.size.height >= TALL
        views = VIEWS if is_tall else (None, *VIEWS)
        view = views[self._presses % len(views)]
        self.lanes.display = self.together.display = is_tall or view is None
        self.grid.display = view is not None
        self.lanes.show(race, [moment.frame for moment in moments])
        self.together.show(charts.guesses(moments))
        self.grid.set_classes(f"-of-{len(moments)}")
        for place, plot in enumerate(self.plots):
            plot.display = place < len(moments)
            if view and plot.display:
                title, chart = PLOTS[view](moments[place], Lens())
                plot.show(chart, f"{moments[place].frame.job.goal.method}: {title}")
