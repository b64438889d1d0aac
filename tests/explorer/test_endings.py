"""How a session's ending is drawn, where its runs alone don't tell it."""

import time
from dataclasses import replace

from explorer_kit import CURVE, GARL, exploring, new_session, saved_session
from popsizer.driver.driver import Driver
from popsizer.session.listing import describe
from popsizer.session.session import Session
from popsizer_tui.handouts.handout import session_page


async def test_a_saved_answer_stands_where_todays_method_would_go_on():
    session = Session.read(saved_session(CURVE, runs=40))
    saved = replace(session.result(), status="found", size=33, interval=(30, 36), message="So.")
    session.claim(lambda: None)
    session.record(["result", saved.to_json()])
    session.close()
    async with exploring(Session.read(session.path)) as user:
        await user.sees("Answer: 33", "Proven 30 to 36", "An earlier version", "finished")
        await user.press("left")
        await user.sees("Run 39:", "is next")


async def test_a_hump_under_the_target_shows_how_far_short_it_falls(tmp_path):
    (tmp_path / "c.csv").write_text("size,rate\n1,0\n20,0\n30,0.6\n50,0.6\n70,0\n")
    session = Session.read(saved_session({"curve": "c.csv", "seed": 1}, directory=tmp_path))
    size, successes, failures = max(session.result().bars, key=lambda bar: bar.runs)
    async with exploring(session, size=(80, 24)) as user:
        await user.sees("Why no size was found", f"size {size} ")
        await user.sees(f"░ {successes} of {successes + failures} ")
    assert describe(session.path).estimate is None


async def test_the_first_screen_has_the_budget_and_makes_no_blind_guess():
    session = new_session({"curve": "logistic:3.8,23.67", "budget": "150runs"})
    async with exploring(session, size=(80, 24)) as user:
        await user.sees("budget 150 runs", "no guess yet")
        assert "Best guess:" not in user.text and "fitted" not in user.text
        await user.press("a")
        await user.sees("tolerance such as 5 or 10%")


def test_the_handout_of_a_fork_with_no_guarantee_claims_no_confidence():
    fork = Session.read(saved_session(CURVE | {"tolerance": "50%"})).fork(10, tolerance="40%")
    with Driver(fork) as driver:
        driver.run()
    page = session_page(fork)
    assert "no guarantee" in page
    assert "% sure" not in page and "confidence 95%" not in page


async def test_a_fork_with_no_guarantee_is_not_offered_one():
    fork = Session.read(saved_session(GARL, runs=5)).fork(2, window=2)
    fork.origin = None  # as in the first release, which recorded no parent
    async with exploring(fork) as user:
        await user.press("e")
        await user.sees("Answer:", "Press a")


def test_a_pause_is_not_charged_to_a_time_budget(monkeypatch):
    session, clock = new_session(CURVE | {"budget": "1h"}), time.monotonic
    with Driver(session) as driver:
        driver.step()
        driver.rest()
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 7200)
        driver.step()
        assert sum(run.elapsed for run in session.runs) < 3600
        assert session.result().status == "unfinished"
