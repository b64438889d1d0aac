import math
from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from popsizer.curves import Logistic
from popsizer.outcome import Bar
from popsizer.stats.cost_curve import fit_cost_curve
from popsizer.stats.effort import anytime_quantile, effort_of, expected_cost
from popsizer.stats.fits import extrapolate, fit_logistic, fit_power_law


def test_mild_costs_get_about_students_interval():
    values = [120, 131, 99, 150, 142, 118, 127, 135]
    students = stats.ttest_1samp(values, 0).confidence_interval()
    assert effort_of(values).interval == pytest.approx(students, rel=0.01)
    assert effort_of([5]).interval is None
    assert effort_of([7] * 20).interval == (7, 7)


def test_the_interval_of_a_mean_covers_heavy_tails():
    samples = np.random.default_rng(2).lognormal(-(1.5**2) / 2, 1.5, (1000, 100))
    intervals = [effort_of(sample).interval for sample in samples]
    assert np.mean([low < 1 < high for low, high in intervals]) > 0.93


def test_an_anytime_interval_holds_at_every_look_where_students_does_not():
    values, count = np.random.default_rng(5).normal(size=(1000, 500)), np.arange(1, 501)
    means = values.cumsum(axis=1) / count
    variances = ((values**2).cumsum(axis=1) - count * means**2)[:, 1:] / (count[1:] - 1)
    t = np.abs(means[:, 1:]) / np.sqrt(variances / count[1:])
    assert 0.01 < (t > anytime_quantile(count[1:], count[1:] - 1, 0.05)).any(axis=1).mean() < 0.05
    assert (t > stats.t.ppf(0.975, count[1:] - 1)).any(axis=1).mean() > 0.3


@pytest.mark.parametrize("power", [-1, 0, 2])
def test_the_cost_curve_matches_a_gamma_regression(power):
    chance = np.random.default_rng(6)
    sizes = chance.choice([40.0, 55.0, 90.0], 600)
    costs = sizes**power * chance.gamma(16, 1, 600)
    family = sm.families.Gamma(sm.families.links.Log())
    expected = sm.GLM(costs, sm.add_constant(np.log(sizes)), family).fit()
    at_60 = expected.get_prediction([1, math.log(60)], which="linear")
    curve = fit_cost_curve(sizes, costs)
    assert curve.power == pytest.approx(expected.params[1], abs=0.005)
    assert curve.log_mean(math.log(60)) == pytest.approx(at_60.predicted[0], abs=0.001)
    assert curve.error(math.log(60)) == pytest.approx(at_60.se[0], rel=0.05)
    assert curve.misfit == 0


def test_costs_that_follow_no_power_law_widen_the_band():
    sizes = np.repeat([40.0, 60.0, 90.0], 20)
    curve = fit_cost_curve(sizes, np.where(sizes == 60, 100.0, 150.0))
    assert curve.log_mean(math.log(60)) - curve.misfit < math.log(100) + 0.05


@pytest.mark.parametrize("ends", [(50.0, 190.0), (30.0, 90.0), (60.0, 85.0)])
def test_a_dip_between_two_sizes_is_allowed_for(ends):
    sizes = np.repeat(ends, 20)
    curve = fit_cost_curve(sizes, (sizes / 72 + 72 / sizes) / 2)
    assert curve.log_mean(np.log(ends)).min() - curve.dip(*np.log(ends)) < 1e-6


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 10**6), st.integers(0, 10**15)), min_size=1, max_size=15))
def test_any_costs_give_a_finite_curve(runs):
    sizes, costs = np.array(runs, float).T
    assume(costs.any())
    assert all(map(math.isfinite, fit_cost_curve(sizes, costs)))


@pytest.mark.parametrize(("rate", "failure_cost"), [(0.3, 1), (0.9, 10), (0.95, 3), (0.98, 1)])
def test_expected_evaluations_count_failures_and_their_interval_covers(rate, failure_cost):
    chance = np.random.default_rng(3)
    truth, covered = 100 + 100 * failure_cost * (1 - rate) / rate, 0
    for successes in chance.binomial(100, rate, 600):
        won, lost = (
            chance.gamma(25, 4, successes),
            chance.gamma(25, 4 * failure_cost, 100 - successes),
        )
        value, (low, high) = expected_cost(list(won), list(lost))
        assert value == pytest.approx((won.sum() + lost.sum()) / successes)
        covered += low < truth < high
    assert 0.92 < covered / 600 < 0.99


def test_on_many_runs_the_logistic_fit_is_the_likeliest():
    sizes = np.arange(10, 50, 4)
    successes = np.random.default_rng(4).binomial(5000, special.expit((sizes - 23.67) / 3.8))
    counts = np.column_stack([successes, 5000 - successes])
    at_zero, slope = sm.GLM(counts, sm.add_constant(sizes), sm.families.Binomial()).fit().params
    fit = fit_logistic([Bar(size, *row) for size, row in zip(sizes, counts, strict=True)])
    assert fit == pytest.approx((1 / slope, -at_zero / slope), rel=1e-3)


def test_a_step_is_fitted_by_firths_penalty():
    bars = [Bar(10, 0, 9), Bar(20, 0, 4), Bar(30, 12, 0), Bar(40, 30, 0)]
    sizes, successes, failures = np.array(bars, float).T
    design = sm.add_constant(sizes)

    def loss(curve):
        rates = special.expit((sizes - curve[1]) / curve[0])
        information = design.T * (successes + failures) * rates * (1 - rates) @ design
        likelihood = successes @ np.log(rates) + failures @ np.log1p(-rates)
        return -likelihood - math.log(np.linalg.det(information)) / 2

    best = optimize.minimize(loss, [3, 25], method="Nelder-Mead").x
    assert fit_logistic(bars) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(
    "bars", [[], [Bar(5, 3, 3)], [Bar(5, 3, 0), Bar(9, 4, 0)], [Bar(5, 9, 1), Bar(9, 1, 9)]]
)
def test_counts_that_show_no_rise_have_no_fit(bars):
    assert fit_logistic(bars) is None


@settings(max_examples=40)
@given(st.dictionaries(st.integers(1, 10**8), st.tuples(*[st.integers(0, 10**5)] * 2), max_size=6))
def test_any_counts_give_a_rising_curve_or_none(counts):
    fit = fit_logistic([Bar(size, *pair) for size, pair in counts.items()])
    assert fit is None or (0 < fit.a < math.inf and math.isfinite(fit.x0))


def test_the_power_law_matches_least_squares():
    lengths, values = [25, 50, 100, 200], [260, 570, 1500, 3300]
    expected = sm.OLS(np.log(values), sm.add_constant(np.log(lengths))).fit()
    law = fit_power_law(lengths, values)
    assert (math.log(law.factor), law.exponent) == pytest.approx(expected.params)
    assert law.interval is None


def test_an_exponents_interval_spans_the_fits_to_all_values_in_the_intervals():
    lengths, intervals = [25, 50, 200], [(200, 300), (500, 700), (3000, 3500)]
    slopes = [np.polyfit(np.log(lengths), np.log(each), 1)[0] for each in product(*intervals)]
    law = fit_power_law(lengths, [260, 570, 3300], intervals)
    assert law.interval == pytest.approx((min(slopes), max(slopes)))


def test_extrapolation_continues_a_power_law():
    fits = {length: Logistic(length**0.5, 5 * length**0.5) for length in (25, 100)}
    assert extrapolate(fits, 400, 0.9) == pytest.approx((20, 100))
    assert extrapolate({}, 400, 0.9) is None


def test_the_papers_shorter_curves_predict_its_longest():
    predicted = extrapolate({50: Logistic(3.8, 23.67), 100: Logistic(5.41, 38)}, 200, 0.9)
    assert predicted == pytest.approx((7.58, 60.37), rel=0.02)
