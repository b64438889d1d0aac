"""A lesson on screen: the runs play up to each slide, the class is asked, and the caption shows."""

import asyncio
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from popsizer.classroom.fitted import session_at
from popsizer.classroom.lessons.runner import LessonRunner, Slide
from popsizer.errors import PopsizerError
from popsizer.naming import as_keys
from popsizer.text import counted
from popsizer_tui.classroom import tally_charts
from popsizer_tui.classroom.caption import CHOICE_KEYS, CaptionPanel, buttons
from popsizer_tui.classroom.picture_panels import PicturePanels
from popsizer_tui.classroom.pictures import (
    SlideViewer,
    picture_of,
    question_picture,
    slide_pictures,
)
from popsizer_tui.classroom.serial_executor import SerialExecutor
from popsizer_tui.explorer import guide
from popsizer_tui.explorer.charts import PLOTS
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.choice_row import ChoiceRow
from popsizer_tui.widgets.clock import PlaybackClock
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.title_bar import TitleBar
lazy from popsizer_tui.explorer.screen import ExplorerScreen

FRAME_SECONDS = 0.12
SLOWEST = 7  # runs a second
LONGEST_PLAY = 4.0  # seconds from one slide to the next
TALL_FROM = 32  # rows


class LessonPosition(NamedTuple):
    slide: int
    asking: bool  # the question is up, and the caption is still to come


class LessonScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    AUTO_FOCUS = "CaptionPanel VerticalScroll"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL_FROM, "-tall")]  # noqa: RUF012
    HELP = (
        "A lesson is computed as you watch, and so are the coloured figures in its captions. It is "
        "the same each time, and saves nothing. `popsizer handout NAME` writes it as a web page."
    )
    GLOSSARY = guide.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = [
        # Page keys are what a presenter's remote control sends.
        key(
            "space,right,pagedown,enter",
            "next",
            "Go on, or show the answer",
            "next",
            "space",
            priority=True,
        ),
        key("left,pageup,backspace", "previous", "Go back one step", "previous", priority=True),
        *(
            key(letter, f"vote({place})", f"Answer with choice {letter}")
            for place, letter in enumerate(CHOICE_KEYS)
        ),
        key("home", "restart", "Back to the first slide"),
        key("e", "explore", "Open this moment in the explorer", "explore from here"),
        *(
            key(str(n), f"plot('{name}')", f"Show or hide the {name} plot")
            for n, name in enumerate(PLOTS, start=1)
        ),
    ]

    def __init__(self, runner: LessonRunner) -> None:
        super().__init__()
        self.runner, self.moments = runner, runner.lesson.moments
        self.slides: list[Slide] = []
        self.wanted = self._start_of(0)
        self.shown: LessonPosition | None = None  # None while runs are computed or played
        self.title_bar = TitleBar("Lesson")
        self.pictures, self.caption = PicturePanels(), CaptionPanel()
        self._votes: dict[int, int] = {}  # the size that the class chose, by slide
        self._other_plot: str | None = None  # chosen by a number key, until the next step
        self._coming = runner.slides()
        self._thread = SerialExecutor()
        self._viewer = SlideViewer()
        self._clock = PlaybackClock()

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.pictures, self.caption, KeyBar())

    def on_mount(self) -> None:
        self.run_worker(self._keep_showing())

    def on_unmount(self) -> None:
        self.runner.interrupt()
        self._thread.finish_with(self._coming.close)

    def _start_of(self, slide: int) -> LessonPosition:
        return LessonPosition(slide, bool(self.moments[slide].question))

    async def _keep_showing(self) -> None:
        try:
            while True:
                await self._go_to(self.wanted)
                if self.shown == self.wanted:
                    await self._clock.next_frame(0)
        except PopsizerError as error:
            self.caption.add_class("error")
            self.caption.show("", [(as_keys(str(error)), "text")], "the lesson cannot go on")

    async def _go_to(self, position: LessonPosition) -> None:
        place, before = position.slide, self.shown
        self.title_bar.show(self.runner.lesson.title, f"{place + 1} of {len(self.moments)}")
        if before is None or before.slide != place:
            self.shown = None
            while len(self.slides) <= place:
                self.slides.append(await self._compute())
            if before and before.slide == place - 1:
                await self._play(place)
        slide = self.slides[place]
        if position.asking and not slide.question:  # its sizing ended before the question came
            self.wanted = LessonPosition(place, False) if self.wanted == position else self.wanted
            position = LessonPosition(place, False)
        self._show(slide, await self._moment(slide, slide.run), position)
        self.shown = position
        self.refresh_bindings()

    def _show(self, slide: Slide, moment: Moment, position: LessonPosition) -> None:
        heading, choices = slide.moment.heading, slide.moment.choices if slide.question else ()
        if position.asking:
            self.pictures.show([question_picture(slide, moment)])
            self.caption.show(heading, slide.question, "space: show the answer")
            self.caption.choices.show(buttons(choices))
            return
        self._show_pictures(slide, moment)
        is_last = position.slide + 1 == len(self.moments)
        self.caption.show(heading, slide.phrases, "the end" if is_last else "space: go on")
        if slide.next_size:
            vote = self._votes.get(position.slide)
            self.caption.choices.show(buttons(choices, slide.next_size, vote))

    def _show_pictures(self, slide: Slide, moment: Moment) -> None:
        width = self.pictures.width_of_each(1)
        if self._other_plot:
            self.pictures.show([picture_of(self._other_plot, moment, width)])
        else:
            self.pictures.show(slide_pictures(slide, moment, width))

    async def _compute(self) -> Slide:
        coming = self._thread.do(lambda: next(self._coming))
        try:
            while not (await asyncio.wait([coming], timeout=2 * FRAME_SECONDS))[0]:
                self._show_progress()
        finally:
            coming.cancel()
        return coming.result()

    def _show_progress(self) -> None:
        if repeater := self.runner.repeater:
            tally = repeater.tally()
            moment = self.moments[len(self.slides)]
            if not moment.question:
                plot = tally_charts.costs if moment.panel == "costs" else tally_charts.answers
                self.pictures.show([plot(tally)])
            news = f"Searching again and again: {len(tally.sizings):,} of {repeater.repeats:,}."
        else:
            news = f"Working: {counted(self.runner.runs, 'run')}."
        self.caption.show("", [(news, "text")])

    async def _play(self, place: int) -> None:
        """Show the runs that lead up to the slide, until a key cuts that short."""
        slide, clock = self.slides[place], self._clock
        run = 1 if slide.moment.restarts else self.slides[place - 1].run + 1
        clock.speed = max(SLOWEST, (slide.run - run) / LONGEST_PLAY)
        clock.start()
        while run < slide.run and not slide.tally and self.wanted.slide == place:
            moment = await self._moment(slide, run)
            if slide.question:
                self.pictures.show([question_picture(slide, moment)])
            else:
                self._show_pictures(slide, moment)
            self.caption.show(slide.moment.heading, [(f"Run {run:,}...", "text")], "space: skip")
            if await clock.next_frame(FRAME_SECONDS) or not clock.running:
                break
            run += clock.due(slide.run - run)
        clock.stop()

    async def _moment(self, slide: Slide, run: int) -> Moment:
        return await self._thread.do(partial(self._viewer.moment, slide, run))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        shown = self.shown
        if action == "vote":
            offered = range(len(self.moments[self.wanted.slide].choices))
            return bool(shown and shown.asking and parameters[0] in offered)
        if action in ("explore", "plot"):  # either would give a question's answer away
            return bool(shown and not shown.asking)
        if action == "next":
            return shown != (len(self.moments) - 1, False)
        return action != "previous" or self.wanted != self._start_of(0)

    def _move_to(self, position: LessonPosition) -> None:
        self.wanted, self._other_plot = position, None
        self._clock.wake()

    def action_next(self) -> None:
        """While the runs are playing, it skips to their end."""
        place, asking = self.wanted
        if self.shown != self.wanted:
            self._clock.wake()
        elif asking:
            self._move_to(LessonPosition(place, False))
        elif place + 1 < len(self.moments):
            self._move_to(self._start_of(place + 1))

    def action_previous(self) -> None:
        place, asking = self.wanted
        if not asking and place < len(self.slides) and self.slides[place].question:
            self._votes.pop(place, None)
            self._move_to(LessonPosition(place, True))
        elif place:
            self._move_to(LessonPosition(place - 1, False))

    def action_restart(self) -> None:
        self._votes.clear()
        self._move_to(self._start_of(0))

    def action_vote(self, choice: int) -> None:
        if self.shown == self.wanted and self.wanted.asking:
            self._votes[self.wanted.slide] = self.moments[self.wanted.slide].choices[choice]
            self.action_next()

    def on_choice_row_picked(self, event: ChoiceRow.Picked) -> None:
        self.action_vote(event.place)

    def action_plot(self, name: str) -> None:
        self._other_plot = None if name == self._other_plot else name
        self._clock.wake()

    def action_explore(self) -> None:
        if self.shown:
            slide = self.slides[self.shown.slide]
            self.app.push_screen(ExplorerScreen(session_at(slide.history, slide.run)))
