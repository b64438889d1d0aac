"""The explorer's ways of looking: through the history, at a size, at a panel. None runs a GA."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

from popsizer.stats.intervals import INTERVALS
from popsizer_tui.explorer.bars_table import BarsTable
from popsizer_tui.explorer.charts import ZOOMS
from popsizer_tui.explorer.header import Header
from popsizer_tui.explorer.watching import WatchingScreen
from popsizer_tui.widgets.panel import Panel


class LookingScreen(WatchingScreen):
    def action_control(self, name: str, *arguments: Any) -> None:
        getattr(self.player, name)(*arguments)
        self.look(size=None)

    def look(self, **changes: Any) -> None:
        self.dashboard.look(**changes)
        self.hurry()

    @property
    def _milestones(self) -> Sequence[int]:
        return self.viewer.timeline.milestones if self.viewer else ()

    def action_next_milestone(self) -> None:
        place = bisect_right(self._milestones, self.player.run)
        if self.player.cursor is not None and place < len(self._milestones):
            self.action_control("go_to", self._milestones[place])
        else:
            self.action_control("to_next_milestone")

    def action_previous_milestone(self) -> None:
        place = bisect_left(self._milestones, self.player.run)
        self.action_control("go_to", self._milestones[place - 1] if place else 0)

    def action_newest(self) -> None:
        self.action_control("go_to", self.player.snapshot.runs)

    def on_header_jump(self, jump: Header.Jump) -> None:
        self.action_control("go_to", jump.run)

    def on_panel_clicked(self, click: Panel.Clicked) -> None:
        if click.panel.id != "rate":
            self.action_control("go_to", round(click.x))
        elif self.moment:
            self.look(size=min(self.moment.frame.bars, key=lambda b: abs(b.size - click.x)).size)

    def on_bars_table_picked(self, picked: BarsTable.Picked) -> None:
        self.look(size=picked.size)

    def action_pick(self, rows: int) -> None:
        if self.moment:
            frame, size = self.moment.frame, self.dashboard.lens.size
            sizes = [bar.size for bar in frame.bars]
            place = (
                bisect_left(sizes, frame.focus) if size is None else bisect_left(sizes, size) + rows
            )
            self.look(size=sizes[min(max(place, 0), len(sizes) - 1)])

    def action_last_run_of_size(self) -> None:
        if moment := self.moment:
            size, numbers = self.dashboard.lens.size, range(moment.frame.run, 0, -1)
            last = next((n for n in numbers if moment.runs[n - 1].size == size), moment.frame.run)
            self.action_control("go_to", last)

    def action_choose(self, name: str) -> None:
        self.dashboard.choose(name)
        self.hurry()

    def action_present(self) -> None:
        dashboard = self.dashboard
        shown = dashboard.chosen if dashboard.chosen in dashboard.placed else None
        self.action_choose(shown or next(iter(dashboard.placed)))

    def action_next_panel(self, places: int) -> None:
        names, now = self.dashboard.available, self.dashboard.presented
        self.dashboard.present(names[(names.index(now) + places) % len(names) if now else 0])
        self.hurry()

    def action_restore(self) -> None:
        dashboard = self.dashboard
        if dashboard.lens.size is None:
            dashboard.chosen = None
            dashboard.present(None)
        self.look(size=None)

    def action_next_interval(self) -> None:
        names = list(INTERVALS)
        self.look(interval=names[(names.index(self.dashboard.lens.interval) + 1) % len(names)])

    def action_zoom(self) -> None:
        if not {"rate", "interval"} & set(self.dashboard.placed):
            self.action_choose("rate")
        else:
            self.look(zoom=(self.dashboard.lens.zoom + 1) % ZOOMS)
