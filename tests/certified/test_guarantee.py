import math
import random
from bisect import bisect_right

import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified_kit import flat, logistic, sized, step
from popsizer.methods.evidence.wealth import Evidence
from popsizer.methods.sizer import Sizer


def wealth(candidate, target, log):
    """Straight from the definition."""
    total = 1.0
    for size, success, q in log:
        if (q < target) == (candidate <= size):
            total *= q / target if success else (1 - q) / (1 - target)
    return total


def survives(candidate, interval):
    low, high = interval
    return low <= candidate <= (high or math.inf)


def chance_of_dropping(sizer, curve, truth, depth, log=()):
    """An exact sum over all outcomes, which checks the supermartingale property at each node."""
    if not survives(truth, sizer.interval()):
        return 1.0
    size, target = sizer.ask(), sizer.goal.target
    if not size or not depth:
        return 0.0
    dropped = expected_wealth = 0.0
    for success, chance in ((True, curve(size)), (False, 1 - curve(size))):
        twin, run = sizer.copy(), (size, success, sizer.forecast(size))
        twin.tell(*run)
        expected_wealth += chance * wealth(truth, target, [*log, run])
        dropped += chance * chance_of_dropping(twin, curve, truth, depth - 1, [*log, run])
    assert expected_wealth <= wealth(truth, target, log) * (1 + 1e-12)
    return dropped


@pytest.mark.parametrize(
    ("target", "curve", "truth"),
    [
        (0.5, flat(0.5), 1),
        (0.5, flat(0.4999), 41),
        (0.8, step(16, 0.7999, 0.8), 16),
        (0.3, step(20, 0.2999, 0.3), 20),
    ],
)
def test_the_true_candidates_wealth_is_a_supermartingale_and_seldom_drops_it(target, curve, truth):
    sizer = Sizer(target=target, delta=0.4, max_size=40, tolerance=1)
    assert 0 < chance_of_dropping(sizer, curve, truth, depth=8) <= 0.4


@pytest.mark.parametrize("method", ["garl", "pb", "bisection"])
def test_the_interval_holds_along_the_papers_methods_too(method):
    sizer = Sizer(method=method, target=0.5, delta=0.4, max_size=40, tolerance=4)
    assert chance_of_dropping(sizer, step(9, 0.4999, 0.5), 9, depth=7) <= 0.4


@given(
    st.floats(0.05, 0.95),
    st.lists(st.tuples(st.integers(1, 12), st.booleans(), st.floats(0.01, 0.99)), max_size=40),
)
def test_evidence_agrees_with_the_definition(target, log):
    evidence, rich = Evidence(target, delta=0.1), set()
    for runs, run in enumerate(log, 1):
        evidence.add(*run)
        for candidate in range(1, 15):
            expected = wealth(candidate, target, log[:runs])
            if expected >= 10 * (1 - 1e-9):
                rich.add(candidate)
            if evidence.low <= candidate <= evidence.high:
                assert evidence.against(candidate) == pytest.approx(math.log(expected), abs=1e-9)
            else:
                assert candidate in rich
        if evidence.cuts:
            ends = evidence.low, evidence.high
            assert max(wealth(end, target, log[:runs]) for end in ends) < 10 * (1 + 1e-9)


def random_monotone(target, draws):
    jumps = sorted(draws.sample(range(2, 200), 5))
    odds = sorted(target / (1 - target) * math.exp(draws.gauss(0, 2)) for _ in range(6))
    return lambda size: 1 - 1 / (1 + odds[bisect_right(jumps, size)])


def shelf(target, draws):
    first, second = logistic(2, 20, 0.93 * target), logistic(3, draws.uniform(40, 120))
    return lambda size: first(size) + (1 - 0.93 * target) * second(size)


CURVES = {
    "step": lambda target, draws: step(draws.randint(1, 200)),
    "flat at the target": lambda target, draws: flat(target),
    "just under, then at the target": lambda target, draws: step(
        draws.randint(5, 100), 0.999 * target, target
    ),
    "shelf": shelf,
    "never reaching": lambda target, draws: logistic(4, 30, target * draws.uniform(0.6, 0.999)),
    "random monotone": random_monotone,
}


@pytest.mark.parametrize("name", CURVES)
def test_wrong_answers_and_missed_intervals_stay_within_delta(name):
    delta, repeats, missed = 0.25, 80, 0
    for seed in range(repeats):
        target = (0.1, 0.5, 0.9, 0.99)[seed % 4]
        curve = CURVES[name](target, random.Random(f"curve {seed}"))
        truth = next((size for size in range(1, 201) if curve(size) >= target), 201)
        options = {"max_size": 200, "tolerance": "20%", "max_runs": 800}
        sizer = sized(curve, seed, target=target, delta=delta, **options)
        status, answer, *_ = sizer.verdict()
        assert status != "not_monotone"
        if not survives(truth, sizer.interval()):
            missed += 1
        elif status == "found":
            assert abs(answer - truth) <= max(1, 0.2 * truth)
        elif status == "out_of_range":
            assert truth == 201
    # The flat curves meet the bound nearly exactly, so allow for two standard errors.
    assert missed <= repeats * delta + 2 * math.sqrt(repeats * delta * (1 - delta))
