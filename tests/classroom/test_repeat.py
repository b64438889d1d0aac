import os
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

import popsizer
from popsizer.classroom import DEMO_JOB
from popsizer.classroom.repeat import Repeater, repeat, size_once
from popsizer.classroom.tally import Sizing, Tally, spread
from popsizer.classroom.truth import true_size
from popsizer.curves import Logistic
from popsizer.job import Goal, Job


def test_repeats_are_the_same_on_any_number_of_processes_and_each_is_a_real_sizing():
    one, three = (repeat(**DEMO_JOB, repeats=6, seed=4, workers=count) for count in (1, 3))
    assert one == three and len({sizing.seed for sizing in one.sizings}) == 6
    for seed, status, size, runs, _ in one.sizings[:3]:
        alone = popsizer.size(**DEMO_JOB, seed=seed)
        assert (alone.status, alone.size, alone.runs) == (status, size, runs)


def test_unfinished_sizings_are_neither_right_nor_wrong():
    endings = [("found", 28), ("found", 38), ("found", 39), ("out_of_range", None)]
    endings += [("undecided", None), ("undecided", None)]
    sizings = tuple(Sizing(0, *ending, runs) for runs, ending in enumerate(endings, start=1))
    told = Tally(Job.from_options(DEMO_JOB), 33, sizings).to_json()
    assert (told["right"], told["wrong"], told["unfinished"], told["error_rate"]) == (2, 2, 2, 0.5)
    assert told["error_interval"] == pytest.approx(proportion_confint(2, 4, method="wilson"))
    assert (told["mean_answer"], told["runs"]["mean"]) == (35, 3.5)
    assert Tally(Job.from_options(DEMO_JOB), None, sizings).wrong == 3


def test_a_sizing_that_ends_at_its_budget_is_judged_by_the_tolerance_that_it_reached():
    job = Job.from_options({"curve": DEMO_JOB["curve"], "budget": "100runs", "seed": 1})
    sizing = size_once(job, 0)
    assert sizing.tolerance == popsizer.size(**job.to_options() | {"seed": sizing.seed}).tolerance
    claims = [Sizing(0, "found", 39, 100, reached) for reached in ("20%", "6", "15%", "5")]
    assert [Tally(job, 33, ()).is_wrong(claim) for claim in claims] == [False, False, True, True]


def test_percentiles_are_values_that_occurred():
    assert spread(list(range(200, 0, -1))) == (100.5, 100.5, 180, 198, 200)


@given(st.floats(0.1, 30), st.floats(-20, 300), st.integers(1, 7), st.integers(1, 30))
def test_the_true_size_is_the_first_allowed_that_reaches_the_target(a, x0, step, least):
    goal = Goal.from_options({"max_size": 200, "size_step": step, "min_size": least})
    rate = Logistic(a, x0).rate
    assert true_size(goal, rate) == min((n for n in goal.sizes if rate(n) >= 0.9), default=None)


def test_the_true_size_of_a_hump_under_a_huge_ceiling():
    goal = Goal.from_options({"max_size": 10**8})
    assert true_size(goal, lambda size: 12_345 <= size < 50_000) == 12_345


def test_a_process_that_dies_is_an_error_and_not_a_short_tally():
    with Repeater(Job.from_options(DEMO_JOB), 10_000, workers=2) as repeater:
        while not repeater.tally().sizings:
            repeater.wait(0.05)
        os.kill(min(repeater._server._workers), signal.SIGKILL)
        with pytest.raises(popsizer.PopsizerError, match="killed"):
            repeater.wait()


def test_the_command_counts_a_spent_budget_apart_and_saves_nothing(cli, home):
    printed = cli("repeat", "--repeats", 4, "--max-runs", 20, "--workers", 1)
    assert printed.status == 0 and "4 undecided: neither right nor wrong" in printed.out
    assert "median 20+, mean 20+" in printed.out
    assert "n* is 33" in printed.out and list(home.iterdir()) == []


def test_a_saved_sizing_is_repeated_on_a_curve_fitted_to_it(cli, tmp_path):
    pilot = tmp_path / "pilot"
    popsizer.size(curve="logistic:8,100", method="bisection", max_size=200, seed=1, session=pilot)
    flags = ("--method", "garl", "--repeats", 2, "--workers", 1, "--json")
    told = cli("repeat", "--fit", pilot, *flags).json
    assert Logistic.parse(told["curve"]).size_at(0.9) == pytest.approx(117.6, abs=6)
    assert (told["method"], told["repeats"]) == ("garl", 2) and "fitted" in told["note"]


def test_no_curve_is_fitted_to_successes_alone(cli, tmp_path):
    popsizer.size(**DEMO_JOB, max_runs=5, session=tmp_path / "short")
    printed = cli("repeat", "--fit", tmp_path / "short")
    assert printed.status == 1 and "none fits this session's 5 runs" in printed.err
