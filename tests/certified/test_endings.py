import random
from collections import Counter

import numpy as np
import pytest

import popsizer
from certified_kit import box, finish, flat, hump, logistic, sized, step
from popsizer.methods.evidence.falls import evaluation_cap, likeliest_fall
from popsizer.methods.sizer import Sizer
from popsizer.outcome import Bar


def statuses(curve, repeats=4, **options):
    return Counter(sized(curve, seed, **options).verdict().status for seed in range(repeats))


def curve_file(folder, *points):
    path = folder / "curve.csv"
    path.write_text("size,rate\n" + "".join(f"{size},{rate}\n" for size, rate in points))
    return path


def test_a_ga_that_never_succeeds_is_tried_everywhere_and_nothing_is_guaranteed(tmp_path):
    result = popsizer.size(curve=curve_file(tmp_path, (1, 0)), max_size=2000)
    assert (result.status, result.guaranteed, result.interval) == ("out_of_range", False, (1, None))
    sizes = np.array([bar.size for bar in result.bars])
    assert (sizes[0], sizes[-1]) == (1, 2000)
    assert np.all(sizes[1:] <= np.maximum(1.3 * sizes[:-1], sizes[:-1] + 1))
    assert result.runs < 80
    assert f"{len(sizes)} sizes from 1 to 2,000. No run succeeded." in result.message
    assert "`max_size`" in result.message


def test_a_rate_far_below_the_target_is_out_of_range():
    assert statuses(logistic(5, 40, top=0.5), max_runs=500) == {"out_of_range": 4}


def test_a_higher_ceiling_carries_on_from_out_of_range():
    sizer = sized(step(700), max_size=500)
    assert sizer.verdict().status == "out_of_range"
    sizer.change(sizer.goal.changed(max_size=5000))
    assert min(size for size, _, _ in finish(sizer, step(700))) >= 500
    assert abs(sizer.verdict().size - 700) <= 70


@pytest.mark.parametrize("first", [1, 3, 9, 21, 70, 150, 777, 9000])
def test_good_sizes_that_span_a_factor_of_1_3_are_found(first):
    sizer = sized(box(first, 1.3 * first + 1, 0.98), seed=first)
    assert abs(sizer.verdict().size - first) <= sizer.goal.slack(first)
    assert sizer.knowledge.runs < 1000
    assert max(sizer.knowledge.counts) <= max(16_384, 64 * first)


def test_a_smooth_hump_is_found():
    curve = hump(300, 1.0, width=0.42)
    truth = next(size for size in range(1, 300) if curve(size) >= 0.9)
    for seed in range(5):
        assert abs(sized(curve, seed).verdict().size - truth) <= 0.1 * truth


def test_a_hump_under_the_target_ends_early_and_names_its_best_size():
    for seed in range(4):
        sizer = sized(hump(100, 0.7), seed)
        verdict = sizer.verdict()
        successes, failures = sizer.knowledge.counts[verdict.estimate]
        assert verdict.status == "out_of_range"
        assert 55 < verdict.estimate < 180
        assert (
            f"size {verdict.estimate}, where {successes} of {successes + failures}"
            in verdict.message
        )
        assert max(sizer.knowledge.counts) < 20_000


def test_failures_that_stop_at_one_count_keep_it_from_huge_sizes():
    sizer = Sizer()
    while size := sizer.ask():
        sizer.tell(size, (size <= 4, 500 if size <= 4 else 900))
    assert sizer.verdict().size == 1
    assert max(sizer.knowledge.counts) < 2000


@pytest.mark.parametrize(
    ("evaluations", "cap"),
    [
        (lambda size: 5000, 5000),
        (lambda size: min(200 * size, 16_000 + size // 2), pytest.approx(16_000, rel=0.01)),
        (lambda size: size, None),
        (lambda size: 50 * size, None),
        (lambda size: 1, None),
    ],
)
def test_a_cap_is_told_from_costs_that_grow(evaluations, cap):
    assert evaluation_cap({2**power: evaluations(2**power) for power in range(4, 13)}) == cap


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.85])
def test_noise_on_a_flat_curve_is_not_taken_for_a_clear_fall(rate):
    draws = random.Random(1)
    for _ in range(4):
        bars = [Bar(2**power, 1, 1) for power in range(12)]
        for _ in range(400):
            place, success = draws.randrange(12), draws.random() < rate
            size, successes, failures = bars[place]
            bars[place] = Bar(size, successes + success, failures + (not success))
            fall = likeliest_fall(bars, 0.9)
            assert not (fall and fall.is_clear)


@pytest.mark.parametrize("curve", [logistic(5, 40, top=0.88), logistic(800, 6000, top=0.88)])
def test_a_plateau_just_under_the_target_ends_after_few_huge_runs(curve):
    sizers = [sized(curve, seed) for seed in range(4)]
    assert all(sizer.verdict().size is None for sizer in sizers)
    assert any("level off" in sizer.verdict().message for sizer in sizers)
    assert sum(sizer.knowledge.runs for sizer in sizers) / 4 < 2500


def test_two_unlucky_runs_at_a_large_size_do_not_pass_for_a_hump():
    sizer = Sizer(max_runs=1000)
    for size, success in [(16, False), *[(32, True)] * 12, *[(32, False)] * 2, *[(80, False)] * 2]:
        sizer.tell(size, success)
    assert sizer.knowledge.fit.fall
    finish(sizer, step(100, below=0.87))
    assert sizer.interval()[1]


def test_a_lone_success_does_not_pass_for_a_hump_until_more_runs_fail():
    bars = [Bar(16, 1, 1), Bar(24, 0, 1), Bar(40, 0, 1)]
    assert likeliest_fall(bars, 0.9) is None
    assert likeliest_fall([*bars, Bar(80, 0, 1), Bar(160, 0, 1)], 0.9).peak.size == 16


def test_a_plateau_that_rises_far_out_is_followed():
    assert statuses(step(5000, below=0.86), repeats=3) == {"found": 3}


def test_a_plateau_under_a_small_ceiling_is_out_of_range():
    assert statuses(logistic(5, 40, top=0.86), repeats=3, max_size=200) == {"out_of_range": 3}


def test_a_peak_at_the_target_is_left_undecided():
    sizer = Sizer()
    while size := sizer.ask():
        sizer.tell(size, 60 <= size <= 70 and sum(sizer.knowledge.counts.get(size, ())) % 10 != 9)
    assert sizer.verdict().status == "undecided"
    assert "peak is too near the target" in sizer.verdict().message


def test_sizes_that_a_bisection_leapt_over_are_searched():
    sizer = sized(box(50, 90), method="pb", max_size=400)
    assert sizer.verdict().status == "out_of_range"
    sizer.change(sizer.goal.changed(method="certified"))
    finish(sizer, box(50, 90))
    assert abs(sizer.verdict().size - 50) <= 10


def test_the_papers_methods_keep_their_interval_on_a_hump_and_note_the_fall(tmp_path):
    curve = curve_file(tmp_path, (49, 0), (50, 1), (90, 1), (91, 0))
    result = popsizer.size(curve=curve, method="garl", max_size=400, seed=1)
    assert result.guaranteed
    assert result.interval[0] <= 50 <= (result.interval[1] or 50)
    assert "Success falls" in result.notes[-1]


def test_a_flat_rate_under_a_low_target_is_out_of_range():
    assert statuses(flat(0.1), repeats=2, target=0.5, max_size=300) == {"out_of_range": 2}
