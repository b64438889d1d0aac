import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats
from statsmodels.stats.multitest import multipletests

from popsizer.curves import Logistic
from popsizer.outcome import Bar
from popsizer.stats.effort import Sample, expected_evaluations, holm, mann_whitney, ratio
from popsizer.stats.fits import extrapolate, fit_logistic, fit_power_law

samples = st.lists(st.integers(1, 30), min_size=2, max_size=40)


@settings(max_examples=40)
@given(samples, samples)
def test_mann_whitney_matches_scipy(first, second):
    assume(len({*first, *second}) > 1)
    expected = stats.mannwhitneyu(second, first, method="asymptotic")
    test = mann_whitney(Sample(first), Sample(second))
    assert test.p_value == pytest.approx(expected.pvalue)
    assert test.chance_fewer == pytest.approx(expected.statistic / len(first) / len(second))


def test_identical_samples_do_not_differ():
    same = Sample([7] * 20)
    assert mann_whitney(same, same) == (0.5, 1)
    assert ratio(same, same) == (1, (1, 1))


def test_holm_matches_statsmodels():
    p_values = np.random.default_rng(1).random(30) ** 4
    assert holm(list(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_the_interval_of_a_mean_is_students():
    values = [120, 131, 99, 150, 142]
    assert Sample(values).interval == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert Sample([5]).interval is None


def test_the_interval_of_a_ratio_covers_the_truth():
    chance = np.random.default_rng(2)
    intervals = [
        ratio(Sample(chance.gamma(4, 3, 30)), Sample(chance.gamma(16, 1, 80))).interval
        for _ in range(1000)
    ]
    assert 0.93 < np.mean([low < 0.75 < high for low, high in intervals]) < 0.97


@pytest.mark.parametrize(("rate", "failure_cost"), [(0.3, 1), (0.9, 10), (0.95, 3), (0.98, 1)])
def test_expected_evaluations_count_failures_and_their_interval_covers(rate, failure_cost):
    chance = np.random.default_rng(3)
    truth, covered = 100 + 100 * failure_cost * (1 - rate) / rate, 0
    for successes in chance.binomial(100, rate, 600):
        won, lost = (
            chance.gamma(25, 4, successes),
            chance.gamma(25, 4 * failure_cost, 100 - successes),
        )
        value, (low, high) = expected_evaluations(Sample(won), Sample(lost) if len(lost) else None)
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
    assert law.interval == pytest.approx(expected.conf_int()[1])


def test_two_points_take_their_interval_from_their_margins():
    law = fit_power_law([10, 100], [5, 500], [0.3, 0.4])
    assert law.interval == pytest.approx((2 - 0.5 / math.log(10), 2 + 0.5 / math.log(10)))


def test_extrapolation_continues_a_power_law():
    fits = {length: Logistic(length**0.5, 5 * length**0.5) for length in (25, 100)}
    assert extrapolate(fits, 400, 0.9) == pytest.approx((20, 100))
    assert extrapolate({}, 400, 0.9) is None


def test_the_papers_shorter_curves_predict_its_longest():
    predicted = extrapolate({50: Logistic(3.8, 23.67), 100: Logistic(5.41, 38)}, 200, 0.9)
    assert predicted == pytest.approx((7.58, 60.37), rel=0.02)
