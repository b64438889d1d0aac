import os
import pkgutil
import random
from importlib import import_module
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

import popsizer_tui
from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.session.session import Session
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import line_width

KEYS = (
    *("space", "right", "left", "up", "down", "pageup", "pagedown", "home", "end"),
    *("tab", "enter", "escape", "escape", "question_mark", "plus", "minus", "slash"),
    *"hHegcanoizptyxuN0123456",
)
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))


def clipped(user):
    shown = [each for each in user.app.screen.query(Canvas) if each.display]
    return [line for each in shown for line in each.lines if line_width(line) > each.size.width]


@pytest.mark.parametrize(("job", "ascii_only"), [(GARL, True), (CURVE, False)])
async def test_each_size_has_its_panels_and_clips_nothing(job, ascii_only):
    async with exploring(Session.read(saved_session(job, runs=60)), (70, 20), ascii_only) as user:
        for size, plots in [((160, 50), 5), ((120, 40), 2), ((80, 24), 0)]:
            await user.pilot.resize_terminal(*size)
            await user.sees("Run 60:", "? help", "q quit", "Best guess", "Why", "width")
            drawn = [plot for plot in user.explorer.dashboard.plots.values() if plot.display]
            assert len(drawn) == plots
            await user.until(lambda drawn=drawn: all(slot.lines for slot in drawn))
            assert not clipped(user)
            assert user.text.isascii() == ascii_only
            assert max(map(cell_len, user.text.splitlines())) == size[0]
        await user.press("3")
        await user.sees(f"3 {user.explorer.moment.frame.gauge_title[:20]}", "Bars")
        await user.press("3")
        await user.until(lambda: "Bars" not in user.text)
        await user.press("escape")
        await user.sees("Bars", "Why")


@pytest.mark.slow
async def test_the_other_screens_keep_to_ascii_and_survive_a_terminal_of_one_cell():
    titles = {"?": "genetic algorithm", "n": "New job", "o": "Sessions", "l": "Lessons", "b": "lab"}
    async with exploring(new_session(GARL), (80, 24), ascii_only=True) as user:
        for key, title in titles.items():
            await user.press(key)
            await user.until(lambda: user.app.screen is not user.explorer)
            assert (await user.sees(title)).isascii()
            await user.pilot.resize_terminal(1, 1)
            await user.press("pagedown", "down", "tab", "escape", "escape")
            await user.pilot.resize_terminal(80, 24)
            await user.sees("Bars", "q quit")


async def test_the_screen_is_saved_as_text_and_as_self_contained_svg(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "<&>.csv").write_text("size,rate\n1,0\n50,1\n")
    async with exploring(new_session({"curve": "<&>.csv"})) as user:
        for key, name in (("S", "1.txt"), ("S", "2.txt"), ("s", "1.svg")):
            await user.press("t", key)
            await user.until((tmp_path / f"popsizer-{name}").exists)
    assert "Certified · <&>.csv" in (tmp_path / "popsizer-2.txt").read_text()
    svg = (tmp_path / "popsizer-1.svg").read_text()
    assert "<&>.csv" in ElementTree.fromstring(svg).itertext()
    assert "url(" not in svg


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.slow
async def test_random_keys_and_resizes_leave_a_working_explorer(seed):
    chance = random.Random(seed)
    jobs = [GARL, CURVE, GARL | {"method": "pb"}, GARL | {"method": "bisection"}, {"manual": True}]
    async with exploring(new_session(jobs[seed % len(jobs)]), ascii_only=seed % 2) as user:
        for _ in range(30):
            if chance.random() < 0.15:
                await user.pilot.resize_terminal(chance.randint(1, 170), chance.randint(1, 50))
            await user.press(chance.choice(KEYS))
        await user.pilot.resize_terminal(80, 24)
        await user.press(*["escape"] * 4)
        await user.sees("Bars", "q quit")


def test_every_key_of_every_screen_has_a_name_for_the_palette():
    unnamed = []
    for module in pkgutil.walk_packages(popsizer_tui.__path__, "popsizer_tui."):
        if ".cli." in module.name:
            continue
        for owner in vars(import_module(module.name)).values():
            if isinstance(owner, type) and owner.__module__ == module.name:
                keys = vars(owner).get("BINDINGS", ())
                named = {key.action for key in keys if key.tooltip or key.show}
                unnamed += [(owner.__name__, key.key) for key in keys if key.action not in named]
    assert unnamed == []
