import shutil

import popsizer
from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.driver.background import BackgroundDriver
from popsizer.driver.driver import Driver
from popsizer.session.listing import list_sessions
from popsizer.session.session import Session
from popsizer_sessions.lock import stop_writer

SCRIPT = """\
echo run >> calls
[ -e broken ] && { printf '[bold]no \\033[2Jlicence\\n' >&2; exit 7; }
[ "$1" -ge 20 ] && echo '{"success": true}' || echo '{"success": false}'
"""
COMMAND = {"command": "sh ga.sh {size} {seed}", "seed": 1, "deterministic": True}


def command_session(folder, runs):
    (folder / "ga.sh").write_text(SCRIPT)
    path = saved_session(COMMAND, runs, folder)
    (folder / "calls").unlink()
    return path


async def test_a_foreign_session_runs_nothing_until_its_command_is_approved(tmp_path, home):
    path = command_session(tmp_path, runs=3)
    shutil.rmtree(home / "trusted")
    async with exploring(Session.read(path)) as user:
        await user.press("left", "right", "right")
        await user.sees("Run this session's code?", "sh ga.sh {size} {seed}")
        await user.press("enter", "space", "escape", "e")
        await user.sees("Run this session's code?")
        await user.press("n")
        assert not (tmp_path / "calls").exists()
        await user.press("right")
        await user.sees("Run this session's code?")
        await user.press("y")
        await user.sees("Run 4:")
    assert (tmp_path / "calls").exists()


async def test_a_crash_pauses_with_its_cause_and_a_fix_carries_on(tmp_path):
    path = command_session(tmp_path, runs=3)
    (tmp_path / "broken").touch()
    async with exploring(Session.read(path)) as user:
        await user.press("space")
        await user.sees("Paused by an error", "status 7", "[bold]no ")
        assert "\x1b" not in user.text
        await user.press("escape")
        await user.sees("paused by error", "! error")
        assert len(user.session.runs) == 3
        (tmp_path / "broken").unlink()
        await user.press("exclamation_mark", "y")
        await user.sees("Answer:")


async def test_the_runs_of_a_changed_subject_are_mixed_only_on_request(tmp_path):
    path = command_session(tmp_path, runs=3)
    (tmp_path / "ga.sh").write_text(SCRIPT + "# edited\n")
    async with exploring(Session.read(path)) as user:
        await user.press("space")
        await user.sees("The subject has changed", "ga.sh")
        assert not (tmp_path / "calls").exists()
        await user.press("y")
        await user.sees("Answer:", "are mixed")


async def test_a_running_session_is_followed_taken_over_and_halted():
    other = BackgroundDriver(Driver(new_session(GARL)))
    other.step()
    other.wait_for_rest()
    path = other.session.path
    try:
        async with exploring(Session.read(path)) as user:
            await user.sees("following", "T take over", "Run 1:")
            other.step()
            await user.sees("Run 2:")
            await user.press("T")
            await user.sees("Answer:")
            assert other.snapshot.closed
            assert stop_writer(path)
            await user.until(lambda: not user.session.is_writer or user.session.path != path)
            await user.press("c", "e")
            await user.sees("Certified", "With confidence")
    finally:
        other.stop()
        other.join()


async def test_a_session_that_is_only_watched_cannot_be_run():
    path = saved_session(CURVE, runs=5)
    before = path.read_bytes()
    async with exploring(Session.read(path), watch_only=True) as user:
        await user.press("right", "e", "h", "a", "d", "n", "left")
        await user.sees("run 4 of 5")
    assert path.read_bytes() == before


async def test_runs_that_are_all_alike_prove_nothing_until_that_is_said_to_be_meant(tmp_path):
    (tmp_path / "ga.py").write_text("def run(size, seed):\n    return size >= 70, size\n")
    async with exploring(new_session({"function": "ga.py:run", "seed": 1}, tmp_path)) as user:
        await user.press("space")
        await user.sees("The runs are all alike", "y does that")
        await user.press("escape")
        await user.sees("with no guarantee")
        assert "% sure" not in user.text and "Answer:" not in user.text
        await user.press("exclamation_mark", "y")
        await user.sees("Answer:", "95% sure")


async def test_imported_runs_are_given_their_ga_and_a_budget(tmp_path):
    (tmp_path / "ga.py").write_text(
        "import random\ndef run(size, seed):\n    return random.Random(seed).random() < size / 40\n"
    )
    (tmp_path / "old.csv").write_text("size,successes,runs\n20,15,30\n60,30,30\n")
    path = popsizer.import_runs(tmp_path / "old.csv", name="old", seed=1).session
    async with exploring(Session.read(path)) as user:
        await user.sees("press a to name your GA")
        await user.press("a")
        await user.fill(function=f"{tmp_path}/ga.py:typo", budget="10runs")
        await user.press("enter")
        await user.sees("Paused by an error", "'typo'")
        await user.press("escape", "a")
        await user.fill(function=f"{tmp_path}/ga.py:run")
        await user.press("enter")
        await user.sees("run 70", "finished", "budget")
    assert not Session.read(path).needs_approval
    assert list_sessions()[0].subject.endswith("ga.py:run")
