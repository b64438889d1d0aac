"""Race: methods side by side on the same seeded runs."""

import asyncio
import time
from dataclasses import replace
from importlib import import_module
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from popsizer.classroom.race import Race
from popsizer.errors import Interrupted, PopsizerError
from popsizer.job import Job, parse_seed
from popsizer.job.methods import METHODS
from popsizer.text import counted
from popsizer_tui.classroom.course import Course
from popsizer_tui.classroom.serial_executor import SerialExecutor
from popsizer_tui.explorer.player import SPEEDS, WATCHING_SPEED
from popsizer_tui.explorer.viewer import Moment, Viewer
from popsizer_tui.screens.notice import Notice
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar, goal_words

FRAME_SECONDS = 0.15
THE_END = 10**9
RULE = "Run j at size n has the same outcome for every method, so only their choices differ."


class RaceCursor:
    """A race with what is needed to look at it. Only the backstage thread calls it."""

    def __init__(self, race: Race) -> None:
        self.race = race
        self.length = 0  # the runs of the method that has had most
        self.is_over = False
        self._viewers: list[Viewer] = []

    def look(self, run: int) -> list[Moment]:
        """Each method after `run` runs, or after as many as a frame's time allows."""
        deadline = time.monotonic() + FRAME_SECONDS
        while self.length < run and not self.is_over and time.monotonic() < deadline:
            self.is_over = not self.race.step()
            self.length += not self.is_over
        import_module("popsizer_tui.widgets.raster")  # here, where it can't freeze the screen
        self._viewers = self._viewers or [Viewer(each.state.history) for each in self.race.sessions]
        return [
            viewer.moment(min(run, len(viewer.timeline.history.runs))) for viewer in self._viewers
        ]


class RaceScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    HELP = (
        f"Two to four methods size the same subject, one run each at a time. {RULE} "
        "A race is not saved. One seed is an anecdote: Repeat shows how a method does as a rule."
    )
    GLOSSARY = (
        ("n* is", "The interval that a method's runs prove, whichever method chose them"),
        ("answer", "The best guess, then the answer. On a simulated curve it is judged too"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play", "play/pause"),
        Binding("right", "step(1)", "step", key_display="→", tooltip="One run for each method"),
        Binding("left", "step(-1)", show=False, key_display="←", tooltip="One run back"),
        Binding("e", "finish", "end", tooltip="Race to the end, flat out"),
        Binding("plus,equals_sign", "pace(1)", show=False, key_display="+", tooltip="Faster"),
        Binding("minus", "pace(-1)", show=False, key_display="-", tooltip="Slower"),
        Binding("v", "next_view", "plots", tooltip="Show another plot of each method"),
        Binding("n", "new_seed", "new seed"),
        *(
            Binding(
                str(number),
                f"toggle_method('{method}')",
                show=False,
                tooltip=f"Take {entry.title} out of the race, or put it in",
            )
            for number, (method, entry) in enumerate(METHODS.items(), start=1)
        ),
    ]

    def __init__(self, race: Race) -> None:
        super().__init__()
        self.heat = RaceCursor(race)
        self.title_bar, self.course, self.sentence = TitleBar("Race"), Course(), Sentence()
        self.moments: list[Moment] = []
        self.wanted = 0.0  # the run to show; it may be ahead of the race
        self.playing = False
        self.speed: int | None = WATCHING_SPEED
        self._backstage = SerialExecutor()
        self._stirred = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.course, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self.sentence.show("Loading...", "muted")
        self.run_worker(self._keep_racing())

    def on_resize(self) -> None:
        self._stirred.set()

    def on_unmount(self) -> None:
        self.heat.race.interrupt()
        self._backstage.finish_with(self.heat.race.close)

    @property
    def run(self) -> int:
        return max((moment.frame.run for moment in self.moments), default=0)

    @property
    def is_finished(self) -> bool:
        return bool(self.moments) and all(moment.frame.verdict for moment in self.moments)

    @property
    def is_moving(self) -> bool:
        return self.playing or self.run < int(self.wanted)

    async def _keep_racing(self) -> None:
        while True:
            self._stirred.clear()
            started = time.monotonic()
            await self._look(self.heat, int(self.wanted))
            if self.is_finished and self.wanted >= self.run:
                self.playing, self.wanted = False, self.run
            self._show()
            if not self.is_moving:
                await self._stirred.wait()
                continue
            await asyncio.sleep(max(0.02, started + FRAME_SECONDS - time.monotonic()))
            if self.playing:
                gain = (time.monotonic() - started) * self.speed if self.speed else THE_END
                self.wanted = min(self.wanted, self.run + 1) + gain

    async def _look(self, heat: RaceCursor, run: int) -> None:
        try:
            moments = await self._backstage.do(lambda: heat.look(run))
        except Interrupted:
            return
        except PopsizerError as error:
            if heat is self.heat:  # else its run was ended for a new race
                self.playing, self.wanted = False, min(self.wanted, heat.length)
                self.app.push_screen(Notice("Paused by an error", str(error)))
            return
        if heat is self.heat:
            was_finished, self.moments = self.is_finished, moments
            if self.is_finished != was_finished:
                self.refresh_bindings()

    def _show(self) -> None:
        race, job = self.heat.race, self.heat.race.job
        pace = f"{self.speed:,}/s" if self.speed and self.wanted < THE_END else "flat out"
        state = f"▶ {pace}" if self.is_moving else f"paused, {pace}"
        state = "finished" if self.is_finished else state
        self.title_bar.show(job.subject.label, f"{goal_words(job)}  seed {job.seed}", state)
        if self.moments:
            self.course.show(race, self.moments)
            self.sentence.show(self._narration())

    def _narration(self) -> str:
        if self.run == 0 and not self.is_moving:
            return f"{RULE} Press space to start, or 1 to {len(METHODS)} to pick the methods."
        frames = sorted((moment.frame for moment in self.moments), key=lambda frame: frame.run)
        answered = [frame for frame in frames if frame.verdict and frame.verdict.size]
        if not answered:
            return "No method found a size." if self.is_finished else RULE
        first = METHODS[answered[0].job.goal.method].title
        news = f"{first} was the first to answer, after {counted(answered[0].run, 'run')}."
        return news + " One seed is an anecdote: press n for another." * self.is_finished

    def _go(self, wanted: float, playing: bool = False) -> None:
        self.wanted, self.playing = max(0, wanted), playing
        self._stirred.set()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        goes_on = action == "finish" or (action, parameters) == ("step", (1,))
        return not (goes_on and self.is_finished)

    def action_play(self) -> None:
        self._go(0 if self.is_finished else self.run, not self.is_moving)

    def action_step(self, runs: int) -> None:
        self._go(min(int(self.wanted), self.run + 1) + runs)

    def action_finish(self) -> None:
        self._go(THE_END)

    def action_pace(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]
        self._stirred.set()

    def action_next_view(self) -> None:
        self.course.next_view()
        self._stirred.set()

    def action_new_seed(self) -> None:
        race = self.heat.race
        self._start_again(replace(race.job, seed=parse_seed(None)), list(race.methods))

    def action_toggle_method(self, toggled: str) -> None:
        race = self.heat.race
        methods = [method for method in METHODS if (method in race.methods) != (method == toggled)]
        if len(methods) < 2:
            self.notify("A race takes at least two methods.")
        else:
            self._start_again(race.job, methods)

    def _start_again(self, job: Job, methods: list[str]) -> None:
        old = self.heat.race
        try:
            self.heat = RaceCursor(Race(job, methods, old.options, old.workers))
        except PopsizerError as error:
            self.notify(str(error), severity="error", markup=False)
            return
        old.interrupt()
        self._backstage.do(old.close)
        self.moments = []
        self.refresh_bindings()
        self._go(0)
