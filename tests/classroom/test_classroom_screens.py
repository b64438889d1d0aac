"""The classroom from the explorer's keys, at a projector's 80×24."""

import re

import pytest

import popsizer
from explorer_kit import showing
from popsizer.classroom import DEMO_JOB
from popsizer.classroom.lessons.lesson import read_lesson
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer.job import Job
from popsizer.job.methods import METHODS
from popsizer.methods.view import View
from popsizer.session.session import Session
from popsizer_tui.classroom.lesson import LessonScreen
from popsizer_tui.classroom.pictures import question_picture
from popsizer_tui.classroom.repeat import RepeatScreen
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.explorer.viewer import Viewer


def explorer(**options):
    return ExplorerScreen(Session(Job.from_options({"seed": 1} | options)))


async def test_a_lesson_asks_before_it_shows_and_goes_back(home):
    async with showing(explorer(**DEMO_JOB), ascii_only=True) as user:
        await user.press("l")
        await user.sees("An answer with a guarantee")
        await user.press("4")
        for heading in ("The problem", "What we look for", "A first guess"):
            await user.sees(heading, "space: go on")
            await user.press("space")
        await user.sees("Which size is first?")
        await user.press("c")
        await user.sees("right on the target")
        await user.press("space")
        asked = await user.sees("Which size is next?", "1.90")
        # Neither the explorer nor another plot may open, as they would show the answer.
        await user.press("e", "1")
        assert await user.sees("Run 1") == asked and "0.887" not in asked
        await user.click("a: 160")
        assert (await user.sees("So 170 takes over", "x 160", "+ 170", "Why")).isascii()
        await user.press("left")
        assert await user.sees("Which size is next?") == asked
        await user.press("space")
        await user.sees("So 170 takes over")
        await user.press("e")
        assert (await user.reaches_explorer()).moment.frame.run == 1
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
    async with showing(LessonScreen(LessonRunner(read_lesson(path), approved=True))) as user:
        await user.sees("[/x] a", "[/b] [red]b")
        await user.press("space")
        await user.sees("the lesson cannot go on")


async def test_a_race_answers_keys_and_clicks_and_finishes():
    async with showing(explorer(**DEMO_JOB)) as user:
        await user.press("r")
        shown = await user.sees("[x] ▼ Mean of Bisection", "n* is 33")
        assert not re.search(r"\d (GARL|Certified)", shown)  # a key there would read as a rank
        await user.click("[x] ● Certified")
        await user.press("3", "right")
        await user.sees("[ ] ● Certified", "[ ] ▲ Precise", "about 175")
        await user.click("GARL")
        await user.sees("Why", "▶ [x] ◆ GARL")
        await user.press("up", "e")
        await user.sees("finished", "35 ✓ right", "GARL answered first, after 173 runs")
        await user.press("v")
        await user.sees("─ GARL ─", "The runs at each size")


async def test_manual_outcomes_cannot_race():
    async with showing(explorer(manual=True)) as user:
        await user.press("r")
        assert isinstance(user.app.screen, ExplorerScreen)
        await user.press("R")
        await user.sees("none fits this session's 0 runs")


async def test_a_built_in_ga_is_repeated_on_a_fitted_curve_that_is_labelled():
    options = {"ga": "sga", "problem": "onemax", "length": 50, "method": "garl", "max_size": 200}
    screen = RepeatScreen(Session(Job.from_options(options | {"seed": 1})), 5, workers=1)
    async with showing(screen) as user:
        await user.sees("5 of 5", "of 5 wrong", "fitted", "each answer came up")
        await user.click("median")
        await user.sees("took each number of runs")
    assert 25 < screen.tally.true_size < 45


async def test_what_if_forks_at_the_run_in_view_and_leaves_the_original(tmp_path):
    path = tmp_path / "original"
    popsizer.size(**DEMO_JOB, seed=1, session=path)
    before = path.read_bytes()
    async with showing(ExplorerScreen(Session.read(path))) as user:
        await user.press("left")
        await user.sees("Run 172")
        await user.press("w")
        await user.sees("What if, from run 172", "guarantee")
        await user.press("enter")
        await user.sees("Change a setting first")
        await user.fill(alpha="0.9")
        await user.sees("must be a number from 0 to 0.5")
        await user.fill(alpha="", window="2")
        await user.press("enter")
        fork = (await user.reaches_explorer()).player.session
        await user.sees("window 1 to 2", "parent")
        assert fork.origin.changes == {"window": (1, 2)}
        assert (len(fork.runs), fork.job.goal.window, fork.job.goal.alpha) == (172, 2, 0.1)
        await user.press("escape")
        await user.sees("Run 172")
    assert path.read_bytes() == before


async def test_what_if_gives_a_papers_method_the_limits_that_it_needs():
    async with showing(explorer(curve=DEMO_JOB["curve"])) as user:
        await user.press("w")
        assert "max-size" not in await user.sees("What if")
        await user.press("right")
        await user.sees("max-size", "neighbour-weight")
        await user.press("enter")
        goal = (await user.reaches_explorer()).player.session.job.goal
        assert (goal.method, goal.max_size, goal.tolerance.relative) == ("garl", 200, False)
