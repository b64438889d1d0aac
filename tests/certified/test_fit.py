import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from certified_kit import finish, logistic
from popsizer.methods.evidence.bets import scaled_forecast
from popsizer.methods.evidence.shapes import SLOPES, rows_at, shapes_for
from popsizer.methods.sizer import Sizer


@given(st.sampled_from([0.1, 0.5, 0.9, 0.99]), st.floats(-3, 3), st.sampled_from(SLOPES[:13]))
def test_the_table_of_shapes_agrees_with_their_formula(target, log_ratio, slope):
    exact = expit(logit(target) + 2 * slope * math.expm1(log_ratio / 2))
    row = rows_at(np.array([log_ratio]))[0]
    assert shapes_for(target).rates[row, SLOPES.index(slope)] == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("target", [1e-6, 0.5, 0.9, 1 - 1e-9])
def test_every_shape_rises_through_the_target_at_its_crossing(target):
    rates = shapes_for(target).rates
    under, over = rates[rows_at(np.array([-1e-6, 1e-6]))]
    assert np.all(np.diff(rates, axis=0) >= 0)
    assert np.all(under <= target) and np.all(over >= target)


def test_the_fit_recovers_a_curve_from_many_runs():
    sizer, draws, curve = Sizer(), random.Random(1), logistic(30, 200)
    for size in range(200, 340, 20):
        successes = sum(draws.random() < curve(size) for _ in range(2000))
        sizer.tell_imported(size, successes, 2000 - successes, 0.9)
    low, high = sizer.likely_range()
    assert 255 < low <= 266 <= high < 277
    assert sizer.knowledge.fit.rates([230, 300]) == pytest.approx(
        [curve(230), curve(300)], abs=0.02
    )


def test_boldness_scales_a_bet_in_log_odds():
    finish(sizer := Sizer(max_runs=150), logistic(30, 200))
    knowledge = sizer.knowledge
    size = max(knowledge.counts, key=lambda size: knowledge.counts[size][1])
    full = logit(knowledge.forecast(size)) - logit(0.9)
    for boldness in (0, 0.5, 1):
        assert logit(scaled_forecast(knowledge, size, boldness)) - logit(0.9) == pytest.approx(
            boldness * full
        )
