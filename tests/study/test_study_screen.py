import asyncio
import json
import random
import re
import threading

import pytest

from explorer_kit import showing
from popsizer import compare
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.reading import read_study
from popsizer.workers.workers import Workers
from popsizer_sessions.catalogue import running_studies
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.study.running import RunningStudy
from popsizer_tui.study.screen import StudyScreen
from study_kit import GA_FILE, simulated, study_of

ROUGH = {"tolerance": "30%", "runs": 10}


@pytest.fixture
def watching(tmp_path, monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)

    def watching(study, *looks):
        running = RunningStudy("toy.toml", StudyRunner(read_study(study), Workers(1), tmp_path))
        return showing(StudyScreen(running), *looks), running

    return watching


async def test_the_grid_names_the_winner_and_a_double_click_opens_a_cell(watching):
    screen, study = watching(
        study_of([25, 70], **{"[b]dear": simulated(3), "cheap": simulated()}), (120, 40)
    )
    async with screen as user:
        await user.sees("2 of 2 comparisons settled")
        await user.sees("done;")
        text = await user.sees("Population size n*, on toy")
        assert "[b]dear" in text and text.count(" cheapest") == text.count(" dearer") == 2
        assert len(re.findall(r"\b25 +70\b", text)) == 2  # the lengths, under both plots
        markers = [re.findall(rf"(\S) {re.escape(ga)}: \d", text) for ga in ("[b]dear", "cheap")]
        assert [len(set(own)) for own in markers] == [1, 1] and markers[0] != markers[1]
        await user.pilot.resize_terminal(80, 24)
        await user.press("down")
        await user.click("cheapest", times=2)
        await user.sees("Why")
        assert isinstance(user.app.screen, ExplorerScreen)
        assert user.app.screen.player.session.path == study.result.cells[1].state.session
        await user.press("escape", "v")
        await user.sees("toy 70: cheap needs fewer")


async def test_a_verdict_shows_while_the_study_still_runs(watching):
    hold, cheap = threading.Event(), simulated()

    def held_once_it_has_won(size, seed, length):
        if seed % 25 == 0 and any(each.winner for each in running.runner.findings.comparisons):
            hold.wait(60)
        return cheap(size, seed, length)

    study = study_of(dear=simulated(4), cheap=held_once_it_has_won) | {"tolerance": "3%"}
    screen, running = watching(study)
    async with screen as user:
        try:
            text = await user.sees("Proven so far · 1 of 1 comparison settled")
            assert "cheap needs fewer evaluations than dear" in text and " left" in text
            assert not running.ended.is_set()
            running.runner.delay = lambda: "a run at size 40 has taken 3 min"
            await user.sees("A run at size 40 has taken 3 min.")
        finally:
            running.stop()
            hold.set()


async def test_a_grid_of_variants_has_a_row_for_each_and_a_rival_may_have_no_size(watching):
    def variant(size, seed, length, effort):
        return simulated(effort)(size, seed, length)

    def sizeless(size, seed, length):
        return True, round(4000 * random.Random(seed).uniform(0.9, 1.1))

    gas = [
        {"name": "ga", "function": variant, "params": {"effort": [1, 40]}},
        {"name": "p3", "function": sizeless, "size": "none"},
    ]
    screen, _ = watching(study_of() | {"gas": gas, "baseline": "p3", "until": "verdict"})
    async with screen as user:
        text = await user.sees("done;")
    for row in (r"effort=1\).* cheaper", r"effort=40\).* dearer", r"p3 +none .* baseline"):
        assert re.search(row, text), text


async def test_a_detached_study_ends_by_itself_with_its_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The GA is slow until the test lets it go, so that the study is still running when it detaches.
    waiting = (
        "def ga(size, seed, length=25):\n    time.sleep(0 if os.path.exists('go') else 0.05)\n"
    )
    source = GA_FILE.replace("def ga(size, seed, length=25):\n", waiting)
    (tmp_path / "ga.py").write_text(f"import os, time\n{source}")
    file = tmp_path / "study.toml"
    file.write_text('tolerance = "30%"\nruns = 5\n[[gas]]\nfunction = "ga.py:ga"\n')
    runner = StudyRunner(read_study(file), Workers(1), tmp_path / "out")
    study = RunningStudy("study.toml", runner, ["compare", str(file)])
    async with showing(StudyScreen(study)) as user:
        await user.sees("~")
        await user.press("d")
        async with asyncio.timeout(60):
            while not study.detached:
                await asyncio.sleep(0.05)
    assert study.result is None and list(running_studies()) == [tmp_path / "out"]
    (tmp_path / "go").touch()
    async with asyncio.timeout(120):
        while running_studies():
            await asyncio.sleep(0.1)
    report = json.loads((tmp_path / "out" / "report.json").read_text())
    assert report["seed"] == runner.seed and report["cells"][0]["status"] == "found"


async def test_quitting_saves_a_study_that_then_resumes(watching, tmp_path):
    slow = {"gas": [{"curve": "logistic:3000,20000"}], "tolerance": 1, "max_runs": 10**7, "seed": 1}
    screen, study = watching(slow)
    async with screen as user:
        await user.sees("~")
        await user.press("q")
    assert study.ended.is_set() and study.result is None and study.error is None
    (cell,) = compare(slow, out=tmp_path, max_runs=1).cells
    assert len(cell.state.sizing_runs) == len(study.runner.states[0].sizing_runs) > 0


@pytest.mark.slow
async def test_any_keys_at_any_size_leave_it_standing(watching):
    def crash(size, seed, length):
        raise KeyError("oops")

    screen, _ = watching(
        study_of([9, 16], crash=crash, a=simulated(), b=simulated()) | ROUGH, (80, 24), True
    )
    chance = random.Random(1)
    keys = ["up", "down", "left", "right", "end", "home", "p", "v", "!", "escape", "escape"]
    async with screen as user:
        assert (await user.sees("done;")).isascii()
        await user.press("!")
        await user.sees("oops")
        for size in [(10, 4), (160, 50), (45, 12)]:
            await user.pilot.resize_terminal(*size)
            await user.press(*chance.choices(keys, k=6))
    assert user.app.return_code in (0, None)
