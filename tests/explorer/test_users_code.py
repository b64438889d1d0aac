import shutil

from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.driver.background import BackgroundDriver
from popsizer.driver.driver import Driver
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
