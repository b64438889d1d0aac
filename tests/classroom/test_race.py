import random
from collections import Counter

import pytest

import popsizer
from popsizer.classroom.race import Race, options_for_all, rival_goals
from popsizer.job import Goal, Job
from popsizer.job.methods import METHODS
from popsizer.workers.workers import Workers

CURVE = "logistic:3.8,23.67"


def test_each_method_does_what_it_would_alone_and_they_share_their_runs():
    calls = Counter()

    def ga(size, seed):
        calls[size, seed] += 1
        return random.Random(seed).random() < min(1, size / 40) ** 4

    options = {"max_size": 200, "tolerance": 5, "max_runs": 250}
    job = Job.from_options({"function": ga, "seed": 3})
    with Race(job, list(METHODS), options, Workers(1)) as race:
        race.run()
    standings = race.standings()
    # Each sizing may redo a few runs, to check that the GA is repeatable.
    assert calls.total() < 1.05 * race.distinct_runs
    assert race.distinct_runs <= len(calls) < sum(result.runs for result, _ in standings)
    for result, right in standings:
        alone = popsizer.size(ga, method=result.method, seed=3, **options)
        assert (alone.size, alone.bars, alone.interval) == (
            result.size,
            result.bars,
            result.interval,
        )
        assert right is None


def test_rivals_share_a_tolerance_and_take_only_their_own_options():
    certified, garl = rival_goals(["certified", "garl"], {"max_size": 400, "alpha": 0})
    assert certified.tolerance == garl.tolerance == (10, False) and garl.alpha == 0


def test_a_certified_goal_is_adapted_for_the_papers_methods():
    goals = rival_goals(list(METHODS), options_for_all(Goal.from_options({}), estimate=500))
    assert {(goal.max_size, goal.tolerance.amount) for goal in goals} == {(2000, 50)}


def test_the_command_judges_the_answers(cli, home):
    misled = ("--prior", "logistic:3.8,43.67", "--prior-weight", 20)
    told = cli("race", "--methods", "garl,bisection", *misled, "--seed", 1, "--json").json
    assert told["true_size"] == 33
    judged = [(result["method"], result["right"]) for result in told["results"]]
    assert judged == [("garl", False), ("bisection", True)]
    assert "wrong" in cli("race", "--methods", "garl", "bisection", *misled, "--seed", 1).out
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--methods", "garl"), "2 to 4 different"),
        (("--methods", "garl", "garl"), "2 to 4 different"),
        (("--methods", "garl", "newton"), "must be one of"),
        (("--methods", "pb", "certified", "--alpha", 0), "No method in this race takes --alpha"),
        (("--curve", CURVE), "needs --max-size"),
        (("--tolerance", "10%"), "needs an absolute tolerance"),
    ],
)
def test_a_race_that_makes_no_sense_is_refused(cli, flags, message):
    printed = cli("race", *flags)
    assert printed.status == 2 and message in printed.err
