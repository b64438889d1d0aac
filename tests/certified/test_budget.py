import itertools
import json
import random
from statistics import median

import pytest

import popsizer
from certified_kit import finish, logistic, sized
from popsizer.driver.driver import Driver
from popsizer.errors import UsageError
from popsizer.job import Job
from popsizer.job.budget import Budget, parse_budget
from popsizer.job.goal import Goal
from popsizer.methods.sizer import Sizer
from popsizer.session.session import Session

CURVE, TRUTH = logistic(30, 200), 266


@pytest.mark.parametrize(
    ("written", "budget"),
    [
        ("300runs", Budget(300, "runs")),
        (" 1 Run", Budget(1, "runs")),
        ("8h", Budget(28_800, "seconds")),
        ("1.5 days", Budget(129_600, "seconds")),
        ("90min", Budget(5400, "seconds")),
        ("0.5s", Budget(0.5, "seconds")),
        ("2e9evals", Budget(2_000_000_000, "evaluations")),
    ],
)
def test_a_budget_is_read_and_written_back(written, budget):
    assert parse_budget(written) == parse_budget(str(budget)) == budget


@pytest.mark.parametrize(
    "written", [300, "300", "0runs", "-1h", "1.5runs", "1e99h", "1,000runs", "h"]
)
def test_a_budget_without_a_clear_meaning_is_refused(written):
    with pytest.raises(UsageError, match="`budget` must be"):
        Sizer(budget=written)


def test_a_budget_of_runs_is_kept_and_a_larger_one_proves_more():
    widths = []
    for runs in (100, 400):
        sizers = [sized(CURVE, seed, budget=f"{runs}runs") for seed in range(5)]
        for sizer in sizers:
            (low, high), verdict = sizer.interval(), sizer.verdict()
            assert (sizer.knowledge.runs, verdict.status) == (runs, "found")
            assert low <= TRUTH <= high
            reached = verdict.tolerance.amount / 100
            assert all(abs(verdict.size - end) <= reached * end for end in (low, high))
        widths.append(median(high / low for low, high in map(Sizer.interval, sizers)))
    assert widths[1] < 1.45 < widths[0] < 2.3


def test_a_budget_that_proves_no_good_size_is_undecided():
    verdict = sized(CURVE, budget="20runs").verdict()
    assert (verdict.status, verdict.size) == ("undecided", None)


def test_a_tolerance_ends_it_before_a_large_budget_and_only_if_given():
    assert sized(CURVE, budget="900runs", tolerance="40%").knowledge.runs < 200
    assert sized(CURVE, budget="900runs").knowledge.runs == 900


def test_a_budget_of_evaluations_is_kept():
    sizer, draws, spent = Sizer(budget="1e6evals"), random.Random(1), 0
    while size := sizer.ask():
        sizer.tell(size, (draws.random() < CURVE(size), 20 * size))
        spent += 20 * size
    assert 0.95e6 < spent <= 1e6
    assert sizer.verdict().status == "found"


def test_a_budget_of_evaluations_stops_a_ga_that_reports_none():
    sizer = sized(CURVE, budget="1e6evals")
    assert sizer.knowledge.runs == 1
    assert "reports no evaluations" in sizer.verdict().message


def test_a_budget_of_time_goes_by_the_clock(monkeypatch):
    ticks = itertools.count(step=60)
    monkeypatch.setattr("popsizer.methods.sizer.time.monotonic", lambda: next(ticks))
    sizer = sized(CURVE, budget="3h")
    assert 170 <= sizer.knowledge.runs <= 180
    assert sizer.verdict().status == "found"


def test_a_slow_start_is_not_taken_for_the_cost_of_every_run(monkeypatch):
    ticks = itertools.chain([0], itertools.count(40, 0.1))
    monkeypatch.setattr("popsizer.methods.sizer.time.monotonic", lambda: next(ticks))
    assert 190 <= sized(CURVE, budget="60s").knowledge.runs <= 201


def test_a_new_limit_replaces_the_one_that_would_end_the_sizing_at_once():
    default, fine = Goal(), Goal.from_options({"tolerance": "5%"})
    assert default.changed(budget="8h").only_has_budget
    assert fine.changed(budget="8h").tolerance == fine.tolerance
    assert default.changed(budget="8h").changed(tolerance="5%") == fine
    assert default.changed(budget="1e5runs").max_runs == 100_000
    assert default.changed(budget="1e5runs").changed(budget="2e5runs").max_runs == 200_000


def test_a_pin_or_a_budget_that_is_lifted_leaves_no_trace():
    plain, steered = Sizer(), Sizer()
    for run in finish(Sizer(max_runs=150), CURVE):
        for changes in ({"pin": (7, 999)}, {"budget": "160runs", "tolerance": "10%"}):
            steered.change(plain.goal.changed(**changes))
            assert steered.ask() == 7 or "budget" in changes
        steered.change(plain.goal)
        assert (steered.ask(), steered.forecast(run[0])) == (run[0], run[2])
        steered.tell(*run)


def test_a_session_resumes_with_a_larger_budget_and_shows_what_is_likely(cli, tmp_path):
    path = tmp_path / "budget.popsizer"
    first = popsizer.size(curve="logistic:30,200", budget="120runs", seed=1, session=path)
    second = popsizer.resume(path, budget="500runs")
    assert (first.runs, second.runs, second.status) == (120, 500, "found")
    assert float(second.tolerance[:-1]) < float(first.tolerance[:-1])
    assert second.interval[0] <= second.likely[0] <= second.likely[1] <= second.interval[1]
    shown = cli("show", path).out
    assert all(words in shown for words in ("budget 500 runs", "likely", "is simulated"))
    assert type(second).from_json(json.loads(json.dumps(second.to_json()))) == second


def test_a_fork_from_a_rewound_run_claims_no_confidence():

    session = Session(Job.from_options({"curve": "logistic:3,25", "tolerance": "30%", "seed": 1}))
    with Driver(session) as driver:
        driver.run()
    with Driver(fork := session.fork(10)) as driver:
        driver.run()
    assert "With confidence 95%" in session.result().message
    assert fork.result().status == "found"
    assert "confidence" not in fork.result().message


def test_batches_reach_the_answer_of_single_runs():
    def outcomes():
        streams = {}
        return lambda n: streams.setdefault(n, random.Random(n)).random() < CURVE(n)

    single, batched, run, run_again = (
        Sizer(tolerance="60%"),
        Sizer(tolerance="60%"),
        outcomes(),
        outcomes(),
    )
    while size := single.ask():
        single.tell(size, run(size))
    while sizes := batched.ask(30):
        for size in sizes:
            batched.tell(size, run_again(size))
    assert (batched.verdict(), batched.knowledge.counts) == (
        single.verdict(),
        single.knowledge.counts,
    )


def test_a_goal_with_keywords_is_refused():
    with pytest.raises(UsageError, match="`target`"):
        Sizer(Goal(), target=0.5)
