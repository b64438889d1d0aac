"""Repeat: one simulated job sized hundreds of times, live."""

import asyncio
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from popsizer.classroom.race import goal_for, options_for_all
from popsizer.classroom.repeat import MOST_REPEATS, USUAL_REPEATS, Repeater
from popsizer.classroom.stand_in import PILOT_RUNS, stand_in, wants_pilot
from popsizer.classroom.tally import Tally
from popsizer.driver.background import BackgroundDriver
from popsizer.driver.driver import Driver
from popsizer.errors import PopsizerError
from popsizer.job import Job, parse_seed
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.text import counted
from popsizer_tui.classroom.tally_view import TallyView
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar, goal_words

FRAME_SECONDS = 0.25


class RepeatScreen(Screen[None]):
    CSS_PATH = "classroom.tcss"
    HELP = (
        "The same sizing, done again and again with fresh seeds on a curve whose n* is known. "
        "A real GA is replaced by a logistic curve fitted to its bars, so the figures hold only "
        "as far as that curve does. `popsizer repeat` gives them with no screen."
    )
    GLOSSARY = (
        ("right", "An answer within the tolerance of n*, the smallest size that reaches p*"),
        ("no answer", "The budget ran out, or success seemed to fall. It is not counted as wrong"),
        ("δ", "The share of wrong answers that the goal allows"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "next_method", "next method", tooltip="The same repeats with another method"),
        Binding("n", "new_seed", "new seed"),
        Binding("plus,equals_sign", "scale(2)", "twice as many", key_display="+"),
        Binding("minus", "scale(0.5)", "half", key_display="-", tooltip="Half as many repeats"),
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
        self.title_bar, self.view, self.sentence = TitleBar("Repeat"), TallyView(), Sentence()
        self.tally: Tally | None = None

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.view, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self._start(self.session.job)

    def _start(self, job: Job) -> None:
        self.run_worker(self._repeat(job), exclusive=True)

    async def _repeat(self, job: Job) -> None:
        try:
            if job.subject.curve is None:
                self.title_bar.show(job.subject.label, goal_words(job), "")
                await self._pilot()
                job, self.origin = await asyncio.to_thread(stand_in, self.session)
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
        engine = BackgroundDriver(Driver(self.session))
        try:
            engine.play()
            while not engine.wait_for_rest(0) and engine.snapshot.runs < PILOT_RUNS:
                runs = counted(engine.snapshot.runs, "run")
                self.sentence.show(f"Running the GA, to fit a curve that can be repeated: {runs}.")
                await asyncio.sleep(FRAME_SECONDS)
        finally:
            engine.stop()
        await asyncio.to_thread(engine.join)
        if engine.snapshot.error:
            raise engine.snapshot.error

    def _show(self, tally: Tally) -> None:
        if self.tally is None:
            self.refresh_bindings()
        self.tally, job = tally, tally.job
        subject = f"{METHODS[job.goal.method].title} · {job.subject.label}"
        self.title_bar.show(subject, goal_words(job), f"{len(tally.sizings):,} of {self.repeats:,}")
        self.view.show(tally, self.repeats)
        facts = [f"Errors: {tally.error_words()}."]
        facts += [f"Runs: {tally.runs_words()}."] * bool(tally.runs)
        facts += [f"{tally.unfinished_words()}."] * bool(tally.unfinished)
        self.sentence.show(" ".join([*facts, self.origin]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.tally is not None or action not in ("next_method", "new_seed", "scale")

    def action_next_method(self) -> None:
        assert self.tally
        job, original = self.tally.job, self.session.job.goal
        names = list(METHODS)
        method = names[(names.index(job.goal.method) + 1) % len(names)]
        options = options_for_all(original, self.tally.true_size or original.max_size)
        try:
            goal = original if method == original.method else goal_for(method, options)
        except PopsizerError as error:
            self.notify(str(error), severity="error", markup=False)
        else:
            self._start(replace(job, goal=goal))

    def action_new_seed(self) -> None:
        assert self.tally
        self._start(replace(self.tally.job, seed=parse_seed(None)))

    def action_scale(self, factor: float) -> None:
        assert self.tally
        self.repeats = min(max(1, round(self.repeats * factor)), MOST_REPEATS)
        self._start(self.tally.job)
