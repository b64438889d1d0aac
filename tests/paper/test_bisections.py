from statistics import fmean

import pytest

from paper_methods_kit import play, tell
from popsizer.curves import Logistic
from popsizer.methods.mean_bisection import expected_bisection
from popsizer.methods.precise_bisection import decision_residual
from popsizer.methods.sizer import Sizer


def test_the_residual_of_one_decision():
    goal = Sizer(method="pb", max_size=200).goal
    assert (1 - decision_residual(goal) / 2) ** 8 == pytest.approx(0.95)


def test_pb_moves_the_right_end_on_success_and_the_left_on_failure():
    sizer = Sizer(method="pb", max_size=200)
    # 0.9^(successes + 1) falls under δ′ = 0.01278 at 41 successes.
    assert tell(sizer, 100, "+" * 41) == [False] * 40 + [True]
    assert sizer.method.view().bracket == (0, 100)
    # One failure leaves 1 − 0.1² = 0.99, over 1 − δ′.
    assert tell(sizer, 50, "-") == [True]
    assert sizer.method.view().bracket == (50, 100)
    assert sizer.method.view().decisions == (
        "size 100 is large enough (41 of 41)",
        "size 50 is too small (0 of 1)",
    )
    tell(sizer, 75, "++")
    (gauge,) = sizer.method.gauges()
    assert gauge.value == pytest.approx(0.9**3)
    assert gauge.low_threshold == pytest.approx(1 - gauge.threshold)


def test_pb_answers_with_the_middle_of_its_last_bracket():
    sizer = Sizer(method="pb", max_size=200)
    runs = play(sizer, lambda size: size >= 33)
    assert list(dict(runs)) == [100, 50, 25, 37, 31, 34]
    assert sizer.verdict()[:2] == ("found", 32)


@pytest.mark.parametrize("target", [0.001, 0.999])
def test_pb_is_not_decided_by_its_flat_prior(target):
    sizer = Sizer(method="pb", max_size=200, target=target)
    assert tell(sizer, 100, "+" if target > 0.5 else "-") == [False]


@pytest.mark.parametrize("method", ["pb", "bisection"])
def test_the_ceiling_is_tried_before_an_answer_leans_on_it(method):
    reachable, beyond = Sizer(method=method, max_size=200), Sizer(method=method, max_size=200)
    assert play(reachable, lambda size: size >= 200)[-1] == (200, True)
    assert reachable.verdict()[:2] == ("found", 198)
    assert play(beyond, lambda size: size >= 201)[-1] == (200, False)
    assert beyond.verdict()[:2] == ("out_of_range", None)


def test_a_round_is_left_once_it_is_decided():
    sizer = Sizer(method="bisection", max_size=200, round_runs=5, round_threshold=2)
    assert tell(sizer, 100, "+-++") == [False, False, False, True]
    assert tell(sizer, 50, "---") == [False, False, True]
    assert sizer.ask() == 75


def test_the_answer_is_the_mean_of_the_bisections():
    sizer = Sizer(
        method="bisection", max_size=16, tolerance=4, round_runs=2, round_threshold=1, bisections=2
    )
    for size, outcomes in [(8, "++"), (4, "++"), (8, "+-"), (12, "++")]:
        assert sizer.ask() == size
        tell(sizer, size, outcomes)
    assert sizer.method.results == [2, 10]
    assert sizer.verdict()[:2] == ("found", 6)


def test_each_earlier_run_counts_in_one_round_only():
    sizer = Sizer(method="pb", max_size=200)
    tell(sizer, 100, "+" * 25)
    sizer.change(sizer.goal.changed(method="bisection"))
    runs = play(sizer, lambda size: size >= 33)
    assert runs.count((100, True)) == 10 * 10 - 25


def test_expectation_by_hand():
    goal = Sizer(method="bisection", max_size=4, round_runs=2, round_threshold=1).goal
    # Size n passes with chance (n/4)². Size 0 cannot be run, so that leaf gives 1.
    chances = {1: 1 / 4, 2: 3 / 4 * 9 / 16, 3: 3 / 4 * 7 / 16}
    size = sum(n * chance for n, chance in chances.items())
    assert expected_bisection(goal, lambda n: n / 4) == pytest.approx((size, size / 4))


def test_expectation_agrees_with_simulation():
    sizer = Sizer(method="bisection", max_size=150, tolerance=1, bisections=700)
    curve = Logistic(5.41, 38)
    play(sizer, curve.rate)
    expected = expected_bisection(sizer.goal, curve.rate)
    assert len(sizer.method.results) == 700
    assert fmean(sizer.method.results) == pytest.approx(expected.size, abs=0.6)
    assert fmean(map(curve.rate, sizer.method.results)) == pytest.approx(expected.rate, abs=0.008)
