"""Race: methods side by side on the same seeded runs."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from popsizer.classroom.race import Race
from popsizer.errors import Interrupted, PopsizerError
from popsizer.job import Job, parse_seed
from popsizer.job.methods import METHODS
from popsizer.text import counted
from popsizer_tui.classroom.picture_panels import MOST_PICTURES, PicturePanels
from popsizer_tui.classroom.pictures import picture_of
from popsizer_tui.classroom.race_charts import guesses, side_by_side
from popsizer_tui.classroom.race_cursor import FRAME_SECONDS, RaceCursor
from popsizer_tui.classroom.race_table import TICK_BOX_END, race_table
from popsizer_tui.classroom.serial_executor import SerialExecutor
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.screens.notice import Notice, notify_error
from popsizer_tui.widgets.clock import PlaybackClock
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.panel import Panel
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar
from popsizer_tui.widgets.wording import goal_words

TALL_FROM = 32  # rows
THE_END = 10**9
RULE = "The methods share the same runs of one GA, so only their choices of size differ."
SIDE_BY_SIDE = {
    "runs-by-size": "The runs at each size.",
    "sizes": "The size tried, run by run.",
    "interval": "The sizes not ruled out, run by run.",
    "rate": "The success rate by size.",
    "gauges": "How near each is to a decision, run by run.",
}
# The first view is the chosen method's reason or, with none chosen, all guesses in one plot.
VIEWS = ("why", *SIDE_BY_SIDE)


class RaceScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    HELP = (
        f"Two to four methods look for the same population size, one run each at a time. {RULE} "
        "Click a method to see it alone, or its tick box to take it out. A race is not saved. "
        "One race can be luck: Repeat shows how a method does as a rule."
    )
    GLOSSARY = (
        ("n*", "The smallest size that reaches the target. It is known for a simulated GA."),
        ("answer", "The best guess, then the answer. It is right if within the tolerance of n*."),
        ("proven", "The sizes that this method's runs have not ruled out."),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Play or pause the race", "play/pause"),
        key("right", "step(1)", "One run for each method", "step"),
        key("left", "step(-1)", "One run back"),
        key("e", "finish", "Race to the end, flat out", "end"),
        key("down", "choose(1)", "Look at the next method", "method"),
        key("up", "choose(-1)", "Look at the one before"),
        key("plus,equals_sign", "pace(1)", "Faster"),
        key("minus", "pace(-1)", "Slower"),
        key("v", "next_view", "Show another plot", "plots"),
        key("n", "new_seed", "Race again with other luck", "new seed"),
        *(
            key(str(number), f"toggle_method('{method}')", f"Take {entry.title} out, or put it in")
            for number, (method, entry) in enumerate(METHODS.items(), start=1)
        ),
    ]

    def __init__(self, race: Race) -> None:
        super().__init__()
        self.cursor = RaceCursor(race)
        self.title_bar, self.table = TitleBar("Race"), Panel(id="methods")
        self.pictures, self.sentence = PicturePanels(), Sentence()
        self.moments: list[Moment] = []
        self.wanted = 0  # the run to show; it may be ahead of the race
        self.chosen: str | None = None  # the method that is shown alone
        self.view = 0
        self._clock = PlaybackClock()
        self._thread = SerialExecutor()

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.table, self.pictures, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self.sentence.show("Loading...", "muted")
        self.run_worker(self._keep_racing())

    def on_resize(self) -> None:
        self._clock.wake()

    def on_unmount(self) -> None:
        self.cursor.race.interrupt()
        self._thread.finish_with(self.cursor.race.close)

    @property
    def run(self) -> int:
        return max((moment.frame.run for moment in self.moments), default=0)

    @property
    def is_finished(self) -> bool:
        return bool(self.moments) and all(moment.frame.verdict for moment in self.moments)

    @property
    def is_moving(self) -> bool:
        return self._clock.running or self.run < self.wanted

    async def _keep_racing(self) -> None:
        while True:
            if self._clock.running:
                # A slow GA must not leave a backlog of runs that are due.
                self.wanted = self.run + self._clock.due(THE_END)
            await self._advance(self.cursor, self.wanted)
            if self.is_finished and self.wanted >= self.run:
                self._clock.stop()
                self.wanted = self.run
            self._show()
            is_behind = self.run < self.wanted
            await self._clock.next_frame(0.02 if is_behind else FRAME_SECONDS, self.is_moving)

    async def _advance(self, cursor: RaceCursor, run: int) -> None:
        try:
            moments = await self._thread.do(partial(cursor.look, run))
        except Interrupted:
            return
        except PopsizerError as error:
            if cursor is self.cursor:  # otherwise its run was ended to start a new race
                self._clock.stop()
                self.wanted = min(self.wanted, cursor.length)
                self.app.push_screen(Notice("Paused by an error", str(error)))
            return
        if cursor is self.cursor:
            was_finished, self.moments = self.is_finished, moments
            if self.is_finished != was_finished:
                self.refresh_bindings()

    def _show(self) -> None:
        race, job = self.cursor.race, self.cursor.race.job
        pace = self._clock.label if self._clock.running or not self.is_moving else "flat out"
        state = f"▶ {pace}" if self.is_moving else f"paused, {pace}"
        state = "finished" if self.is_finished else state
        self.title_bar.show(job.subject.label, state, [*goal_words(job.goal), f"seed {job.seed}"])
        if self.moments:
            self.table.show(partial(race_table, race, self.moments, self.chosen))
            self._show_pictures()

    def _show_pictures(self) -> None:
        view, count = VIEWS[self.view], len(self.moments)
        width = self.pictures.width_of_each(1 if self.chosen else count)
        # Four plots stand two by two, and on a short screen they need the table's rows.
        is_crowded = self.view and not self.chosen and count == MOST_PICTURES
        self.table.display = not is_crowded or self.size.height >= TALL_FROM
        if self.chosen:
            moment = self.moments[self.cursor.race.methods.index(self.chosen)]
            self.pictures.show([picture_of(view, moment, width)])
            self.sentence.show(moment.frame.sentence)
        elif self.view == 0:
            self.pictures.show([guesses(self.moments)])
            self.sentence.show(self._narration())
        else:
            self.pictures.show(side_by_side(view, self.moments, width))
            self.sentence.show(f"{SIDE_BY_SIDE[view]} {self._narration()}")

    def _narration(self) -> str:
        if self.run == 0 and not self.is_moving:
            return f"{RULE} Press space to start."
        answered = [m.frame for m in self.moments if m.frame.verdict and m.frame.verdict.size]
        if not answered:
            return "No method found a size." if self.is_finished else RULE
        fewest = min(frame.run for frame in answered)
        first = [METHODS[f.job.goal.method].title for f in answered if f.run == fewest]
        news = f"{' and '.join(first)} answered first, after {counted(fewest, 'run')}."
        return f"{news} One race can be luck: press n for another." if self.is_finished else news

    def _go_to(self, run: int) -> None:
        self._clock.stop()
        self.wanted = max(0, run)
        self._clock.wake()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        goes_on = action == "finish" or (action, parameters) == ("step", (1,))
        return not (goes_on and self.is_finished)

    def action_play(self) -> None:
        was_moving = self.is_moving
        if self.is_finished:
            self.moments = []
        self._go_to(self.run)
        if not was_moving:
            self._clock.start()

    def action_step(self, runs: int) -> None:
        self._go_to(min(self.wanted, self.run + 1) + runs)

    def action_finish(self) -> None:
        self._go_to(THE_END)

    def action_pace(self, notches: int) -> None:
        self._clock.change_speed(notches)
        self._clock.wake()

    def action_next_view(self) -> None:
        self.view = (self.view + 1) % len(VIEWS)
        self._clock.wake()

    def action_choose(self, rows: int) -> None:
        """Moving past the last method comes back to all of them."""
        order = [None, *(method for method in METHODS if method in self.cursor.race.methods)]
        self.chosen = order[(order.index(self.chosen) + rows) % len(order)]
        self._clock.wake()

    def on_panel_row_clicked(self, event: Panel.RowClicked) -> None:
        if event.panel is not self.table or event.row == 0:
            return
        method = list(METHODS)[event.row - 1]
        if event.column < TICK_BOX_END or method not in self.cursor.race.methods:
            self.action_toggle_method(method)
        else:
            self.chosen = None if method == self.chosen else method
            self._clock.wake()

    def action_new_seed(self) -> None:
        race = self.cursor.race
        self._start_again(replace(race.job, seed=parse_seed(None)), list(race.methods))

    def action_toggle_method(self, toggled: str) -> None:
        race = self.cursor.race
        methods = [method for method in METHODS if (method in race.methods) != (method == toggled)]
        if len(methods) < 2:
            self.notify("A race takes at least two methods.")
        else:
            self._start_again(race.job, methods)

    def _start_again(self, job: Job, methods: list[str]) -> None:
        old = self.cursor.race
        try:
            self.cursor = RaceCursor(Race(job, methods, old.options, old.workers))
        except PopsizerError as error:
            notify_error(self, error)
            return
        old.interrupt()
        self._thread.do(old.close)
        self.moments = []
        self.chosen = self.chosen if self.chosen in methods else None
        self.refresh_bindings()
        self._go_to(0)
