import asyncio
import random

import pytest

from popsizer import compare
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.reading import read_study
from popsizer.workers.workers import Workers
from popsizer_tui.app import Popsizer
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.screenshot import as_text
from popsizer_tui.study.running import RunningStudy
from popsizer_tui.study.screen import StudyScreen
from study_kit import simulated, study_of


@pytest.fixture
def app_on(tmp_path, monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)

    def app_on(study, ascii_only=False):
        running = RunningStudy("toy.toml", StudyRunner(read_study(study), Workers(1), tmp_path))
        return Popsizer(StudyScreen(running), ascii_only), running

    return app_on


async def shown(app, words):
    async with asyncio.timeout(60):
        while words not in (text := as_text(app)):
            await asyncio.sleep(0.05)
    return text


async def test_the_grid_names_the_winner_and_enter_opens_a_cell(app_on):
    app, study = app_on(study_of([25, 100], **{"[b]dear": simulated(3), "cheap": simulated()}))
    async with app.run_test(size=(80, 24)) as pilot:
        text = await shown(app, " best")
        assert "[b]dear" in text and text.count(" best") == 2
        await pilot.press("down", "right", "enter")
        await shown(app, "Bars")
        assert isinstance(app.screen, ExplorerScreen)
        assert app.screen.player.session.path == study.result.cells[3].state.session
        await pilot.press("escape", "v")
        await shown(app, "cheap wins 2")


async def test_quitting_saves_a_study_that_then_resumes(app_on, tmp_path):
    flat = "logistic:1e7,-21972246"  # on the target at every size, so it never ends
    slow = {"gas": [{"curve": flat}], "max_runs": 10**7, "seed": 1}
    app, study = app_on(slow)
    async with app.run_test() as pilot:
        await shown(app, "~")
        await pilot.press("q")
    assert study.ended.is_set() and study.result is None and study.error is None
    (cell,) = compare(slow, out=tmp_path, max_runs=1).cells
    assert len(cell.state.sizing_runs) == len(study.conductor.states[0].sizing_runs) > 0


async def test_any_keys_at_any_size_leave_it_standing(app_on):
    def crash(size, seed, length):
        raise KeyError("oops")

    app, _ = app_on(study_of([9, 16], crash=crash, a=simulated(), b=simulated()), ascii_only=True)
    chance = random.Random(1)
    keys = ["up", "down", "left", "right", "end", "home", "p", "v", "!", "escape", "escape"]
    async with app.run_test() as pilot:
        assert (await shown(app, "done;")).isascii()
        await pilot.press("!")
        await shown(app, "oops")
        for size in [(10, 4), (160, 50), (45, 12)]:
            await pilot.resize_terminal(*size)
            await pilot.press(*chance.choices(keys, k=6))
    assert app.return_code in (0, None)
