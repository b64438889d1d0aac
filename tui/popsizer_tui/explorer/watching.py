"""The explorer's drawing: the newest snapshot, at a pace that a slow link can keep up with."""

import asyncio
import time
from contextlib import suppress

from textual.app import ComposeResult
from textual.screen import Screen

from popsizer.driver.background import Snapshot
from popsizer.errors import PopsizerError
from popsizer.session.timeline import Timeline
from popsizer_tui.explorer.dashboard import Dashboard
from popsizer_tui.explorer.header import Header
from popsizer_tui.explorer.narration import narration
from popsizer_tui.explorer.player import Player
from popsizer_tui.explorer.viewer import Moment, Parent, Viewer
from popsizer_tui.widgets.clock import FRAME_SECONDS
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.warm_up import warm_up

PAINT_SECONDS = 0.025
FIGURE_BYTES, PLOT_BYTES = 22_000, 10_000  # a second, while playing
MOMENT_SHARE, PLOT_SHARE = 0.25, 0.15  # of the time, so that watching hardly slows a job
SETTLED_SECONDS = 2
REPLAY_STRETCH = 20_000  # runs between two reports of progress


class WatchingScreen(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.header, self.dashboard, self.sentence = Header(player), Dashboard(), Sentence()
        self.viewer: Viewer | None = None
        self._plots_due = 0.0
        self._offered: dict[str, bool] = {}

    @property
    def moment(self) -> Moment | None:
        return self.dashboard.moment

    def compose(self) -> ComposeResult:
        yield from (self.header, self.dashboard, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self.sentence.show("Loading...", "muted")
        self.call_after_refresh(lambda: self.run_worker(self._keep_drawing()))
        # The other kinds of interval need it, but it must not slow the first keys.
        self.set_timer(SETTLED_SECONDS, lambda: self.run_worker(warm_up("scipy.special")))

    def on_screen_resume(self) -> None:
        self.player.clock.wake()

    def hurry(self) -> None:
        """After a key: answer it at once, and draw the rest without the usual wait."""
        self.header.redraw()
        self._offer_keys()
        self._plots_due = 0.0
        self.player.clock.wake()

    def _offer_keys(self) -> None:
        if (offered := self.possible()) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    async def _keep_drawing(self) -> None:
        await asyncio.sleep(PAINT_SECONDS)
        player = self.player
        player.start()
        while True:
            player.keep_replaying()
            snapshot = player.snapshot
            parent_runs_on = bool(player.parent and player.parent.snapshot.playing)
            if snapshot.closed:
                await self._reopen()
                continue
            wait = await self._draw(snapshot) if self.is_current else 0
            self._offer_keys()
            self.react(snapshot)
            # A wait in a cluster's queue changes no snapshot, so it has to be looked for.
            may_queue = snapshot.playing and bool(player.options.scheduler)
            moving = player.replaying or parent_runs_on or may_queue
            await player.clock.next_frame(max(FRAME_SECONDS, wait), moving and self.is_current)

    async def _reopen(self) -> None:
        try:
            await asyncio.to_thread(self.player.reopen)
        except PopsizerError as error:
            self.sentence.show(str(error), "bold error")
            await asyncio.Event().wait()
        self.notify("Another process halted this session.")
        self.player.start()

    async def _draw(self, snapshot: Snapshot) -> float:
        """Returns the seconds to wait before the next frame, for what this one cost."""
        dashboard, started = self.dashboard, time.monotonic()
        moment = await self._moment_at(snapshot, min(snapshot.runs, self.player.run))
        spent = min(time.monotonic() - started, FRAME_SECONDS)
        cost = self.header.show(moment) + dashboard.show_figures(moment)
        text, tone = narration(moment, dashboard.lens, self.player, self.possible())
        cost += self.sentence.show(text, f"bold {tone}" if dashboard.presented else tone)
        self._offer_keys()
        moving = snapshot.playing or snapshot.following or self.player.replaying
        if not moving or time.monotonic() >= self._plots_due:
            await self._draw_plots()
        return max(cost / FIGURE_BYTES, spent / MOMENT_SHARE)

    async def _draw_plots(self) -> None:
        """After the figures are on the screen, and one at a time, so that keys get a turn."""
        await asyncio.sleep(PAINT_SECONDS)
        started, cost = time.monotonic(), 0
        for name in self.dashboard.plots:
            cost += self.dashboard.show_plot(name)
            await asyncio.sleep(0)
        spent = time.monotonic() - started
        self._plots_due = started + max(cost / PLOT_BYTES, spent / PLOT_SHARE)

    def _new_viewer(self, snapshot: Snapshot) -> Viewer:
        session, open_parent, parent = self.player.session, self.player.parent, None
        # A fork is worth looking at even if its parent can no longer be read.
        with suppress(PopsizerError):
            parent = open_parent.session if open_parent else session.parent()
        if parent and session.origin:
            course = Parent(Timeline(parent.state.history), session.origin.run)
            return Viewer(snapshot.history, session.state, course)
        return Viewer(snapshot.history, session.state)

    async def _moment_at(self, snapshot: Snapshot, run: int) -> Moment:
        if self.viewer is None or self.viewer.timeline.history is not snapshot.history:
            self.viewer = await asyncio.to_thread(self._new_viewer, snapshot)
        timeline = self.viewer.timeline
        while timeline.replayed + REPLAY_STRETCH < run:
            self.sentence.show(f"Reading run {timeline.replayed:,} of {run:,}...", "muted")
            await asyncio.to_thread(timeline.extend, timeline.replayed + REPLAY_STRETCH)
        moment = await asyncio.to_thread(self.viewer.moment, run)
        if seconds := moment.frame.seconds_left:
            at_once = max(self.player.workers.count_for(moment.frame.job.subject), 1)
            return moment._replace(frame=moment.frame._replace(seconds_left=seconds / at_once))
        return moment

    def possible(self) -> dict[str, bool]:
        """Whether each action would do something now."""
        raise NotImplementedError

    def react(self, snapshot: Snapshot) -> None:
        """Called after each frame, for what a snapshot asks of the user."""
