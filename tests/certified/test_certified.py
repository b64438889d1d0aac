import math
import random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified_kit import finish, flat, logistic, sized, step
from popsizer.errors import UsageError
from popsizer.job.goal import Goal
from popsizer.methods.certified.plan import window_bottom, window_top
from popsizer.methods.reach import largest_safe_size
from popsizer.methods.sizer import Sizer


@pytest.mark.parametrize(
    ("truth", "options"),
    [
        (1, {}),
        (2, {"tolerance": 1}),
        (50, {"min_size": 50}),
        (7, {"min_size": 7, "max_size": 7}),
        (100_000, {}),
        (200, {"max_size": 200, "tolerance": 5}),
        (31_234, {"tolerance": 1}),
        (31_234, {"tolerance": "0.1%"}),
        (77_777_777, {"max_size": 100_000_000}),
        (500, {"size_step": 100}),
        (300, {"tolerance": 100_000}),
        (300, {"tolerance": "99%"}),
        (300, {"target": 0.001}),
        (300, {"target": 0.999}),
        (300, {"delta": 1e-12}),
    ],
)
def test_a_step_is_found(truth, options):
    sizer = sized(step(truth), max_runs=12_000 if "target" in options else 2000, **options)
    low, high = sizer.interval()
    assert low <= truth <= high
    assert abs(sizer.verdict().size - truth) <= sizer.goal.slack(truth)


tolerances = st.integers(1, 60) | st.floats(0.5, 95).map("{:.2f}%".format)


@given(tolerances, st.integers(1, 9), st.integers(1, 80))
def test_a_window_is_as_wide_as_one_answer_can_cover(tolerance, size_step, place):
    goal, low = (
        Goal.from_options({"tolerance": tolerance, "size_step": size_step}),
        place * size_step,
    )

    def shares_an_answer(high):
        answers = range(low, high + 1, size_step)
        return any(n - low <= goal.slack(low) and high - n <= goal.slack(high) for n in answers)

    top = window_top(goal, low)
    assert shares_an_answer(top)
    assert not shares_an_answer(top + size_step)
    assert window_bottom(goal, top) <= low < window_bottom(goal, top + size_step)


@settings(max_examples=30)
@given(
    st.sampled_from([1e-6, 0.1, 0.5, 0.9, 0.99, 1 - 1e-9]),
    tolerances,
    st.tuples(st.integers(1, 60), st.integers(1, 12), st.integers(12, 5000)),
    st.lists(st.sampled_from([0, 0.1, 0.5, 0.9, 1]), min_size=5, max_size=5),
)
def test_on_any_curve_it_keeps_to_safe_sizes_and_can_be_shown(target, tolerance, limits, rates):
    min_size, size_step, room = limits
    sizes = {"min_size": min_size, "size_step": size_step, "max_size": min_size + room}
    sizer, draws = Sizer(target=target, tolerance=tolerance, max_runs=70, **sizes), random.Random(0)
    first, failed = sizer.ask(), 0
    while size := sizer.ask():
        assert size in sizer.goal.sizes
        assert size <= largest_safe_size(sizer.goal, sizer.knowledge) <= max(2 * first, 4 * failed)
        assert size <= max(first, 4 * failed)
        assert 0 < sizer.forecast(size) < 1
        success = draws.random() < rates[size.bit_length() % 5]
        failed = failed if success else max(failed, size)
        sizer.tell(size, success)
        assert all(0 <= g.value <= g.top and len(g.text) <= 40 for g in sizer.method.gauges())
        assert sizer.estimate() in sizer.goal.sizes
        assert 0 <= (sizer.runs_left() or 0) <= 70
        assert 0 <= (sizer.progress() or 0) <= 1
        assert sizer.method.reason()
    assert all(0 <= rate <= 1 for _, rate in sizer.method.view().curves[0].points)


def test_it_starts_at_16_and_goes_lower_only_on_evidence():
    for seed in range(10):
        sizer = Sizer(tolerance=20)
        assert min(size for size, _, _ in finish(sizer, logistic(3, 25), seed)) >= 8
        assert min(sized(logistic(1, 9), seed).knowledge.counts) >= 4


def test_a_good_prior_saves_runs_and_a_bad_one_still_finds_the_answer():
    curve, truth = logistic(30, 800), 866

    def mean_runs(**options):
        sizers = [sized(curve, seed, **options) for seed in range(6)]
        assert all(abs(sizer.verdict().size - truth) <= 0.1 * truth for sizer in sizers)
        return fmean(sizer.knowledge.runs for sizer in sizers)

    wrong = [mean_runs(prior=f"logistic:{prior}") for prior in ("100,80000", "0.1,3", "1,-300")]
    assert mean_runs(prior="logistic:30,800") < min(mean_runs(), *wrong)


def test_it_needs_few_runs_and_sizes_and_foresees_them():
    sizers, foreseen = [Sizer(max_size=200, tolerance=5) for _ in range(20)], []
    for seed, sizer in enumerate(sizers):
        replay = Sizer(sizer.goal)
        log = finish(sizer, logistic(5.41, 38), seed)
        for run in log[: len(log) // 3]:
            replay.tell(*run)
        foreseen.append(math.log(replay.method.runs_left() / (len(log) - len(log) // 3)))
    assert fmean(sizer.knowledge.runs for sizer in sizers) < 374
    assert fmean(len(sizer.knowledge.counts) for sizer in sizers) < 14
    assert abs(fmean(foreseen)) < math.log(1.5)


def state(sizer):
    method = sizer.method
    shown = method.reason(), method.gauges(), method.view(), method.runs_left(), method.focus()
    return sizer.ask(), sizer.forecast(40), sizer.verdict(), sizer.interval(), shown


@pytest.mark.parametrize("curve", [logistic(3.8, 24), flat(0.3)])
def test_a_replay_and_a_copy_are_exactly_where_the_live_session_was(curve):
    live = Sizer()
    log = finish(Sizer(), curve)
    for runs, (size, success, forecast) in enumerate(log, 1):
        assert (live.ask(), live.forecast(size)) == (size, forecast)
        twin = live.copy()
        live.copy().tell(size, not success)
        live.tell(size, success)
        twin.tell(size, success, forecast)
        if runs % 7 == 0 or runs == len(log):
            replay = Sizer()
            for run in log[:runs]:
                replay.tell(*run)
            assert state(replay) == state(twin) == state(live)


def test_a_replay_fits_no_curve(monkeypatch):
    log = finish(Sizer(), logistic(3.8, 24))
    monkeypatch.delattr("popsizer.methods.evidence.forecast.Fit.posterior")
    replay = Sizer()
    milestones = sum(replay.tell(*run) for run in log)
    monkeypatch.undo()
    assert milestones == len(replay.method.view().decisions) > 1


@pytest.mark.parametrize("method", ["garl", "pb", "bisection"])
def test_it_carries_on_from_another_methods_runs(method):
    options, more, afresh = {"max_size": 200, "tolerance": 5}, 0, 0
    for seed in range(8):
        curve = logistic(5.41, 28 + seed)
        sizer = sized(curve, seed, method=method, max_runs=300, **options)
        interval = sizer.interval()
        sizer.change(sizer.goal.changed(method="certified", max_runs=50_000))
        assert sizer.interval() == interval
        more += len(finish(sizer, curve, seed + 100))
        afresh += sized(curve, seed, **options).knowledge.runs
        assert abs(sizer.verdict().size - (40 + seed)) <= 5
    assert more < afresh


@pytest.mark.parametrize(
    ("changes", "truth"),
    [
        ({"tolerance": 2}, 333),
        ({"size_step": 7, "tolerance": 1}, 336),
        ({"size_step": 1000}, 1000),
        ({"min_size": 340, "tolerance": 2}, 340),
        ({"max_size": 340, "tolerance": 2}, 333),
    ],
)
def test_the_evidence_carries_over_to_a_changed_goal(changes, truth):
    sizer = sized(step(333))
    sizer.change(sizer.goal.changed(**changes))
    assert all(size in sizer.goal.sizes for size, _, _ in finish(sizer, step(333)))
    assert abs(sizer.verdict().size - truth) <= sizer.goal.slack(truth)


def test_on_a_step_the_answer_is_seldom_a_size_that_always_fails():
    def answer(step):
        sizer = Sizer()
        while size := sizer.ask():
            sizer.tell(size, size >= step)
        return sizer.verdict().size

    steps = range(20, 500, 19)
    assert sum(answer(step) < step for step in steps) <= len(steps) / 8


def test_tell_reads_an_outcome_as_size_does():
    sizer = Sizer()
    sizer.tell(16, (False, 1000))
    assert sizer.knowledge.counts == {16: (0, 1)}
    for size, returned in ((16, 0.3), (16, None), (0, True)):
        with pytest.raises(UsageError):
            sizer.tell(size, returned)


def test_a_wide_interval_comes_early():
    sizers = [sized(logistic(30, 200), seed, max_runs=200) for seed in range(10)]
    assert sum(bool(high) and high / low < 2.3 for low, high in map(Sizer.interval, sizers)) >= 8


def test_runs_at_sizes_that_it_did_not_choose_prove_a_narrow_interval():
    sizer, draws, curve = Sizer(), random.Random(0), logistic(30, 200)
    for _ in range(3000):
        size = draws.randrange(100, 400)
        successes = sum(draws.random() < curve(size) for _ in range(10))
        sizer.tell_imported(size, successes, 10 - successes, sizer.knowledge.forecast(size))
    low, high = sizer.interval()
    assert 245 <= low <= 266 <= high <= 290
