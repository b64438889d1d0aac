"""The panels of one moment, laid out for the room that there is. It needs no engine."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.widget import Widget

from popsizer_tui.explorer.bars_table import BarsTable
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.standing import Standing
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.plot import Plot

PAPER_ORDER = ("rate", "sizes", "gauges", "widths", "interval")
CERTIFIED_ORDER = ("rate", "interval", "gauges", "sizes", "widths")


class Slot(Plot):
    can_focus = True


class Dashboard(Widget):
    """Plots fill the slots in order, and a chosen one that is out of view takes the last slot."""

    DEFAULT_CSS = """
    Dashboard {
        layout: grid;
        height: 1fr;
        & > * { width: 100%; height: 100%; }
        & > Standing { padding: 0 1; }
        &.-small { grid-size: 2 2; grid-columns: 1fr 30; grid-rows: 5fr 6fr; }
        &.-small > Slot { column-span: 2; }
        &.-medium { grid-size: 2 3; grid-rows: 13fr 11fr 11fr; }
        &.-large { grid-size: 3 3; grid-rows: 24fr 16fr 16fr; }
        &.-large > #slot-0, &.-large > #slot-1 { column-span: 2; }
        &.-single { grid-size: 1 1; }
    }
    """
    # Each layout's smallest width and height, and its slots.
    LAYOUTS: ClassVar = {"-large": (160, 44, 5), "-medium": (100, 28, 4), "-small": (0, 0, 1)}

    def __init__(self) -> None:
        super().__init__()
        self.bars, self.standing = BarsTable(), Standing()
        self.slots = [Slot(id=f"slot-{place}") for place in range(len(PLOTS))]
        self.moment: Moment | None = None
        self.lens = Lens()
        self.maximised: Widget | None = None
        self._chosen: str | None = None
        self._arrangement = "-small"

    def compose(self) -> ComposeResult:
        yield from (self.bars, self.standing, *self.slots)

    def on_resize(self) -> None:
        width, height = self.size
        self._arrangement = next(
            name for name, least in self.LAYOUTS.items() if width >= least[0] and height >= least[1]
        )
        self._arrange()

    def _arrange(self) -> None:
        if self.maximised in self.slots[len(self.plots) :]:
            self.maximised = None
        self.set_classes("-single" if self.maximised else self._arrangement)
        panels = (self.bars, self.standing, *self.slots[: len(self.plots)])
        for panel in self.children:
            panel.display = panel in ([self.maximised] if self.maximised else panels)
        if self._arrangement == "-small":
            self.move_child(self.standing, before=self.slots[0])
        else:
            self.move_child(self.standing, after=self.slots[0])
        self.show(self.moment)

    @property
    def numbered(self) -> tuple[str, ...]:
        """The names of all the plots, those that suit the method best first."""
        certified = self.moment and self.moment.frame.job.goal.method == "certified"
        return CERTIFIED_ORDER if certified else PAPER_ORDER

    @property
    def plots(self) -> list[str]:
        """The names of the plots that have a slot."""
        names = list(self.numbered[: self.LAYOUTS[self._arrangement][2]])
        if self._chosen and self._chosen not in names:
            names[-1] = self._chosen
        return names

    def choose_plot(self, name: str) -> None:
        """Bring a plot into view or, if it is in view already, maximise or restore it."""
        in_view = name in self.plots
        if not in_view:
            self._chosen = name
        slot = self.slots[self.plots.index(name)]
        if in_view:
            self.maximise(None if slot is self.maximised else slot)
        else:
            self.maximise(slot if self.maximised else None)

    def maximise(self, panel: Widget | None) -> None:
        self.maximised = panel
        self._arrange()

    def show(self, moment: Moment | None) -> int:
        """Returns about how many bytes the terminal is sent for it."""
        return self.show_figures(moment) + self.show_plots()

    def show_figures(self, moment: Moment | None) -> int:
        self.moment = moment
        if moment is None:
            return 0
        return self.bars.show(moment.frame, self.lens.interval) + self.standing.show(moment)

    def show_plots(self) -> int:
        return sum(map(self.show_plot, self.slots))

    def show_plot(self, slot: Slot) -> int:
        if not (self.moment and slot.display):
            return 0
        name = self.plots[self.slots.index(slot)]
        title, chart = PLOTS[name](self.moment, self.lens)
        return slot.show(chart, f"{self.numbered.index(name) + 1} {title}")
