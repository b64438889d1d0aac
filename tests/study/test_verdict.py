import math
import random
from dataclasses import replace
from itertools import cycle

import pytest

from popsizer import Outcome, UsageError, compare
from popsizer.curves import Logistic
from popsizer.study.analysis.findings import Findings
from study_kit import curve_at, simulated, study_of, true_size


def until_verdict(lengths=(25,), keys=(), **gas):
    study = study_of(lengths, **gas) | {"until": "verdict", "runs": None, "tolerance": None}
    return compare(study, **dict(keys))


def runs_of(result):
    return sum(cell.state.runs for cell in result.cells)


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def test_a_cheaper_ga_wins_and_every_interval_holds_the_value_at_the_true_size():
    lengths = [16, 256]
    result = compare(study_of(lengths, dear=simulated(2), cheap=simulated(1)))
    assert [each.winner for each in result.comparisons] == ["cheap"] * 2
    assert all(holds(each.ratio_interval, 0.5) for each in result.comparisons)
    for cell in result.cells[1::2]:
        best = true_size(curve_at(cell.length).rate)
        assert holds(cell.effort.interval, best * cell.length)
        assert holds(cell.expected.interval, best * cell.length / curve_at(cell.length).rate(best))
    for scaling in result.scaling:
        assert holds(scaling.evaluations.interval, 1.5) and holds(scaling.size.interval, 0.5)
    assert [place.summary.ga for place in result.rankings[0].places] == ["cheap", "dear"]


@pytest.mark.parametrize("power", [-1, 0, 2])
def test_intervals_hold_however_the_cost_moves_with_the_size(power):
    result = until_verdict(one=simulated(power=power), other=simulated(3, power=power))
    assert holds(result.cells[0].effort.interval, 25 * 25)
    assert holds(result.comparisons[0].ratio_interval, 1 / 3)
    assert result.comparisons[0].winner == "one"


def test_a_plain_gap_is_decided_in_fewer_runs_than_a_narrow_one():
    plain, narrow = (until_verdict(a=simulated(), b=simulated(cost)) for cost in (4, 1.3))
    assert plain.comparisons[0].winner == narrow.comparisons[0].winner == "a"
    assert runs_of(plain) < 140 < runs_of(narrow)
    for cell in plain.cells:
        low, high = cell.ends
        reached = float(cell.tolerance.rstrip("%")) / 100
        assert cell.status == "found" and not cell.state.measured
        assert abs(cell.size - low) <= reached * low and abs(cell.size - high) <= reached * high


def test_a_cell_whose_runs_may_not_be_independent_decides_nothing():
    result = until_verdict(a=simulated(), b=simulated(4))
    sure, doubted = (cell.state for cell in result.cells)
    doubted = replace(doubted, sizing=replace(doubted.sizing, guaranteed=False))
    assert result.comparisons[0].winner == "a"
    assert [each.standing for each in Findings(result.study, [sure, doubted]).contests] == ["open"]


def test_plain_verdicts_do_not_wait_for_a_close_one():
    gas = {"a": simulated(1, SHALLOW), "twin": simulated(1, SHALLOW), "dear": simulated(5, SHALLOW)}
    result = until_verdict(keys={"margin": "1%", "budget": "350runs"}, **gas)
    assert [each.winner for each in result.comparisons] == [None, "a", "twin"]
    assert all(cell.ends[0] > 1 and cell.ends[1] for cell in result.cells)


def test_equal_gas_end_within_the_margin():
    (pair,) = until_verdict(keys={"margin": "40%"}, a=simulated(), b=simulated()).comparisons
    assert (pair.outcome, pair.winner) == ("within_margin", None)
    assert "within 40%" in pair.sentence
    assert 1 / 1.4 < pair.ratio_interval[0] < 1 < pair.ratio_interval[1] < 1.4


def erratic(size, seed, length):
    chance = random.Random(seed)
    return size > chance.gauss(20, 1), 9000 if chance.random() < 0.1 else 100


SHALLOW = Logistic(4, 16).rate  # its n* is 25 too
EQUALS = {
    "unlike curves": (simulated(), simulated(1, SHALLOW)),
    "falling costs": (simulated(power=-1), simulated(1, SHALLOW, power=-1)),
    "a heavy tail": (simulated(noise=1.5), simulated()),
    "a few dear runs": (erratic, simulated(990 / 625, power=0)),
}


def test_equal_gas_rarely_have_a_winner_however_often_the_study_looks():
    winners = []
    for seed, (one, other) in zip(range(12), cycle(EQUALS.values())):
        keys = {"seed": seed, "margin": "1%", "budget": "200runs"}
        winners.append(until_verdict(keys=keys, one=one, other=other).comparisons[0].winner)
    assert winners.count(None) >= 11  # At a rate of 5%, nine batches in ten would pass.


@pytest.mark.slow
def test_twenty_pairs_of_equal_gas_have_no_winner():
    # At a target of one half, proofs are short, so a small budget gives every pair many looks.
    one, other = (simulated(1, Logistic(a, 19.5).rate) for a in (2, 4))
    keys = {"target": 0.5, "margin": "1%", "budget": "1200runs"}
    result = until_verdict(range(1, 21), keys, one=one, other=other)
    assert [each.winner for each in result.comparisons] == [None] * 20
    assert sum(bool(each.ratio_interval) for each in result.comparisons) > 10


def test_advice_gives_the_price_of_a_verdict():
    study = study_of(cheap=simulated(1), dear=simulated(1.12)) | {"margin": "5%"}
    before = compare(study)
    (pair,) = before.comparisons
    assert (pair.outcome, pair.winner) == ("open", None)
    assert pair.runs_to_settle > runs_of(before) and pair.seconds_to_settle > 0
    assert f"{pair.runs_to_settle:,} more runs" in pair.sentence


@pytest.mark.parametrize("until", ["tolerance", "verdict"])
def test_a_budget_of_runs_is_spent_exactly(until):
    study = study_of([16, 25], a=simulated(1, SHALLOW), b=simulated(1.05, SHALLOW))
    result = compare(
        study | {"tolerance": None, "runs": 10, "margin": "1%"}, budget="600runs", until=until
    )
    assert runs_of(result) == 600
    assert {cell.status for cell in result.cells} == {"found"}


def test_a_budget_goes_to_the_shallow_curve_and_still_buys_a_plain_verdict():
    study = study_of(steep=simulated(1, Logistic(1, 80).rate), shallow=simulated(1, SHALLOW))
    result = compare(study | {"tolerance": None, "runs": None}, budget="500runs")
    steep, shallow = result.cells
    assert shallow.state.runs > steep.state.runs
    assert result.comparisons[0].winner == "shallow"


def test_a_budget_of_evaluations_is_kept_and_needs_them():
    study = study_of(a=simulated(1, SHALLOW), b=simulated(2, SHALLOW)) | {"tolerance": None}
    result = compare(study | {"runs": None}, budget="300000evals")
    spent = sum(cell.state.spent("evaluations") for cell in result.cells)
    assert spent == pytest.approx(300_000, rel=0.01)
    with pytest.raises(UsageError, match="reports no evaluations"):
        compare({"gas": [{"curve": "logistic:2,20"}]}, budget="1000evals")


def test_too_small_a_budget_ends_undecided():
    result = compare(study_of(a=simulated(), b=simulated(3)) | {"runs": None}, budget="20runs")
    assert {cell.status for cell in result.cells} == {"undecided"}
    assert result.comparisons[0].ratio_interval is result.comparisons[0].winner is None


def test_an_answer_that_falls_short_is_marked_and_still_compared():
    coarse = study_of(tiny=simulated(1, Logistic(1.2, 6).rate), other=simulated(9))
    result = compare(coarse, method="garl", max_size=200, epsilon=0.025)
    tiny, other = result.cells
    assert other.ends[0] > 1 and other.ends[1] and not other.saturated
    assert (tiny.size, tiny.below_target) == (5, True)
    assert holds(tiny.effort.interval, 9 * 25)
    assert result.comparisons[0].winner == "tiny"


def test_a_ga_that_always_succeeds_is_saturated():
    (cell,) = compare(study_of(easy=simulated(1, lambda size: 1)), min_size=4).cells
    assert (cell.saturated, cell.below_target, cell.ends[0]) == (True, False, 4)


@pytest.mark.parametrize("until", ["tolerance", "verdict"])
def test_a_ga_that_a_minimum_size_holds_up_cannot_lose_and_has_no_exponent(until):
    study = study_of([16, 25] if until == "tolerance" else [25], free=simulated(), held=simulated())
    study["gas"][1]["min_size"] = 100
    result = compare(study, until=until)
    assert {(each.first, each.winner) for each in result.comparisons} == {("free", None)}
    assert "lower min_size" in result.comparisons[0].sentence
    assert "held" not in [each.ga for each in result.scaling]


def test_a_baseline_is_the_only_rival():
    gas = {"a": simulated(1), "b": simulated(3), "c": simulated(9)}
    result = until_verdict(keys={"baseline": "b"}, **gas)
    assert [(each.winner, each.second) for each in result.comparisons] == [("a", "b"), ("b", "c")]
    assert [(p.beats, p.beaten_by) for p in result.rankings[0].places] == [(1, 0), (1, 1), (0, 1)]


def test_another_cost_can_turn_the_verdict():
    def counting(ga, generations):
        def counted(size, seed, length):
            return Outcome(*ga(size, seed, length), generations)

        return counted

    gas = {"frugal": counting(simulated(1), 30), "brief": counting(simulated(3), 10)}
    result = until_verdict(keys={"cost": "generations"}, **gas)
    assert result.comparisons[0].winner == "brief"
    figures = result.cells[0].to_json()
    assert figures["mean_generations"] == pytest.approx(30)
    assert holds(figures["mean_evaluations_interval"], 625)


@pytest.mark.parametrize("until", ["tolerance", "verdict"])
def test_gas_with_a_fixed_size_or_none_are_compared_on_the_expected_cost(until):
    def sizeless(size, seed, length):
        assert size is None
        return simulated(0.25)(25, seed)

    study = study_of(sized=simulated(), small=simulated(), sizeless=sizeless, never=simulated())
    for entry, size in zip(study["gas"][1:], (16, "none", 2), strict=True):
        entry["size"] = size
    result = compare(study | {"runs": None}, baseline="sized", until=until)
    assert [each.winner for each in result.comparisons] == ["sized", "sizeless", "sized"]
    assert {each.measure for each in result.comparisons} == {"expected"}
    small = result.cells[1]
    assert (small.status, small.size, small.state.sizing_runs) == ("measured", 16, ())
    assert small.effort.mean < 625 and holds(small.expected.interval, 400 / curve_at(25).rate(16))


def test_instances_that_are_sized_alone_get_one_paired_verdict_and_an_exponent():
    def on_instances(cost):
        def ga(size, seed, length, instance):
            return simulated(cost * instance)(size, seed, length)

        return ga

    study = study_of([16, 64], cheap=on_instances(1), dear=on_instances(6))
    study["problems"][0] |= {"instances": [1, 2, 6], "pooled": False}
    result = compare(study, until="verdict", runs=0)
    assert [(each.winner, each.instances) for each in result.comparisons] == [("cheap", 3)] * 2
    assert holds(result.comparisons[0].ratio_interval, 1 / 6)
    spread = result.summaries[0].cost_spread
    assert (spread.mean, spread.median) == pytest.approx((3 * 320, 2 * 320), rel=0.25)
    assert holds(result.scaling[0].evaluations.interval, math.log(39 * 64 / 320, 4))


def test_options_that_cannot_reach_a_users_ga_are_noted():
    study = study_of(mine=simulated())
    study["problems"][0] |= {"problem": "trap", "trap_size": 5}
    assert "given the problem's trap_size" in compare(study, runs=0).cells[0].notes[0]


def test_cells_in_trouble_are_shown_as_such_and_the_rest_goes_on():
    def crash(size, seed, length):
        raise KeyError("oops")

    result = compare(
        study_of(
            crash=crash,
            hopeless=simulated(1, lambda size: 0),
            silent=lambda size, seed, length: simulated()(size, seed)[0],
            cheap=simulated(1),
            dear=simulated(3),
        ),
        max_size=100,
    )
    assert [cell.mark for cell in result.cells] == [
        "error",
        "out of range",
        "no evaluations",
        "",
        "",
    ]
    assert "oops" in result.to_json()["cells"][0]["error"]
    assert [each.winner for each in result.comparisons if each.ratio] == ["cheap"]


def test_a_win_that_failed_runs_would_reverse_says_so():
    def wasteful(size, seed, length):
        success, evaluations = simulated()(size, seed)
        return success, evaluations * (1 if success else 500)

    (pair,) = compare(study_of(wasteful=wasteful, steady=simulated(2)), runs=100).comparisons
    assert pair.winner == "wasteful"
    assert "With failed runs counted" in pair.sentence


def test_longer_problems_start_from_the_shorter_ones_curves():
    study = study_of([100, 25, 400], ga=simulated())
    middle, shortest, longest = (cell.state for cell in compare(study).cells)
    assert shortest.prior is None and middle.prior
    assert longest.prior.size_at(0.9) == pytest.approx(curve_at(400).size_at(0.9), rel=0.25)
    assert longest.sizing_runs[0].size > 3 * shortest.sizing_runs[0].size
    assert not any(cell.state.prior for cell in compare(study, warm_start=False).cells)


def test_measuring_never_reuses_a_seed_of_the_sizing():
    states = [cell.state for cell in compare(study_of(a=simulated(), b=simulated())).cells]
    seeds = [run.seed for state in states for run in (*state.sizing_runs, *state.measured)]
    assert len(set(seeds)) == len(seeds)
