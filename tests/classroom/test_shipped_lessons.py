"""Each lesson shows what its captions say. Figures are checked against the runs themselves."""

import math
from statistics import fmean

import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

from popsizer.classroom.lessons.lesson import find_lesson, shelf
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer.classroom.lessons.wording import parse_reference
from popsizer.curves import Logistic

SGA = Logistic(3.80, 23.67)
CAPTION_AT_80_COLUMNS = 4 * 74


@pytest.fixture
def play(home):
    def scenes(name):
        played = list(LessonRunner(find_lesson(name), workers=1).scenes())
        for scene in played:
            assert scene.reached and "(none)" not in scene.caption
            assert len(scene.caption) <= CAPTION_AT_80_COLUMNS
        assert list(home.iterdir()) == []
        return played

    return scenes


def said(scene, figure):
    return scene.values[parse_reference(figure)]


def outcomes(scene, size):
    return [run.success for run in scene.history.runs if run.size == size]


def test_every_lesson_is_tested_here():
    assert all(f"test_{name.replace('-', '_')}" in globals() for name in shelf())


def test_intervals(play):
    opening, ten, coverage, fifty = play("intervals")
    rate = SGA.rate(35)
    assert said(opening, "true_rate") == rate
    assert outcomes(ten, 35) == [True] * 10 and said(ten, "wald") == (1, 1)
    assert said(ten, "wilson") == pytest.approx(proportion_confint(10, 10, method="wilson"))
    ends = [proportion_confint(k, 10, method="normal") for k in range(11)]
    exact = sum(binom.pmf(k, 10, rate) for k, (low, high) in enumerate(ends) if low <= rate <= high)
    assert said(coverage, "wald_coverage") == pytest.approx(exact) and exact < 0.5
    assert said(coverage, "clopper_pearson_coverage") > said(coverage, "wilson_coverage") > 0.9
    low, high = said(fifty, "wilson")
    assert low < 0.9 < high and high - low < 0.5 * (1 - said(ten, "wilson")[0])


def test_bisection_bias(play):
    opening, _, _, shallow, steep, closing = play("bisection-bias")
    aim = said(opening, "target")
    assert aim**10 == pytest.approx(0.5, abs=0.001)
    for scene, curve in ((shallow, SGA), (steep, Logistic(1.23, 7.19))):
        answers = scene.tally.answers
        assert abs(fmean(answers) - said(scene, "expected_size")) < 3 * said(
            scene, "standard_error"
        )
        rate = fmean(map(curve.rate, answers))
        assert rate == pytest.approx(said(scene, "expected_rate"), abs=0.01)
        assert rate == pytest.approx(said(scene, "mean_rate")) and rate < aim - 0.01
    assert said(steep, "expected_rate") < said(shallow, "expected_rate") - 0.02
    assert [round(said(scene, "expected_size")) for scene in (shallow, steep)] == [34, 10]
    assert said(closing, "shallow.true_rate(34)") - said(closing, "true_rate(10)") > 0.02


def test_stall(play):
    opening, arrival, wandering, end, cured, usual = play("stall")
    assert arrival.run < 100 and said(arrival, "true_rate") == pytest.approx(0.9, abs=0.002)
    assert abs(said(arrival, "focus") - said(opening, "true_size")) <= said(opening, "tolerance")
    assert 0.1 < said(wandering, "gauge") < 0.9 < said(wandering, "threshold")
    assert end.run == end.moment.job.goal.max_runs
    assert len(outcomes(end, 37)) == said(end, "bar_runs") > 0.95 * end.run
    assert said(cured, "answer") and cured.run < end.run / 2
    assert cured.moment.job.goal.tolerance == end.moment.job.goal.tolerance
    assert cured.run < said(usual, "median_runs") < said(usual, "most_runs") < end.run


def test_hand_overs(play):
    opening, first, halfway, arrival, end = play("hand-overs")
    assert (said(opening, "focus"), said(first, "focus")) == (180, 170)
    assert [stay.size for stay, _ in arrival.descent] == list(range(180, 30, -10))
    for stay, predicted in arrival.descent:
        assert stay.runs == len(outcomes(arrival, stay.size))
        equation_16 = 3 * (0.9 - (stay.size - 10) / 200) / (SGA.rate(stay.size) - 0.9)
        assert predicted == pytest.approx(equation_16)
        assert 0.6 * predicted < stay.runs < predicted
    costs = [stay.runs for stay, _ in halfway.descent]
    assert costs == sorted(set(costs))
    assert said(arrival, "predicted_descent") == sum(cost for _, cost in arrival.descent)
    assert SGA.rate(30) < 0.9 < SGA.rate(40)
    assert {run.size for run in end.history.runs[arrival.run :]} == {30, 40}
    assert said(end, "answer") == 35 and said(end, "gauge") > 0.95


def test_priors(play):
    linear, good_start, good, _, wrong, repeated = play("priors")
    truth = math.ceil(SGA.size_at(0.9))
    assert said(linear, "true_size") == truth and abs(said(good_start, "focus") - truth) < 10
    assert said(good, "answer") == said(linear, "answer") == 35 and good.run < linear.run / 2
    assert said(wrong, "answer") - truth > 5 and said(wrong, "gauge") > 0.95
    assert len(outcomes(wrong, 40)) >= 5 and all(outcomes(wrong, 40))
    assert said(repeated, "wrong") > 0.9 * said(repeated, "repeats")


def test_blind_spot(play):
    opening, stuck, end, cured, greedy, stepping, smoothed = play("blind-spot")
    assert 0 < said(opening, "true_rate(40)") - 0.9 < 0.9 - said(opening, "true_rate(30)")
    assert outcomes(end, 30) == [] and len(outcomes(end, 40)) > 0.99 * end.run
    assert end.run == end.moment.job.goal.max_runs
    assert said(end, "gauge") == pytest.approx(said(stuck, "gauge"), abs=0.01)
    assert said(end, "gauge") < said(end, "threshold")
    assert outcomes(cured, 30) and said(cured, "answer") == 35 and cured.run < end.run / 4
    assert said(greedy, "unfinished") > 40
    assert said(stepping, "unfinished") == said(smoothed, "unfinished") == 0


def test_certified(play):
    _, *narrowing, repeated = play("certified")
    lows, highs = ([said(scene, end) for scene in narrowing] for end in ("low", "high"))
    assert lows == sorted(lows) and highs == sorted(highs, reverse=True)
    for scene, low, high in zip(narrowing, lows, highs, strict=True):
        assert 0 <= high - low <= 2 * said(scene, "tolerance")
    rough, fine = narrowing[0], narrowing[-1]
    assert fine.history.runs[: rough.run] == rough.history.runs and fine.run > 2 * rough.run
    assert lows[-1] <= said(fine, "true_size") <= highs[-1]
    assert said(repeated, "wrong") <= said(repeated, "delta") * said(repeated, "repeats")
