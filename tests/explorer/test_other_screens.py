"""The explorer's job carries on under the screens that run GAs of their own."""

from functools import partial

import pytest
from textual.app import wait_for_idle

from explorer_kit import GARL, exploring, new_session

# It notes when two runs overlap, which a GA with one scratch file could not bear.
SCRIPT = """\
flock -n -E 9 lock sleep 0.005
[ $? = 9 ] && touch overlapped
[ $(($2 % 40)) -lt "$1" ] && echo '{"success": true}' || echo '{"success": false}'
"""
COMMAND = "sh ga.sh {size} {seed}"
ENDLESS = {"method": "pb", "max_size": 40, "tolerance": 1, "target": 0.5, "delta": 1e-9, "seed": 1}


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """After a key the pilot waits for the process to fall idle, which a running job prevents."""
    monkeypatch.setattr("textual.app.wait_for_idle", partial(wait_for_idle, max_sleep=0.05))


async def test_a_race_a_fork_and_a_study_take_turns_with_the_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ga.sh").write_text(SCRIPT)
    (tmp_path / "study.toml").write_text(f'[[gas]]\nname = "mine"\ncommand = "{COMMAND}"\n')
    async with exploring(new_session(ENDLESS | {"command": COMMAND}, tmp_path)) as user:
        job = user.explorer.player

        async def both_advance(other_runs):
            before = job.snapshot.runs, other_runs()
            await user.until(lambda: job.snapshot.runs > before[0] + 3 and other_runs() > before[1])
            await user.press("escape")
            await user.until(lambda: getattr(user.app.screen, "player", None) is job)

        await user.press("space", "r")
        await user.sees("Press space to start")
        await user.press("e")
        await both_advance(lambda: user.app.screen.run)
        await user.press("w")
        await user.sees("What if")
        await user.press("left", "enter")
        fork = (await user.reaches_explorer()).player
        await user.press("space")
        await both_advance(lambda: fork.snapshot.runs)
        await user.press("C")
        await user.sees("Run a study")
        await user.fill(study="study.toml")
        await user.press("enter")
        await user.sees("Proven so far")
        study = user.app.screen.study
        await both_advance(lambda: study.runner.states[0].runs)
        await user.until(study.ended.is_set)
        runs = job.snapshot.runs
        await user.until(lambda: job.snapshot.runs > runs)  # The workers are still open.
    assert not (tmp_path / "overlapped").exists()


async def test_a_fork_of_a_running_job_keeps_its_guarantee_and_follows_its_parent():
    async with exploring(new_session(GARL)) as user:
        job = user.explorer.player
        await user.press("space", "w")
        shown = await user.sees("What if")
        runs = job.snapshot.runs
        await user.until(lambda: job.snapshot.runs > runs + 2)
        assert "Best guess" not in shown  # Later outcomes would be hindsight.
        await user.fill(window="2")
        await user.press("enter")
        fork = (await user.reaches_explorer()).player.session
        assert fork.state.guaranteed and len(fork.runs) <= runs
        job.to_the_end()
        await user.sees("parent: answer 35")


async def test_a_new_job_in_place_of_a_fork_pauses_the_parent_too():
    async with exploring(new_session(GARL)) as user:
        job = user.explorer.player
        await user.press("minus", "minus", "minus", "space", "w")
        await user.sees("What if")
        await user.press("left", "enter")
        await user.reaches_explorer()
        await user.press("n")
        await user.sees("New job")
        assert job.snapshot.playing
        await user.press("enter")
        await user.until(lambda: not job.snapshot.playing)
        assert not job.snapshot.finished
