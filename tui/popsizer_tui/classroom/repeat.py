"""Repeat: one simulated job sized hundreds of times, live."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from popsizer.classroom.fitted import PILOT_RUNS, fitted_job, wants_pilot
from popsizer.classroom.race import goal_for, options_for_all
from popsizer.classroom.repeat import MOST_REPEATS, USUAL_REPEATS, Repeater
from popsizer.classroom.tally import Tally
from popsizer.driver.background import BackgroundDriver
from popsizer.driver.driver import Driver
from popsizer.errors import PopsizerError
from popsizer.job import Job, parse_seed
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.text import counted
from popsizer_tui.classroom import tally_charts, tally_words
from popsizer_tui.classroom.picture_panels import PicturePanels
from popsizer_tui.screens.notice import notify_error
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.lines import Drawing, pointer, shortened
from popsizer_tui.widgets.panel import Panel
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar
from popsizer_tui.widgets.wording import goal_words

FRAME_SECONDS = 0.25
ROWS = {
    "answers": tally_words.answer_words,
    "runs": tally_words.runs_words,
    "errors": tally_words.error_words,
}
EXPLANATIONS = (  # of each row's plot
    "Each sizing is one whole search for n*, the smallest size that reaches the target, with its "
    "own luck. So the answers may differ.",
    "A lucky sizing takes few runs, and an unlucky one many. Half take no more than the median.",
    "An answer is wrong if it is further from n* than the tolerance. The more sizings, the surer "
    "the share of wrong ones.",
)


def _findings(tally: Tally, chosen: int, width: int, height: int) -> Drawing:
    truth, lines = tally_words.true_size_words(tally.true_size), []
    for row, (name, words) in enumerate(ROWS.items()):
        finding = shortened(words(tally), width - 10)
        lines.append([pointer(row == chosen), (f"{name:<8}", "bold primary"), (finding, "")])
    return f"{counted(len(tally.sizings), 'sizing')} · {truth}", lines


class RepeatScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    HELP = (
        "A sizing is one whole search for n*, the smallest size that reaches the target. Here it "
        "is done again and again with other luck, on a simulated GA whose n* is known. "
        "A real GA is replaced by a logistic curve fitted to its bars, so the figures hold only "
        "as far as that curve does. `popsizer repeat` gives them with no screen."
    )
    GLOSSARY = (
        ("wrong", "An answer that is further from n* than the tolerance."),
        ("undecided", "The sizing ran out of runs. It is not counted as wrong."),
        ("median", "Half of the sizings took no more runs than this."),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,v", "choose(1)", "Plot the next row", "plot"),
        key("up", "choose(-1)", "Plot the row above"),
        key("m", "next_method", "The same repeats with another method", "next method"),
        key("n", "new_seed", "Repeat again with other luck", "new seed"),
        key("plus,equals_sign", "scale(2)", "Twice as many", "more", "+"),
        key("minus", "scale(0.5)", "Half as many repeats", "fewer"),
    ]

    def __init__(
        self,
        session: Session,
        repeats: int = USUAL_REPEATS,
        workers: int | str | None = None,
        origin: str = "",
    ) -> None:
        """`session` is in memory and this screen's own. `origin` says where a curve came from."""
        super().__init__()
        self.session, self.repeats, self.processes, self.origin = session, repeats, workers, origin
        self.title_bar, self.table = TitleBar("Repeat"), Panel(id="findings")
        self.pictures, self.sentence = PicturePanels(), Sentence()
        self.tally: Tally | None = None
        self.chosen = 0  # the row that is plotted

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.table, self.pictures, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self._start(self.session.job)

    def _start(self, job: Job) -> None:
        self.run_worker(self._repeat(job), exclusive=True)

    async def _repeat(self, job: Job) -> None:
        try:
            if job.subject.curve is None:
                self.title_bar.show(job.subject.label, "", goal_words(job.goal))
                await self._pilot()
                job, self.origin = await asyncio.to_thread(fitted_job, self.session)
            with Repeater(job, self.repeats, self.processes) as repeater:
                while not repeater.wait(0):
                    self._show(repeater.tally())
                    await asyncio.sleep(FRAME_SECONDS)
                self._show(repeater.tally())
        except PopsizerError as error:
            self.sentence.show(str(error), "bold error")

    async def _pilot(self) -> None:
        if not await asyncio.to_thread(wants_pilot, self.session):
            return
        driver = BackgroundDriver(Driver(self.session))
        try:
            driver.play()
            while not driver.wait_for_rest(0) and driver.snapshot.runs < PILOT_RUNS:
                runs = counted(driver.snapshot.runs, "run")
                self.sentence.show(f"Running the GA, to fit a curve that can be repeated: {runs}.")
                await asyncio.sleep(FRAME_SECONDS)
        finally:
            driver.stop()
        await asyncio.to_thread(driver.join)
        if driver.snapshot.error:
            raise driver.snapshot.error

    def _show(self, tally: Tally) -> None:
        if self.tally is None:
            self.refresh_bindings()
        self.tally, job = tally, tally.job
        subject = f"{METHODS[job.goal.method].title} · {job.subject.label}"
        progress = f"{len(tally.sizings):,} of {self.repeats:,}"
        self.title_bar.show(subject, progress, goal_words(job.goal))
        self.table.show(partial(_findings, tally, self.chosen))
        plots = (
            tally_charts.answers,
            tally_charts.costs,
            partial(tally_charts.errors, repeats=self.repeats),
        )
        self.pictures.show([plots[self.chosen](tally)])
        facts = [self.origin, EXPLANATIONS[self.chosen]]
        if tally.unfinished:
            facts.append(f"{tally_words.unfinished_words(tally)}.")
        self.sentence.show(" ".join(filter(None, facts)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.tally is not None or action not in ("next_method", "new_seed", "scale")

    def action_choose(self, rows: int) -> None:
        self.chosen = (self.chosen + rows) % len(ROWS)
        if self.tally:
            self._show(self.tally)

    def on_panel_row_clicked(self, event: Panel.RowClicked) -> None:
        if event.panel is self.table:
            self.action_choose(event.row - self.chosen)

    def action_next_method(self) -> None:
        assert self.tally
        job, original = self.tally.job, self.session.job.goal
        names = list(METHODS)
        method = names[(names.index(job.goal.method) + 1) % len(names)]
        options = options_for_all(original, self.tally.true_size or original.max_size)
        try:
            goal = original if method == original.method else goal_for(method, options)
        except PopsizerError as error:
            notify_error(self, error)
        else:
            self._start(replace(job, goal=goal))

    def action_new_seed(self) -> None:
        assert self.tally
        self._start(replace(self.tally.job, seed=parse_seed(None)))

    def action_scale(self, factor: float) -> None:
        assert self.tally
        self.repeats = min(max(1, round(self.repeats * factor)), MOST_REPEATS)
        self._start(self.tally.job)
