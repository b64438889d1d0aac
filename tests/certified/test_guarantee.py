import math
import random
from bisect import bisect_right

import pytest

from certified_kit import box, finish, flat, hump, logistic, sized, step
from popsizer.methods.evidence.wealth import Evidence
from popsizer.methods.sizer import Sizer


def wealth(good, target, log):
    """Straight from the definition, against the candidate whose good sizes are `good`."""
    total = 1.0
    for size, success, q in log:
        if (q < target) == (size in good):
            total *= q / target if success else (1 - q) / (1 - target)
    return total


def first_allowed(good, sizes):
    return next((size for size in sizes if size in good), math.inf)


def holds(interval, truth):
    low, high = interval
    return low <= truth <= (high or math.inf)


def chance_of_dropping(sizer, curve, good, depth, log=()):
    """An exact sum over all outcomes, which checks the supermartingale property at each node."""
    if not holds(sizer.interval(), first_allowed(good, sizer.goal.sizes)):
        return 1.0
    size, target = sizer.ask(), sizer.goal.target
    if not size or not depth:
        return 0.0
    dropped = expected_wealth = 0.0
    for success, chance in ((True, curve(size)), (False, 1 - curve(size))):
        twin, run = sizer.copy(), (size, success, sizer.forecast(size))
        twin.tell(*run)
        expected_wealth += chance * wealth(good, target, [*log, run])
        dropped += chance * chance_of_dropping(twin, curve, good, depth - 1, [*log, run])
    assert expected_wealth <= wealth(good, target, log) * (1 + 1e-12)
    return dropped


def barely(good, target):
    """The hardest curve for these good sizes: at the target in them, and just under it outside."""
    return lambda size: target if size in good else target - 1e-4


@pytest.mark.parametrize(
    ("target", "good"),
    [(0.5, range(1, 99)), (0.5, range(0)), (0.3, range(20, 99)), (0.3, range(3, 6))],
)
def test_the_true_candidates_wealth_is_a_supermartingale_and_seldom_drops_it(target, good):
    sizer = Sizer(target=target, delta=0.4, max_size=40, tolerance=1)
    assert chance_of_dropping(sizer, barely(good, target), good, depth=7) <= 0.4


@pytest.mark.parametrize("good", [range(0), range(2, 4), range(3, 99)])
def test_bold_bets_on_the_hardest_curve_drop_the_truth_less_often_than_delta(good):
    def dropped(evidence, runs):
        if not holds(evidence.interval(), first_allowed(good, evidence.sizes)):
            return 1.0
        if runs == 10:
            return 0.0
        size, forecast = [(1, 0.9), (3, 0.1), (4, 0.9)][runs % 3]
        twins = evidence.copy(), evidence.copy()
        for success, twin in enumerate(twins):
            twin.add(size, bool(success), forecast)
        return sum(dropped(twin, runs + 1) for twin in twins) / 2

    assert 0.05 < dropped(Evidence(0.5, 0.4, range(1, 6)), 0) <= 0.4


@pytest.mark.parametrize("method", ["garl", "pb", "bisection"])
def test_the_interval_holds_along_the_papers_methods_too(method):
    sizer = Sizer(method=method, target=0.5, delta=0.4, max_size=40, tolerance=4)
    good = range(9, 25)
    assert chance_of_dropping(sizer, barely(good, 0.5), good, depth=6) <= 0.4


RANGES = [
    range(0),
    *(range(first, stop) for first in range(1, 12) for stop in range(first + 1, 13)),
]


@pytest.mark.parametrize("seed", range(60))
def test_the_interval_spans_the_survivors_of_a_search_through_every_range(seed):
    draws = random.Random(seed)
    step_size = draws.choice([1, 1, 2, 3])
    sizes = range(step_size * draws.randint(1, 2), draws.randint(6, 11), step_size) or range(2, 9)
    evidence, log, never_rich = Evidence(0.5, 0.2, sizes), [], RANGES
    truth = draws.choice(RANGES[20:50])
    for _ in range(30):
        size = draws.randint(1, 10)
        rate = 0.85 if size in truth else 0.15
        log.append((size, draws.random() < rate, draws.choice([rate, rate, draws.random()])))
        evidence.add(*log[-1])
        poor = [good for good in RANGES if wealth(good, 0.5, log) < 5]
        never_rich = [good for good in never_rich if good in poor]
        if not never_rich:
            break
        # Nothing is dropped without cause, and each end has a candidate that is still poor.
        assert all(holds(evidence.interval(), first_allowed(good, sizes)) for good in never_rich)
        low = evidence.low if evidence.low in sizes else math.inf
        assert {low, evidence.high} <= {first_allowed(good, sizes) for good in poor}


def test_ranges_stay_dropped_when_later_bets_lose():
    evidence = Evidence(0.9, 0.05, range(1, 201))
    for run in [(100, True, 0.99)] * 32 + [(50, False, 0.99)] * 2 + [(40, False, 0.01)] * 4:
        evidence.add(*run)
    assert evidence.interval() == (41, 100)


def test_failures_alone_prove_nothing_about_the_sizes_between_them():
    evidence = Evidence(0.9, 0.05, range(1, 1001))
    for size in (16, 32, 64, 128, 1000) * 5:
        evidence.add(size, False, 0.01)
    assert evidence.interval() == (1, None)


@pytest.mark.parametrize("changes", [{"min_size": 60}, {"max_size": 39}, {"size_step": 30}])
def test_a_good_size_that_is_no_longer_allowed_proves_no_high_end(changes):
    sizer = sized(box(40, 55))
    assert holds(sizer.interval(), 40)
    sizer.change(sizer.goal.changed(**changes))
    assert sizer.interval()[1] is None
    finish(sizer, box(40, 55))
    assert sizer.verdict().status == "out_of_range"


def test_a_ceiling_that_is_lowered_onto_a_hump_leads_to_it():
    sizer = sized(box(40, 55), min_size=100, max_size=400)
    sizer.change(sizer.goal.changed(min_size=1, max_size=55))
    finish(sizer, box(40, 55))
    assert abs(sizer.verdict().size - 40) <= 4


def random_monotone(target, draws):
    jumps = sorted(draws.sample(range(2, 200), 5))
    odds = sorted(target / (1 - target) * math.exp(draws.gauss(0, 2)) for _ in range(6))
    return lambda size: 1 - 1 / (1 + odds[bisect_right(jumps, size)])


def ragged_range(target, draws):
    """One range of good sizes, with no order in the rates inside or outside it."""
    first, shares = draws.randint(2, 100), [draws.random() ** 3 for _ in range(201)]
    return lambda size: (
        target + (1 - target) * (1 - shares[size])
        if first <= size <= 2 * first
        else 0.999 * target * (1 - shares[size])
    )


CURVES = {
    "flat at the target": lambda target, draws: flat(target),
    "just under, then at the target": lambda target, draws: step(
        draws.randint(5, 100), 0.999 * target, target
    ),
    "never reaching": lambda target, draws: logistic(4, 30, target * draws.uniform(0.6, 0.999)),
    "random monotone": random_monotone,
    "hump": lambda target, draws: hump(draws.uniform(5, 100), draws.uniform(0.9 * target, 1)),
    "ragged range": ragged_range,
}


@pytest.mark.parametrize("name", CURVES)
def test_wrong_answers_and_missed_intervals_stay_within_delta(name):
    delta, repeats, missed = 0.25, 21, 0
    for seed in range(repeats):
        target = (0.1, 0.5, 0.9)[seed % 3]
        curve = CURVES[name](target, random.Random(f"curve {seed}"))
        truth = next((size for size in range(1, 201) if curve(size) >= target), math.inf)
        options = {"max_size": 200, "tolerance": "20%", "max_runs": 200}
        sizer = sized(curve, seed, target=target, delta=delta, **options)
        if not holds(sizer.interval(), truth):
            missed += 1
        elif answer := sizer.verdict().size:
            assert abs(answer - truth) <= max(1, 0.2 * truth)
    # The flat curves meet the bound nearly exactly, so allow for two standard errors.
    assert missed <= repeats * delta + 2 * math.sqrt(repeats * delta * (1 - delta))
