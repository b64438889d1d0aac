"""A lesson on screen: the runs play up to each moment, and then its caption shows."""

import asyncio
import time
from functools import partial
from importlib import import_module
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from popsizer.classroom.lessons.runner import LessonRunner, Scene
from popsizer.classroom.stand_in import session_at
from popsizer.errors import PopsizerError
from popsizer.job.methods import METHODS
from popsizer.session.history import History
from popsizer.text import counted
from popsizer_tui.classroom import charts
from popsizer_tui.classroom.caption import Caption
from popsizer_tui.classroom.intervals_view import IntervalsView
from popsizer_tui.classroom.serial_executor import SerialExecutor
from popsizer_tui.classroom.tally_view import TallyView
from popsizer_tui.explorer import guide
from popsizer_tui.explorer.charts import PLOTS
from popsizer_tui.explorer.dashboard import Dashboard
from popsizer_tui.explorer.viewer import Moment, Viewer
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.plot import Plot
from popsizer_tui.widgets.title_bar import TitleBar, goal_words

FRAME_SECONDS = 0.12
RUN_SECONDS = 0.15
LONGEST_PLAY = 4.0  # seconds from one moment to the next


class LessonScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    AUTO_FOCUS = "Caption"
    HELP = (
        "A lesson is computed as you watch, from a fixed seed, and so are the highlighted figures "
        "in its captions. It saves nothing. `popsizer demo FILE.toml` plays one of your own."
    )
    GLOSSARY = guide.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = [
        # Page keys are what a presenter's remote control sends.
        Binding("space,right,pagedown,enter", "next", "next", key_display="space", priority=True),
        Binding("left,pageup,backspace", "previous", "previous", key_display="←", priority=True),
        Binding("e", "explore", "explore from here", tooltip="Open this moment in the explorer"),
        *(
            Binding(str(number), f"plot('{name}')", show=False, tooltip="Choose or enlarge a plot")
            for number, name in enumerate(PLOTS, start=1)
        ),
    ]

    def __init__(self, performance: LessonRunner) -> None:
        super().__init__()
        self.performance = performance
        self.scenes: list[Scene] = []
        self.place = 0  # the moment that is wanted
        self.shown: int | None = None  # the moment whose caption is up
        self.title_bar, self.caption = TitleBar("Lesson"), Caption()
        self.dashboard, self.repeats, self.intervals = Dashboard(), TallyView(), IntervalsView()
        self.hand_overs = Plot("Runs at each bar until its hand-over, by size")
        self._panels = (self.dashboard, self.hand_overs, self.intervals, self.repeats)
        self._coming = performance.scenes()
        self._backstage = SerialExecutor()
        self._viewer: Viewer | None = None
        self._stirred = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, *self._panels, self.caption, KeyBar())

    def on_mount(self) -> None:
        self._put_up(self.dashboard)
        self.run_worker(self._keep_playing())

    def on_unmount(self) -> None:
        self.performance.interrupt()
        self._backstage.finish_with(self._coming.close)

    async def _keep_playing(self) -> None:
        try:
            while True:
                self._stirred.clear()
                if self.shown == self.place:
                    await self._stirred.wait()
                else:
                    await self._go_to(self.place)
        except PopsizerError as error:
            self.caption.add_class("error")
            self.caption.show([(str(error), False)], "the lesson cannot go on")

    async def _go_to(self, place: int) -> None:
        is_next = self.shown is not None and place == self.shown + 1
        self.shown = None
        self._entitle(place)
        while len(self.scenes) <= place:
            self.scenes.append(await self._compute())
        scene = self.scenes[place]
        if is_next and not scene.tally:
            await self._play(scene, 0 if scene.moment.restarts else self.scenes[place - 1].run)
        await self._draw(scene, scene.run)
        last = place + 1 == len(self.performance.lesson.moments)
        self.caption.show(scene.pieces, "the end" if last else "space: go on")
        self.shown = place
        self.refresh_bindings()

    def _entitle(self, place: int) -> None:
        lesson = self.performance.lesson
        moment = lesson.moments[place]
        goal = "" if _hides_method(moment.panel) else goal_words(moment.job)
        self.title_bar.show(lesson.title, goal, f"{place + 1} of {len(lesson.moments)}")

    async def _compute(self) -> Scene:
        coming = self._backstage.do(lambda: next(self._coming))
        try:
            while not (await asyncio.wait([coming], timeout=2 * FRAME_SECONDS))[0]:
                self._show_progress()
        finally:
            coming.cancel()
        return coming.result()

    def _show_progress(self) -> None:
        if repeater := self.performance.repeater:
            tally = repeater.tally()
            self._put_up(self.repeats)
            self.repeats.show(tally, repeater.repeats)
            news = f"Repeating: {len(tally.sizings):,} of {counted(repeater.repeats, 'sizing')}."
        else:
            news = f"Working: {counted(self.performance.runs, 'run')}."
        self.caption.show([(news, False)])

    async def _play(self, scene: Scene, start: int) -> None:
        """Show the runs that lead up to the scene, until a key cuts it short."""
        seconds = min(LONGEST_PLAY, RUN_SECONDS * (scene.run - start))
        began = time.monotonic()
        while (spent := time.monotonic() - began) < seconds and not self._stirred.is_set():
            moment = await self._draw(scene, start + int((scene.run - start) * spent / seconds))
            told = "" if _hides_method(scene.moment.panel) else moment.frame.sentence
            self.caption.show([(told, False)], "space: skip")
            await asyncio.sleep(FRAME_SECONDS)

    async def _draw(self, scene: Scene, run: int) -> Moment:
        moment = await self._backstage.do(partial(self._look, scene.history, run))
        job, panel = scene.moment.job, scene.moment.panel
        where = counted(len(scene.tally.sizings), "sizing") if scene.tally else f"run {run:,}"
        method = "" if _hides_method(panel) else f"{METHODS[job.goal.method].title} · "
        self.caption.set_title(f"{method}{job.subject.label} · {where}")
        if scene.tally:
            self._put_up(self.repeats)
            self.repeats.show(scene.tally, len(scene.tally.sizings))
        elif panel == "hand-overs":
            self._put_up(self.hand_overs)
            self.hand_overs.show(charts.hand_overs(scene.descent, run))
        elif panel == "five-intervals":
            self._put_up(self.intervals)
            self.intervals.show(moment)
        else:
            self._put_up(self.dashboard)
            self.dashboard.show_figures(moment)
            self._feature(panel)
        return moment

    def _feature(self, plot: str | None) -> None:
        """Where only one plot fits, the one that the moment is about gets all the room."""
        dashboard = self.dashboard
        if (name := plot or next(iter(PLOTS))) not in dashboard.plots:
            dashboard.choose_plot(name)
        featured = dashboard.slots[0] if plot and len(dashboard.plots) == 1 else None
        if featured is dashboard.maximised:
            dashboard.show_plots()
        else:
            dashboard.maximise(featured)

    def _look(self, history: History, run: int) -> Moment:
        import_module("popsizer_tui.widgets.raster")  # here, where it can't freeze the screen
        if self._viewer is None or self._viewer.timeline.history is not history:
            self._viewer = Viewer(history)
        return self._viewer.moment(run)

    def _put_up(self, panel: Widget) -> None:
        for each in self._panels:
            each.display = each is panel

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        last = len(self.performance.lesson.moments) - 1
        possible = {
            "next": self.shown != last,
            "previous": self.place > 0,
            "explore": self.place < len(self.scenes),
            "plot": self.dashboard.display,
        }
        return possible.get(action, True)

    def action_next(self) -> None:
        """While the runs are playing, it skips to their caption."""
        if self.shown == self.place:
            self.place += 1
        self._stirred.set()

    def action_previous(self) -> None:
        self.place -= 1
        self._stirred.set()

    def action_plot(self, name: str) -> None:
        self.dashboard.choose_plot(name)

    def action_explore(self) -> None:
        from popsizer_tui.explorer.screen import ExplorerScreen

        scene = self.scenes[self.place]
        self.app.push_screen(ExplorerScreen(session_at(scene.history, scene.run)))


def _hides_method(panel: str | None) -> bool:
    """The five intervals are about one size's runs, whoever asked for them."""
    return panel == "five-intervals"
