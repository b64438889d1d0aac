import math
import random
from collections import Counter

import pytest

from paper_methods_kit import play, tell
from popsizer.curves import Logistic
from popsizer.job.goal import Goal
from popsizer.methods.garl_grid import grid, handover_cost
from popsizer.methods.sizer import Sizer


def garl(**options):
    return Sizer(**{"method": "garl", "max_size": 200, "alpha": 0} | options)


def column(sizer, heading):
    return next(c.values for c in sizer.method.view().columns if c.heading == heading)


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"max_size": 200}, tuple(range(0, 201, 10))),
        ({"max_size": 30, "tolerance": 3.75}, (0, 8, 15, 22, 30)),
        ({"max_size": 25, "tolerance": 5}, (0, 10, 20, 25)),
        ({"max_size": 3}, (0, 1, 2, 3)),
        ({"max_size": 4, "tolerance": 50}, (0, 4)),
        ({"max_size": 45, "tolerance": 5, "min_size": 21}, (20, 30, 40, 45)),
        ({"max_size": 27, "tolerance": 5, "size_step": 4}, (0, 8, 16, 24)),
    ],
)
def test_bars_are_twice_the_tolerance_apart(options, sizes):
    assert grid(Goal.from_options({"method": "garl"} | options)) == sizes


def test_smoothing_pools_three_bars_and_is_cut_at_the_ends():
    sizer = garl(prior_weight=2)
    tell(sizer, 180, "++-")
    smoothed = column(sizer, "p̃")
    assert smoothed[170] == pytest.approx((2 * (0.8 + 0.85 + 0.9) + 2) / 9)
    assert smoothed[160] == pytest.approx(0.8)
    assert smoothed[200] == pytest.approx((0.95 + 1) / 2)
    assert smoothed[0] == pytest.approx(0.05 / 2)


def test_a_wider_window_and_weighted_neighbours():
    sizer = garl(window=2, neighbour_weight=0.5)
    tell(sizer, 100, "+")
    assert column(sizer, "p̃")[120] == pytest.approx((2.5 * 0.6 + 0.25) / 2.75)
    assert column(sizer, "p̃")[130] == pytest.approx(0.65)


def test_it_starts_where_the_prior_meets_the_target():
    assert garl().ask() == 180
    assert garl(prior="logistic:10,58").ask() == 80


def test_a_change_of_the_greedy_bar_is_a_hand_over():
    sizer = garl()
    assert tell(sizer, 180, "+") == [True]
    assert sizer.method.reason().startswith("Hand-over 180 → 170")
    assert "p̃(180)=0.925" in sizer.method.reason()
    assert tell(sizer, 170, "+") == [False]
    assert sizer.ask() == 170


def test_alpha_steps_go_to_each_neighbour_and_leave_the_greedy_bar():
    sizers = [garl(alpha=0.2, seed=seed) for seed in range(600)]
    asked = Counter(sizer.ask() for sizer in sizers)
    assert asked == pytest.approx({170: 120, 180: 360, 190: 120}, abs=35)
    assert {sizer.method.focus() for sizer in sizers} == {180}


def test_termination_probability_by_hand():
    # The prior adds a whole success to bar 20 and half of each outcome to bar 10.
    sizer = garl(max_size=20, tolerance=5, prior_weight=2)
    tell(sizer, 10, "-")
    tell(sizer, 20, "+++")
    below_at_10 = 1 - 0.1**4 - 4 * 0.9 * 0.1**3  # I(2, 3)
    assert column(sizer, "chance") == pytest.approx({0: 1 - below_at_10, 10: below_at_10 - 0.9**6})
    assert column(sizer, "rate")[10] == 0.5
    assert sizer.knowledge.bars() == [(10, 0, 1), (20, 3, 0)]


def test_a_reversed_pair_shows_zero():
    sizer = garl()
    tell(sizer, 30, "+" * 9)
    tell(sizer, 40, "-")
    assert column(sizer, "chance")[30] == 0


def test_it_stops_at_the_first_run_that_passes_term():
    sizer = garl(max_size=10, tolerance=5)
    # Size 0 is known, so the chance is 1 − 0.9^(successes + 2), which passes 0.95 at 27.
    assert play(sizer, lambda size: 1) == [(10, True)] * 27
    assert sizer.verdict()[:2] == ("found", 5)


def test_a_heavy_prior_alone_is_no_answer():
    sizer = garl(prior="logistic:1,33", prior_weight=1e6, max_runs=50)
    play(sizer, lambda size: 0)
    assert sizer.verdict().status == "undecided"


def test_runs_between_bars_steer_but_do_not_count_in_term():
    sizer = garl()
    before = column(sizer, "chance")
    tell(sizer, 43, "+" * 100)
    assert column(sizer, "chance") == before
    assert column(sizer, "p̃")[40] == pytest.approx(100.6 / 103)


def test_the_ranking_agrees_with_a_plain_search():
    sizer, draw = garl(alpha=0.3, window=2, neighbour_weight=0.7), random.Random(3)
    for _ in range(200):
        size = sizer.method.ask()
        tell(sizer, size, "+" if draw.random() < Logistic(9, 70).rate(size) else "-")
        smoothed = column(sizer, "p̃")
        assert sizer.method.focus() == min(
            smoothed, key=lambda n: round(abs(smoothed[n] - 0.9), 10)
        )


def test_predicted_hand_over_cost():
    goal = garl(prior_weight=2).goal
    assert handover_cost(goal, 100, 1.0) == pytest.approx(3 * 2 * (0.9 - 0.45) / 0.1)
    assert handover_cost(goal, 30, 0.85) == math.inf


def test_a_ceiling_that_falls_short_is_pointed_out_but_ends_nothing():
    sizer = garl()
    for _ in range(300):
        tell(sizer, sizer.ask(), "+-" if sizer.ask() == 200 else "-")
    assert sizer.verdict() is None
    assert "largest size seems to fall short" in sizer.method.reason()
