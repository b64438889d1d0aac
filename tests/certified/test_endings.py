from collections import Counter

import popsizer
from certified_kit import finish, flat, hump, logistic, sized, step
from popsizer.methods.sizer import Sizer


def statuses(curve, repeats=10, **options):
    return Counter(sized(curve, seed, **options).verdict().status for seed in range(repeats))


def test_a_ga_that_never_succeeds_is_out_of_range_after_few_runs():
    sizer = sized(flat(0))
    assert sizer.verdict().status == "out_of_range"
    assert sizer.interval() == (100_001, None)
    assert sizer.knowledge.runs < 30
    assert "never falls" in sizer.verdict().message
    assert "--max-size" in sizer.verdict().message


def test_a_rate_far_below_the_target_is_out_of_range():
    assert statuses(logistic(5, 40, top=0.5), max_runs=250) == {"out_of_range": 10}


def test_a_higher_ceiling_carries_on_from_out_of_range():
    sizer = sized(step(700), max_size=500)
    assert sizer.verdict().status == "out_of_range"
    sizer.change(sizer.goal.changed(max_size=5000))
    assert min(size for size, _, _ in finish(sizer, step(700))) > 500
    assert abs(sizer.verdict().size - 700) <= 70


def test_a_lone_success_is_probed_before_giving_up():
    sizer = Sizer()
    while size := sizer.ask():
        sizer.tell(size, size == 256 and size not in sizer.knowledge.counts)
    counts = sizer.knowledge.counts
    assert sizer.verdict().status == "out_of_range"
    assert sum(counts[256]) >= 5
    assert any(190 < size < 256 for size in counts)
    assert any(256 < size < 340 for size in counts)


def test_a_hump_between_two_doublings_is_noticed():
    verdict = sized(lambda size: 150 <= size <= 220).verdict()
    assert verdict.status == "not_monotone"
    assert "evaluation budget" in verdict.message
    assert 150 <= int(verdict.message.rstrip(".").split("--max-size ")[1]) <= 220


def test_a_curve_that_falls_claims_no_guarantee_and_points_to_its_peak():
    result = popsizer.size(lambda size, seed: 150 <= size <= 220)
    assert (result.status, result.guaranteed) == ("not_monotone", False)
    assert 150 <= result.estimate <= 220


def test_a_hump_under_the_target_is_mostly_reported_as_falling():
    assert statuses(hump(100, 0.7))["not_monotone"] >= 8


def test_a_hump_that_reaches_the_target_is_not_out_of_range():
    assert set(statuses(hump(300, 1.0))) <= {"found", "not_monotone"}


def test_a_plateau_just_under_the_target_is_undecided_after_few_huge_runs():
    huge_runs = 0
    for seed in range(6):
        sizer = sized(logistic(5, 40, top=0.88), seed)
        assert sizer.verdict().status == "undecided"
        assert "level off" in sizer.verdict().message
        huge_runs += sum(bar.runs for bar in sizer.knowledge.bars() if bar.size > 20_000)
    assert huge_runs / 6 < 120


def test_a_plateau_that_rises_far_out_is_followed():
    assert statuses(step(5000, below=0.86), repeats=6) == {"found": 6}


def test_a_plateau_under_a_small_ceiling_is_proved():
    assert statuses(logistic(5, 40, top=0.86), repeats=4, max_size=200) == {"out_of_range": 4}


def test_a_plateau_that_begins_far_out_is_undecided_too():
    assert statuses(logistic(800, 6000, top=0.88), repeats=4) == {"undecided": 4}


def test_sizes_that_a_bisection_leapt_over_are_probed():
    def narrow(size):
        return 50 <= size <= 90

    sizer = sized(narrow, method="pb", max_size=400)
    assert sizer.verdict().status == "out_of_range"
    sizer.change(sizer.goal.changed(method="certified"))
    finish(sizer, narrow)
    assert sizer.verdict().status == "not_monotone"


def test_a_fall_voids_the_interval_of_the_papers_methods_too():
    result = popsizer.size(lambda size, seed: 50 <= size <= 90, method="garl", max_size=400, seed=1)
    assert (result.status, result.guaranteed) == ("found", False)
    assert "Success falls" in result.notes[-1]
