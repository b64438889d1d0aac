"""The classroom from the explorer's keys, at a projector's 80×24."""

import asyncio
from contextlib import asynccontextmanager

import pytest

import popsizer
from popsizer.classroom import DEMO_JOB
from popsizer.classroom.lessons.lesson import read_lesson
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer.job import Job
from popsizer.session.session import Session
from popsizer_tui.app import Popsizer
from popsizer_tui.classroom.lesson import LessonScreen
from popsizer_tui.classroom.repeat import RepeatScreen
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.screenshot import as_text


class Room:
    def __init__(self, app):
        self.app = app

    async def press(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            await asyncio.sleep(0.05)

    async def see(self, *texts):
        for _ in range(600):
            await asyncio.sleep(0.1)
            shown = as_text(self.app)
            if all(text in shown for text in texts):
                return shown
        pytest.fail(f"{texts} never showed on:\n{shown}")


@asynccontextmanager
async def showing(screen, ascii_only=False):
    app = Popsizer(screen, ascii_only)
    async with app.run_test(size=(80, 24)):
        yield Room(app)


def explorer(**options):
    return ExplorerScreen(Session(Job.from_options({"seed": 1} | options)))


async def test_a_lesson_pauses_at_each_moment_and_goes_back(home):
    async with showing(explorer(**DEMO_JOB), ascii_only=True) as room:
        await room.see("Best guess: 185")
        await room.press("l")
        await room.see("The certified interval closes in")
        await room.press("1")
        await room.see("intervals for 1 of 1", "Clopper-Pearson")
        await room.press("escape", "4")
        await room.see("1 of 5", "The true n* is 33")
        await room.press("space")
        await room.see("2 of 5", "The first hand-over")
        await room.press("space")
        await room.see("space: skip")
        await room.press("space")
        assert (await room.see("3 of 5", "o Eq. 16", "Leaving 110 took 9")).isascii()
        await room.press("left")
        await room.see("2 of 5", "The first hand-over")
        await room.press("e")
        await room.see("Best guess: 175", "paused")
    assert list(home.iterdir()) == []


async def test_a_teachers_text_is_not_markup_and_a_broken_ga_is_reported(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'title = "[/x] a"\n[job]\ncommand = "false {size} {seed}"\n'
        '[[moments]]\ncaption = "[/b] [red]b"\n[[moments]]\nuntil = "end"\ncaption = "c"\n'
    )
    async with showing(LessonScreen(LessonRunner(read_lesson(path), approved=True))) as room:
        await room.see("[/x] a", "[/b] [red]b")
        await room.press("space")
        await room.see("the lesson cannot go on")


async def test_a_race_steps_drops_methods_and_finishes():
    async with showing(explorer(**DEMO_JOB)) as room:
        await room.see("Best guess: 185")
        await room.press("r")
        await room.see("4 Mean of Bisection", "the true n* is 33")
        await room.press("1", "3", "right")
        assert "Precise" not in await room.see("Bisection       1")
        await room.press("e")
        await room.see("finished", "35 ✓ right", "GARL was the first to answer, after 173 runs")
        await room.press("v")
        await room.see("garl: Size", "bisection: Size")


async def test_manual_outcomes_cannot_race():
    async with showing(explorer(manual=True)) as room:
        await room.see("n* is 1 or more")
        await room.press("r")
        assert isinstance(room.app.screen, ExplorerScreen)
        await room.press("R")
        await room.see("none fits this session's 0 runs")


async def test_a_built_in_ga_is_repeated_on_a_fitted_curve_that_is_labelled():
    options = {"ga": "sga", "problem": "onemax", "length": 50, "method": "garl", "max_size": 200}
    screen = RepeatScreen(Session(Job.from_options(options | {"seed": 1})), 5, workers=1)
    async with showing(screen) as room:
        await room.see("5 of 5", "of 5 wrong", "fitted", "median")
    assert 25 < screen.tally.true_size < 45


async def test_what_if_forks_at_the_run_in_view_and_leaves_the_original(tmp_path):
    path = tmp_path / "original"
    popsizer.size(**DEMO_JOB, seed=1, session=path)
    before = path.read_bytes()
    async with showing(ExplorerScreen(Session.read(path))) as room:
        await room.see("Answer: 35")
        await room.press("left")
        await room.see("run 172 of 173")
        await room.press("w")
        await room.see("What if, from run 172", "no guarantee")
        form = room.app.screen
        form.fields["alpha"].control.value = "0.9"
        await room.see("must be a number from 0 to 0.5")
        form.fields["alpha"].control.value = ""
        form.fields["window"].control.value = "2"
        await room.press("enter")
        await room.see("unproven")
        fork = room.app.screen.player.session
        assert (len(fork.runs), fork.job.goal.window, fork.job.goal.alpha) == (172, 2, 0.1)
        await room.press("escape")
        await room.see("run 172 of 173")
    assert path.read_bytes() == before


async def test_what_if_gives_a_papers_method_the_limits_that_it_needs():
    async with showing(explorer(curve=DEMO_JOB["curve"])) as room:
        await room.see("n* is 1 or more")
        await room.press("w")
        assert "max-size" not in await room.see("What if")
        await room.press("right")
        await room.see("max-size", "neighbour-weight")
        await room.press("enter")
        await room.see("Best guess: 1")
        goal = room.app.screen.player.session.job.goal
        assert (goal.method, goal.max_size, goal.tolerance.relative) == ("garl", 200, False)
