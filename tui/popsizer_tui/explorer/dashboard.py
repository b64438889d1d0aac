"""The panels of one moment, laid out for the room that there is. It needs no engine."""

from functools import partial
from itertools import pairwise
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.widget import Widget

from popsizer_tui.explorer.bars_table import BarsTable
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.fork import fork_plot
from popsizer_tui.explorer.standing import standing
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.explorer.why_panel import why
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.panel import Panel

NUMBERED = ("why", *PLOTS, "fork")  # by the key that shows each
PANELS = ("why", "bars", "answer", *NUMBERED[1:])
PROVING_ORDER = ("rate", "interval", "gauges", "sizes", "widths")
MEDIUM, LARGE = (110, 28), (160, 44)  # the least room for two plots, and for all five


def _stacked(area: Region, count: int) -> list[Region]:
    edges = [area.y + area.height * place // count for place in range(count + 1)]
    return [Region(area.x, top, area.width, bottom - top) for top, bottom in pairwise(edges)]


def regions(width: int, height: int) -> list[Region]:
    """The main panel's place, the bars', the answer's, and then those for plots."""
    whole = Region(0, 0, width, height)
    if width < MEDIUM[0] or height < MEDIUM[1]:
        main, below = whole.split_horizontal(height - height * 4 // 9)
        return [main, *below.split_vertical(width - max(26, width * 3 // 10))]
    is_large = width >= LARGE[0] and height >= LARGE[1]
    left, right = whole.split_vertical(max(78, width * 9 // 20 if is_large else width * 3 // 5))
    further = []
    if is_large:
        right, last = right.split_vertical(right.width // 2)
        further = _stacked(last, 3)
    answer, plots = right.split_horizontal(height // 3 if is_large else 9)
    return [*left.split_horizontal(height * 3 // 5), answer, *_stacked(plots, 2), *further]


class Dashboard(Widget):
    """One panel dominates. A chosen one that is out of view takes the place of the last plot."""

    DEFAULT_CSS = "Dashboard { height: 1fr; & > * { position: absolute; } }"

    def __init__(self) -> None:
        super().__init__()
        self.why, self.bars, self.answer = Panel(), BarsTable(), Panel()
        self.plots = {name: Panel(id=name) for name in NUMBERED[1:]}
        self.panels: dict[str, Canvas] = {"why": self.why, "bars": self.bars, "answer": self.answer}
        self.panels |= self.plots
        for panel in self.panels.values():
            panel.display = False
        self.moment: Moment | None = None
        self.lens = Lens()
        self.presented: str | None = None  # the one panel of the presenter's layout
        self.chosen: str | None = None
        self.placed: dict[str, Region] = {}

    def compose(self) -> ComposeResult:
        yield from self.panels.values()

    def on_resize(self) -> None:
        self._arrange()
        self.show_plots()

    @property
    def available(self) -> list[str]:
        is_fork = self.moment is not None and self.moment.parent is not None
        return [name for name in PANELS if is_fork or name != "fork"]

    def _wanted(self) -> dict[str, Region]:
        if self.presented:
            return {self.presented: self.size.region}
        places = regions(*self.size)
        plots = PROVING_ORDER if self.moment and self.moment.frame.proves else PLOTS
        names = ["why", "bars", "answer", *plots]
        has_plots = len(places) > 3
        if "fork" in self.available:
            names[:3] = ["fork", "why", "answer", "bars"] if has_plots else ["fork", *names[1:3]]
        names = names[: len(places)]
        if self.chosen and self.chosen not in names:
            names[-1 if has_plots else 0] = self.chosen
        return dict(zip(names, places, strict=True))

    def _arrange(self) -> None:
        if (placed := self._wanted()) == self.placed:
            return
        self.placed = placed
        for name, panel in self.panels.items():
            panel.display = name in placed
            if name in placed:
                panel.styles.offset = placed[name].offset
                panel.styles.width, panel.styles.height = placed[name].size
                panel.set_class(name == next(iter(placed)), "-main")

    def present(self, name: str | None) -> None:
        """Show one panel alone or, with None, go back to them all."""
        self.presented = name
        self.show(self.moment)

    def choose(self, name: str) -> None:
        """Bring a panel into view or, if it is in view already, present it or stop doing so."""
        if name in self.placed:
            self.present(None if self.presented else name)
        else:
            self.chosen = name
            self.present(name if self.presented else None)

    def on_click(self, event: events.Click) -> None:
        for name in self.placed:
            if event.chain == 2 and event.widget is self.panels[name]:
                self.choose(name)

    def look(self, **changes: Any) -> None:
        self.lens = self.lens._replace(**changes)
        self.show_figures(self.moment)

    def show(self, moment: Moment | None) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        return self.show_figures(moment) + self.show_plots()

    def show_figures(self, moment: Moment | None) -> int:
        self.moment = moment
        self._arrange()
        if moment is None:
            return 0
        cost = self.why.show(partial(why, moment)) + self.answer.show(partial(standing, moment))
        return cost + self.bars.show(moment.frame, self.lens)

    def show_plots(self) -> int:
        return sum(map(self.show_plot, self.plots))

    def show_plot(self, name: str) -> int:
        if self.moment is None or name not in self.placed:
            return 0
        lens = self.lens._replace(columns=self.placed[name].width)
        chart = PLOTS.get(name, fork_plot)(self.moment, lens)
        return self.plots[name].show(chart._replace(title=f"{NUMBERED.index(name)} {chart.title}"))
