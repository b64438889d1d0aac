import pytest

from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.session.session import Session
from popsizer.stats.intervals import interval


def outcomes(session):
    return [run[:3] for run in session.runs]


async def test_stepping_and_playing_give_the_runs_of_a_headless_sizing():
    expected = Session.read(saved_session(GARL))
    async with exploring(new_session(GARL)) as user:
        await user.sees("GARL", "paused", "Press space")
        await user.press("right")
        await user.sees(f"Run 1: size {expected.runs[0].size} succeeded.")
        await user.press("h")
        await user.sees("Hand-over")
        await user.press("space")
        await user.sees("▶ 20/s", "space pause")
        await user.press("e")
        await user.sees(f"Answer: {expected.result().size}", "finished", "space replay")
    assert outcomes(user.app.players[0].session) == outcomes(expected)


async def test_rewinding_shows_the_past_and_leaves_the_file_alone():
    path = saved_session(GARL)
    before, runs = path.read_bytes(), Session.read(path).runs
    async with exploring(Session.read(path), size=(120, 30)) as user:
        await user.press("left")
        await user.sees(f"run {len(runs) - 1} of {len(runs)}", "Best guess")
        await user.press("g", "6", "0", "enter")
        await user.sees("Run 60:")
        size = runs[59].size
        there = [run.success for run in runs[:60] if run.size == size]
        low, high = interval(sum(there), len(there))
        await user.sees(f"{size} {sum(there)} {there.count(False)} ", f"{low:.2f}–{high:.2f}")
        await user.press("i")
        await user.sees(
            "Bayes 95%", "{:.2f}–{:.2f}".format(*interval(sum(there), len(there), "bayes"))
        )
        await user.press("H")
        await user.sees("Hand-over")
        await user.press("home")
        await user.sees("run 0 of")
        await user.press("space")
        await user.until(lambda: user.explorer.moment.frame.run > 1)
        await user.press("end")
        await user.sees("Answer:")
    assert path.read_bytes() == before


async def test_one_key_certifies_a_garl_session_and_a_form_tightens_it():
    path = saved_session(GARL)
    earlier = Session.read(path).runs
    async with exploring(Session.read(path), size=(120, 40)) as user:
        await user.press("c")
        await user.sees("Certified", "Progress", "Likely", "not yet ruled out")
        await user.press("e")
        await user.sees("Answer:", "With confidence 95%")
        await user.press("a")
        await user.fill(tolerance="0")
        await user.sees("tolerance must be")
        await user.fill(tolerance="3")
        await user.press("enter")
        await user.sees("to within 3", "Best guess")
        await user.press("e")
        await user.sees("Answer:")
    later = Session.read(path)
    low, high = later.result().interval
    assert later.runs[: len(earlier)] == earlier
    assert high - low <= 6


async def test_a_spent_budget_can_be_raised():
    async with exploring(Session.read(saved_session(CURVE | {"max_runs": 5}))) as user:
        await user.sees("Undecided", "Press a")
        await user.press("a")
        await user.fill(max_runs="8")
        await user.press("enter")
        await user.sees("Run 8:", "Undecided")


async def test_manual_outcomes_can_be_entered_and_undone():
    async with exploring(new_session({"manual": True, "seed": 1})) as user:
        await user.sees("Run your GA at size 16")
        await user.press("space", "right", "e", "x", "y")
        await user.sees("Run 2:", "succeeded")
        await user.press("u")
        await user.sees("Run 1: size 16 failed")
        await user.press("x")
        await user.sees("Run 2:")
        path = user.session.path
    assert [run.success for run in Session.read(path).runs] == [False, False]


@pytest.mark.parametrize(
    ("method", "phrases"),
    [("pb", ["Sizes left", "P(p<p*)", "large enough"]), ("bisection", ["Sizes left", "passes if"])],
)
async def test_the_bisections_show_their_own_figures(method, phrases):
    path = saved_session(GARL | {"method": method}, runs=90)
    async with exploring(Session.read(path), size=(120, 40)) as user:
        await user.sees("Run 90:", *phrases)


async def test_looking_back_never_pauses_a_running_job():
    async with exploring(new_session(CURVE | {"tolerance": 1})) as user:
        player = user.explorer.player
        await user.press("minus", "space")
        await user.until(lambda: player.snapshot.runs > 3)
        await user.press("left", "home", "space", "space", "plus", "pageup", "H", "right")
        await user.sees("looking back, job runs on")
        shown, runs = player.run, player.snapshot.runs
        await user.until(lambda: player.snapshot.runs > runs + 1)
        assert player.run == shown
        await user.press("end", "right", "h")
        assert player.snapshot.playing and player.snapshot.speed == 10
        await user.press("home", "P")
        assert not player.snapshot.playing


async def test_rows_plots_and_the_palette_answer():
    async with exploring(Session.read(saved_session(GARL, runs=100)), (120, 40)) as user:
        dashboard = user.explorer.dashboard
        await user.until(lambda: dashboard.plots["sizes"].lines)
        row = "".join(text for text, _ in dashboard.bars.lines[-1])
        await user.pilot.click(dashboard.bars, offset=(9, len(dashboard.bars.lines)))
        await user.sees(f"Size {row[2:].split()[0]}")
        await user.pilot.click(dashboard.plots["sizes"], offset=(23, 4))
        await user.until(lambda: 45 <= user.explorer.moment.frame.run <= 55)
        await user.press("ctrl+p", *"newest")
        await user.until(lambda: "Go to the newest" in user.text and "Zoom" not in user.text)
        await user.press("enter")
        await user.sees("Run 100:")


async def test_a_fork_is_drawn_over_its_parent_and_says_what_the_change_did():
    parent = Session.read(saved_session(CURVE | {"tolerance": 10}))
    async with exploring(parent.fork(5, tolerance=15), (120, 30)) as user:
        await user.sees("What if tolerance 10 to 15, from run 5", "fork over its parent")
        await user.press("e")
        await user.sees("Answer:", "The change", "With no guarantee")
        more = len(user.session.runs) - len(parent.runs)
        cost = f"cost {more:,} run" if more > 0 else f"saved {-more:,} run"
        await user.sees(cost if more else "took as many runs")
        assert "confidence" not in user.text and "% sure" not in user.text
