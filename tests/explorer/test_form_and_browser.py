from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.session.session import Session


async def test_the_form_refuses_in_place_and_then_starts_the_job():
    async with exploring(new_session(GARL), size=(80, 24)) as user:
        await user.press("n")
        await user.sees("New job", "[curve]", "[certified]")
        await user.fill(target="1.5")
        await user.sees("! --target must be a number above 0 and below 1")
        await user.fill(target="0.8", curve="missing.csv")
        await user.press("enter")
        await user.sees("Cannot read")
        await user.fill(curve="logistic:2,40")
        await user.press("down", "down", "right")
        await user.sees("[garl]", "--method garl needs --max-size")
        await user.press("enter", "9", "0", "enter")
        await user.sees("GARL · logistic:2,40", "target 0.8", "Press space")
        assert user.session.job.goal.max_size == 90


async def test_the_form_tries_a_command_and_keeps_no_session_of_it(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    built_in = {"ga": "sga", "problem": "onemax", "length": 50}
    async with exploring(Session.read(saved_session(built_in, runs=1))) as user:
        await user.press("n", "right", "right")
        await user.sees("[command]", "Say which command")
        await user.fill(command="echo [b]best {size} {seed}", fitness=r"best (\d+)", optimum="16")
        assert "length" not in user.app.screen.values()
        await user.press("ctrl+t")
        await user.sees("Ran:", "[b]best 16", "Read: success")
    assert len(list(home.glob("*.popsizer"))) == 1


async def test_the_browser_filters_reports_damage_and_opens(home):
    saved_session(CURVE | {"curve": "logistic:4,77"}, runs=7)
    saved_session(GARL)
    (home / "junk.popsizer").write_bytes(b"not a session")
    async with exploring(new_session(GARL), size=(80, 24)) as user:
        await user.press("o")
        await user.sees("1 of 3 sessions", "unreadable", "found", "unfinished")
        await user.press("enter")
        await user.until(lambda: user.app.screen.detail.tone == "bold error")
        await user.press("slash", *"4,77")
        await user.sees("1 of 1 session")
        await user.press("enter")
        await user.sees("logistic:4,77", "Run 7:")
