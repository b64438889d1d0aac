"""What must hold for all three of the paper's methods."""

import random

import pytest

from paper_methods_kit import METHODS, PROTOTYPE, play, repeat_case, tell
from popsizer.curves import Logistic
from popsizer.methods.sizer import Sizer

pytestmark = pytest.mark.parametrize("method", METHODS)
CURVE = Logistic(3.8, 23.67)
REPEATS = 120


@pytest.mark.parametrize("case", [(0.93, 1.30, 8.55), (0.9, 3.80, 23.67), (0.9, 7.58, 60.37)])
@pytest.mark.slow
def test_medians_and_error_rates_match_the_prototype(method, case):
    expected_median, expected_wrong = PROTOTYPE[case][METHODS.index(method)]
    runs, wrong = repeat_case(method, case, repeats=REPEATS, max_runs=3 * expected_median)
    assert runs == pytest.approx(expected_median, rel=0.3 if method == "pb" else 0.1)
    assert wrong == pytest.approx(expected_wrong, abs=0.02 + 3 * (expected_wrong / REPEATS) ** 0.5)


def test_a_step_is_found_on_any_grid(method):
    draw = random.Random(1)
    for _ in range(60):
        step, smallest = draw.choice([1, 1, 2, 7]), draw.choice([1, 1, 4, 23])
        largest = smallest + step - 1 + draw.choice([0, 1, 2, 9, 41, 97])
        tolerance = draw.choice([0.5, 1, 2.5, 5, 60])
        sizer = Sizer(
            method=method, size_step=step, min_size=smallest, max_size=largest, tolerance=tolerance
        )
        true_size = draw.choice(sizer.goal.sizes)
        runs = play(sizer, lambda size, true_size=true_size: size >= true_size)
        answer = sizer.verdict().size
        assert {answer, *dict(runs)} <= set(sizer.goal.sizes)
        # The paper rounds a middle down, which may cost half a size.
        assert abs(answer - true_size) <= sizer.goal.slack(true_size) + 0.5


@pytest.mark.parametrize("target", [0.001, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("max_size", [1, 7, 200])
def test_a_ga_that_never_succeeds_gets_no_answer(method, target, max_size):
    sizer = Sizer(method=method, target=target, max_size=max_size, max_runs=300)
    play(sizer, lambda size: 0)
    assert sizer.verdict().status in ("undecided", "out_of_range")
    assert sizer.verdict().size is None


def test_replays_and_copies_arrive_where_the_live_method_was(method):
    live, replayed = (Sizer(method=method, max_size=200, seed=5) for _ in range(2))
    draw = random.Random(2).random
    while (size := live.ask()) is not None:
        assert len(live.method.reason()) <= 150
        assert all(len(gauge.text) <= 40 for gauge in live.method.gauges())
        tell(live.copy(), size, "--")
        mark = "+" if draw() < CURVE.rate(size) else "-"
        assert tell(live, size, mark) == tell(replayed, size, mark)
    assert live.verdict() == replayed.verdict()
    assert live.method.view() == replayed.method.view()


def test_a_restart_on_its_own_runs_needs_few_more(method):
    sizer = Sizer(method=method, max_size=200, seed=1)
    first = play(sizer, lambda size: size >= 33)
    sizer.change(sizer.goal.changed(tolerance=5.001))
    assert len(play(sizer, lambda size: size >= 33)) < len(first) / 10
    assert abs(sizer.verdict().size - 33) <= 5


def test_outcomes_at_any_size_are_taken(method):
    sizer = Sizer(method=method, max_size=200, min_size=10)
    for size in (1, 10, 77, 200, 5000):
        tell(sizer, size, "+" if size >= 33 else "-")
    play(sizer, lambda size: size >= 33)
    assert abs(sizer.verdict().size - 33) <= 5
