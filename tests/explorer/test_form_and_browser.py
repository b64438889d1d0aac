from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.driver.driver import Driver
from popsizer.session.session import Session


async def test_the_form_refuses_in_place_and_then_starts_the_job():
    async with exploring(new_session(GARL), size=(80, 24)) as user:
        await user.press("n")
        await user.sees("New job", "[curve]", "[certified]")
        assert "min-size" not in user.text
        await user.fill(target="1.5")
        await user.sees("! target must be a number above 0 and below 1")
        await user.fill(target="0.8", curve="missing.csv")
        await user.press("enter")
        await user.sees("Cannot read")
        await user.fill(curve="logistic:2,40", name="my job", min_size="7")
        await user.press(*["down"] * 5, "right")
        await user.sees("[garl]", "max-size")
        assert "! method" not in user.text
        await user.press("enter")
        await user.sees("method garl needs max-size")
        await user.press("9", "0", "enter")
        await user.sees("GARL · logistic:2,40", "80% success", "Press space")
        goal = user.session.job.goal
        assert (goal.max_size, goal.min_size, user.session.name) == (90, 7, "my job")


async def test_the_form_tries_a_command_and_keeps_no_session_of_it(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-ga").touch()
    built_in = {"ga": "sga", "problem": "onemax", "length": 50}
    async with exploring(Session.read(saved_session(built_in, runs=1))) as user:
        await user.press("n", "right", "right")
        await user.sees("[command]", '{"success": true')
        assert "Say which" not in user.text
        await user.press("down", *"./m", "right")
        await user.until(lambda: "./my-ga" in user.text)
        await user.fill(
            command="echo [b]best {size} {seed} {rate}",
            params="rate=0.5",
            fitness=r"best (\d+)",
            optimum="16",
        )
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
        await user.sees("That did not work")
        await user.press("escape", "slash", *"4,77")
        await user.sees("1 of 1 session")
        await user.press("enter")
        await user.sees("logistic:4,77", "Run 7:")


async def test_the_browser_previews_marks_forks_renames_and_deletes(home):
    parent = Session.read(saved_session(GARL, runs=9))
    parent.rename("first")
    with Driver(parent.fork(4, alpha=0)) as driver:
        driver.step()
    async with exploring(new_session(GARL), size=(100, 30)) as user:
        await user.press("o")
        await user.sees("└ fork", "alpha 0.1 to 0, from run 4 of first", "● seen")
        await user.press("n")
        await user.fill(name="first")
        await user.press("enter")
        await user.sees("! ")
        await user.fill(name="second")
        await user.press("enter")
        await user.sees("└ fork second")
        await user.press("d", "enter", "escape")
        assert len(list(home.glob("*.popsizer"))) == 2
        await user.press("d", "y")
        await user.sees("1 of 1 session")
    assert [path.stem for path in home.glob("*.popsizer")] == ["first"]
