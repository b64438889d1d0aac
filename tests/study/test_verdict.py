import pytest

from popsizer import compare, sweep
from popsizer.curves import Logistic
from study_kit import curve_at, simulated, study_of


def test_a_cheaper_ga_wins_and_its_scaling_is_found():
    result = compare(study_of([16, 64, 256], dear=simulated(2), cheap=simulated(1)))
    assert [each.winner for each in result.comparisons] == ["cheap"] * 3
    for each in result.comparisons:
        assert each.ratio == pytest.approx(0.5, rel=0.25)
        assert each.ratio < each.ratio_at_ends < 1
        assert each.p_value <= each.p_holm <= each.p_holm_at_ends
    smallest = min(result.comparisons, key=lambda each: each.p_value)
    assert smallest.p_holm == pytest.approx(3 * smallest.p_value, abs=0)
    for scaling in result.scaling:
        assert scaling.evaluations.interval[0] < 1.5 < scaling.evaluations.interval[1]
        assert scaling.size.interval[0] < 0.5 < scaling.size.interval[1]


def test_a_ga_against_itself_has_no_winner_where_a_rank_test_alone_finds_many():
    study = study_of(one=simulated(), same=simulated())
    pairs = [compare(study, seed=seed).comparisons[0] for seed in range(40)]
    assert sum(pair.winner is not None for pair in pairs) <= 0.05 * len(pairs)
    assert sum(pair.p_value is not None and pair.p_value < 0.05 for pair in pairs) >= 8


def test_the_suggested_tolerance_settles_a_close_contest():
    study = study_of(cheap=simulated(1), dear=simulated(1.25))
    (undecided,) = compare(study).comparisons
    assert undecided.winner is None
    assert f"A tolerance of {undecided.suggested_tolerance}" in undecided.sentence
    (settled,) = compare(study, tolerance=undecided.suggested_tolerance).comparisons
    assert settled.winner == "cheap"


def test_a_low_end_that_never_succeeds_does_not_hide_a_clear_winner():
    steep = Logistic(0.3, 50).rate
    results = [
        compare(study_of(dear=simulated(3, steep), cheap=simulated(1, steep)), seed=seed)
        for seed in range(6)
    ]
    sound = [each for each in results if not any(cell.below_target for cell in each.cells)]
    assert any(not each.cells[0].points[each.cells[0].ends[0]].successes for each in sound)
    assert {each.comparisons[0].winner for each in sound} == {"cheap"}


def test_the_papers_failure_case_is_marked_and_left_out():
    coarse = study_of(tiny=simulated(1, Logistic(1.2, 6).rate), other=simulated(9))
    result = compare(coarse, method="garl", max_size=200, epsilon=0.025)
    tiny = result.cells[0]
    assert (tiny.size, tiny.below_target, tiny.saturated) == (5, True, False)
    assert result.comparisons[0].winner is None
    assert "tiny is below the target" in result.comparisons[0].sentence


def test_a_ga_that_always_succeeds_is_saturated_and_not_marked_as_short():
    (cell,) = compare(study_of(easy=simulated(1, lambda size: 1)), min_size=4).cells
    assert (cell.saturated, cell.below_target, cell.ends[0]) == (True, False, 4)


def test_a_ga_that_a_minimum_size_holds_up_cannot_lose_and_has_no_exponent():
    study = study_of([16, 25], free=simulated(), held=simulated())
    study["gas"][1]["min_size"] = 100
    result = compare(study)
    assert [(each.first, each.winner) for each in result.comparisons] == [("free", None)] * 2
    assert "lower min_size" in result.comparisons[0].sentence
    assert [each.ga for each in result.scaling] == ["free"]


def test_mostly_cheaper_runs_do_not_win_where_a_few_dear_ones_even_the_means():
    def erratic(size, seed, length):
        return size >= 20, 9000 if seed % 10 == 0 else 100

    study = study_of(erratic=erratic, steady=lambda size, seed, length: (size >= 20, 990))
    pairs = [compare(study, seed=seed, runs=100).comparisons[0] for seed in range(12)]
    assert any(pair.first == "erratic" and pair.p_holm < 0.001 for pair in pairs)
    assert not any(pair.winner for pair in pairs)


def test_options_that_cannot_reach_a_users_ga_are_noted():
    study = study_of(mine=simulated())
    study["problems"][0] |= {"problem": "trap", "trap_size": 5}
    assert "given the problem's trap_size" in compare(study, runs=0).cells[0].notes[0]


def test_a_crash_at_the_low_end_suggests_a_minimum():
    def fragile(size, seed, length):
        return 1 / (size >= 4) > 0, size

    (cell,) = compare(study_of(ga=fragile), method="garl", max_size=200, epsilon=0.025).cells
    assert "set min_size" in cell.notes[0]


def test_a_warm_start_from_before_a_length_was_added_is_noted(tmp_path, monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)
    for _ in range(2):
        before = compare(study_of([25, 50], ga=simulated()), out=tmp_path)
        assert not any(cell.notes for cell in before.cells)
    after = compare(study_of([16, 25, 50], ga=simulated()), out=tmp_path)
    assert ["earlier form" in "".join(cell.notes) for cell in after.cells] == [False, True, True]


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


def test_a_sweep_finds_the_curve_and_the_cheapest_size():
    curve = curve_at(25)
    (cell,) = sweep(simulated(), sizes="12:40:2", runs=200, seed=1).cells
    assert min(cell.points, key=lambda size: size / curve.rate(size)) in cell.contenders
    assert cell.best_size in (24, 26, 28)
    assert cell.fit == pytest.approx(curve, rel=0.1)
    assert not cell.state.sizing_runs


def test_a_sweep_with_no_sizes_spans_the_rise():
    (cell,) = sweep(simulated(), runs=20, seed=1).cells
    rates = [point.rate for point in cell.points.values()]
    assert rates[0] < 0.2 and rates[-1] == 1
