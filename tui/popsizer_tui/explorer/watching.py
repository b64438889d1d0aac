"""The explorer's drawing: the newest snapshot, at a pace that a slow link can keep up with."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen

from popsizer.driver.background import Snapshot
from popsizer_sessions.errors import SessionError
from popsizer_tui.explorer.dashboard import Dashboard
from popsizer_tui.explorer.header import Header
from popsizer_tui.explorer.player import Player
from popsizer_tui.explorer.viewer import Moment, Viewer
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.sentence import Sentence

FRAME_SECONDS = 1 / 12
PAINT_SECONDS = 0.025
FIGURE_BYTES, PLOT_BYTES = 19_000, 14_000  # a second, while playing
PLOT_SHARE = 0.15  # of the time
REPLAY_STRETCH = 20_000  # runs between two reports of progress


class WatchingScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.header, self.dashboard, self.sentence = Header(player), Dashboard(), Sentence()
        self.viewer: Viewer | None = None
        self._changed, self._hurried = asyncio.Event(), asyncio.Event()
        self._plots_due = 0.0

    @property
    def moment(self) -> Moment | None:
        return self.dashboard.moment

    def compose(self) -> ComposeResult:
        yield from (self.header, self.dashboard, self.sentence, KeyBar())

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def changed() -> None:
            if not self._changed.is_set():
                with suppress(RuntimeError):  # the engine may outlive the loop
                    loop.call_soon_threadsafe(self._changed.set)

        self.player.on_change = changed
        self.sentence.show("Loading...", "muted")
        self.call_after_refresh(lambda: self.run_worker(self._keep_drawing()))

    def on_screen_resume(self) -> None:
        self._changed.set()

    def hurry(self) -> None:
        """After a key: answer it at once, and draw the rest without the usual wait."""
        self.header.redraw()
        self.offer_keys()
        self._plots_due = 0.0
        self._changed.set()
        self._hurried.set()

    def look(self, **changes: Any) -> None:
        self.dashboard.lens = self.dashboard.lens._replace(**changes)
        self.dashboard.show_figures(self.moment)
        self.hurry()

    async def _keep_drawing(self) -> None:
        await asyncio.sleep(PAINT_SECONDS)
        self.player.start()
        while True:
            self._changed.clear()
            self._hurried.clear()
            self.player.keep_replaying()
            snapshot = self.player.snapshot
            if snapshot.closed:
                await self._reopen()
                continue
            cost = await self._draw(snapshot) if self.is_current else 0
            self.react(snapshot)
            with suppress(TimeoutError):
                async with asyncio.timeout(max(FRAME_SECONDS, cost / FIGURE_BYTES)):
                    await self._hurried.wait()
            if not (self.player.replaying and self.is_current):
                await self._changed.wait()

    async def _reopen(self) -> None:
        try:
            await asyncio.to_thread(self.player.reopen)
        except SessionError as error:
            self.sentence.show(str(error), "bold error")
            await asyncio.Event().wait()
        self.notify("Another process halted this session.")
        self.player.start()

    async def _draw(self, snapshot: Snapshot) -> int:
        is_first = self.moment is None
        moment = await self._moment_at(snapshot, min(snapshot.runs, self.player.run))
        self.header.frame = moment.frame
        cost = self.header.redraw() + self.dashboard.show_figures(moment)
        cost += self.sentence.show(*self.narrate(moment, snapshot))
        self.offer_keys()
        if is_first:
            await asyncio.to_thread(import_module, "popsizer_tui.widgets.raster")
            self.run_worker(partial(import_module, "scipy.special"), thread=True)  # for intervals
        moving = snapshot.playing or snapshot.following or self.player.replaying
        if not moving or time.monotonic() >= self._plots_due:
            await self._draw_plots()
        return cost

    async def _draw_plots(self) -> None:
        """After the figures are on the screen, and one at a time, so that keys get a turn."""
        await asyncio.sleep(PAINT_SECONDS)
        started, cost = time.monotonic(), 0
        for slot in self.dashboard.slots:
            cost += self.dashboard.show_plot(slot)
            await asyncio.sleep(0)
        spent = time.monotonic() - started
        self._plots_due = started + max(cost / PLOT_BYTES, spent / PLOT_SHARE)

    async def _moment_at(self, snapshot: Snapshot, run: int) -> Moment:
        if self.viewer is None or self.viewer.timeline.history is not snapshot.history:
            self.viewer = await asyncio.to_thread(Viewer, snapshot.history)
        timeline = self.viewer.timeline
        self.player.milestones = timeline.milestones
        while timeline.replayed + REPLAY_STRETCH < run:
            self.sentence.show(f"Reading run {timeline.replayed:,} of {run:,}...", "muted")
            await asyncio.to_thread(timeline.extend, timeline.replayed + REPLAY_STRETCH)
        return await asyncio.to_thread(self.viewer.moment, run)

    def narrate(self, moment: Moment, snapshot: Snapshot) -> tuple[str, str]:
        """The text under the panels, and its tone."""
        frame = moment.frame
        if frame.verdict:
            return frame.sentence, "bold success" if frame.verdict.size else "bold accent"
        return frame.sentence, "accent" if frame.is_milestone else ""

    def offer_keys(self) -> None:
        """Called whenever the keys that do something may have changed."""

    def react(self, snapshot: Snapshot) -> None:
        """Called after each frame, for what a snapshot asks of the user."""
