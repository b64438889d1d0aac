"""The classroom from the explorer's keys, at a projector's 80×24."""

import asyncio
import re
from contextlib import asynccontextmanager

import pytest

import popsizer
from popsizer.classroom import DEMO_JOB
from popsizer.classroom.lessons.lesson import read_lesson
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer.job import Job
from popsizer.job.methods import METHODS
from popsizer.methods.view import View
from popsizer.session.session import Session
from popsizer_tui.app import Popsizer
from popsizer_tui.classroom.lesson import LessonScreen
from popsizer_tui.classroom.pictures import question_picture
from popsizer_tui.classroom.repeat import RepeatScreen
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.explorer.viewer import Viewer
from popsizer_tui.screenshot import as_text


class Room:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            await asyncio.sleep(0.05)

    async def see(self, *texts):
        for _ in range(600):
            await asyncio.sleep(0.1)
            assert self.app.is_running
            shown = as_text(self.app)
            if all(text in shown for text in texts):
                return shown
        pytest.fail(f"{texts} never showed on:\n{shown}")

    async def click(self, text):
        lines = (await self.see(text)).splitlines()
        row = next(row for row, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(lines[row].index(text) + 1, row))

    async def explorer_is_ready(self):
        while not (isinstance(self.app.screen, ExplorerScreen) and self.app.screen.moment):
            assert self.app.is_running
            await asyncio.sleep(0.05)
        return self.app.screen


@asynccontextmanager
async def showing(screen, ascii_only=False):
    async with Popsizer(screen, ascii_only).run_test(size=(80, 24)) as pilot:
        room = Room(pilot)
        if isinstance(screen, ExplorerScreen):
            await room.explorer_is_ready()
        yield room


def explorer(**options):
    return ExplorerScreen(Session(Job.from_options({"seed": 1} | options)))


async def test_a_lesson_asks_before_it_shows_and_goes_back(home):
    async with showing(explorer(**DEMO_JOB), ascii_only=True) as room:
        await room.press("l")
        await room.see("An answer with a guarantee")
        await room.press("4")
        for heading in ("The problem", "What we look for", "A first guess"):
            await room.see(heading, "space: go on")
            await room.press("space")
        await room.see("Which size is first?")
        await room.press("c")
        await room.see("right on the target")
        await room.press("space")
        asked = await room.see("Which size is next?", "1.90")
        # Neither the explorer nor another plot may open, as they would show the answer.
        await room.press("e", "1")
        assert await room.see("Run 1") == asked and "0.887" not in asked
        await room.click("a: 160")
        assert (await room.see("So 170 takes over", "x  160", "+  170", "Why")).isascii()
        await room.press("left")
        assert await room.see("Which size is next?") == asked
        await room.press("space")
        await room.see("So 170 takes over")
        await room.press("e")
        assert (await room.explorer_is_ready()).moment.frame.run == 1
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("method", METHODS)
def test_a_questions_picture_owes_nothing_to_the_methods_choice(tmp_path, method):
    path = tmp_path / "mine.toml"
    moment = '[[moments]]\nuntil = "milestone"\nask = "Next?"\ncaption = "{next_size}"\n'
    job = f'[job]\ncurve = "{DEMO_JOB["curve"]}"\nmethod = "{method}"\nmax_size = 200\n'
    path.write_text(job + moment)
    (slide,) = LessonRunner(read_lesson(path)).slides()
    real = Viewer(slide.history).moment(slide.run)
    choices = ("next_size", "focus", "estimate", "gauges", "sentence", "is_milestone", "interval")
    blank = real.frame._replace(view=View(sizes=real.frame.view.sizes), **dict.fromkeys(choices))
    drawn = question_picture(slide, real)(76, 13)
    assert drawn == question_picture(slide, real._replace(frame=blank))(76, 13)
    if method != "garl":  # its bars are all listed from the start
        listed = "".join(text for text, _ in drawn[1][0]).split()[1:]
        assert {int(size) for size in listed} <= {run.size for run in slide.history.runs}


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


async def test_a_race_answers_keys_and_clicks_and_finishes():
    async with showing(explorer(**DEMO_JOB)) as room:
        await room.press("r")
        shown = await room.see("[x] ▼ Mean of Bisection", "n* is 33")
        assert not re.search(r"\d (GARL|Certified)", shown)  # a key there would read as a rank
        await room.click("[x] ● Certified")
        await room.press("3", "right")
        await room.see("[ ] ● Certified", "[ ] ▲ Precise", "about 175")
        await room.click("GARL")
        await room.see("Why", "▶ [x] ◆ GARL")
        await room.press("up", "e")
        await room.see("finished", "35 ✓ right", "GARL answered first, after 173 runs")
        await room.press("v")
        await room.see("─ GARL ─", "The runs at each size")


async def test_manual_outcomes_cannot_race():
    async with showing(explorer(manual=True)) as room:
        await room.press("r")
        assert isinstance(room.app.screen, ExplorerScreen)
        await room.press("R")
        await room.see("none fits this session's 0 runs")


async def test_a_built_in_ga_is_repeated_on_a_fitted_curve_that_is_labelled():
    options = {"ga": "sga", "problem": "onemax", "length": 50, "method": "garl", "max_size": 200}
    screen = RepeatScreen(Session(Job.from_options(options | {"seed": 1})), 5, workers=1)
    async with showing(screen) as room:
        await room.see("5 of 5", "of 5 wrong", "fitted", "each answer came up")
        await room.click("median")
        await room.see("took each number of runs")
    assert 25 < screen.tally.true_size < 45


async def test_what_if_forks_at_the_run_in_view_and_leaves_the_original(tmp_path):
    path = tmp_path / "original"
    popsizer.size(**DEMO_JOB, seed=1, session=path)
    before = path.read_bytes()
    async with showing(ExplorerScreen(Session.read(path))) as room:
        await room.press("left")
        await room.see("Run 172")
        await room.press("w")
        await room.see("What if, from run 172", "guarantee")
        await room.press("enter")
        await room.see("Change a setting first")
        form = room.app.screen
        form.fields["alpha"].control.value = "0.9"
        await room.see("must be a number from 0 to 0.5")
        form.fields["alpha"].control.value = ""
        form.fields["window"].control.value = "2"
        await room.press("enter")
        fork = (await room.explorer_is_ready()).player.session
        await room.see("window 1 to 2", "parent")
        assert fork.origin.changes == {"window": (1, 2)}
        assert (len(fork.runs), fork.job.goal.window, fork.job.goal.alpha) == (172, 2, 0.1)
        await room.press("escape")
        await room.see("Run 172")
    assert path.read_bytes() == before


async def test_what_if_gives_a_papers_method_the_limits_that_it_needs():
    async with showing(explorer(curve=DEMO_JOB["curve"])) as room:
        await room.press("w")
        assert "max-size" not in await room.see("What if")
        await room.press("right")
        await room.see("max-size", "neighbour-weight")
        await room.press("enter")
        goal = (await room.explorer_is_ready()).player.session.job.goal
        assert (goal.method, goal.max_size, goal.tolerance.relative) == ("garl", 200, False)
