"""The sGA's parameters, against the same GA built from DEAP's operators."""

import math
import random
import statistics

import pytest
from deap import tools

import popsizer
from gas_helpers import built_in

DEAP_CROSSOVERS = {
    "uniform": lambda one, other: tools.cxUniform(one, other, 0.5),
    "one-point": tools.cxOnePoint,
    "two-point": tools.cxTwoPoint,
}


def deap_best(length, size, generations, tournament=2, crossover="uniform", mutation=0):
    """The best OneMax fitness seen in a few generations."""
    population = [random.choices((0, 1), k=length) for _ in range(size)]
    best = max(map(sum, population))
    for _ in range(generations):
        entrants = [each for _ in range(tournament) for each in random.sample(population, size)]
        matches = [entrants[n * tournament : (n + 1) * tournament] for n in range(size)]
        population = [list(max(match, key=sum)) for match in matches]
        for one, other in zip(population[::2], population[1::2], strict=False):
            DEAP_CROSSOVERS[crossover](one, other)
        for child in population if mutation else ():
            tools.mutFlipBit(child, mutation)
        best = max(best, *map(sum, population))
    return best


@pytest.mark.parametrize(
    "params",
    [
        {"tournament": 1},
        {"tournament": 5},
        {"crossover": "one-point"},
        {"crossover": "two-point"},
        {"mutation": 0.1},
        {"tournament": 3, "crossover": "two-point", "mutation": 0.01},
    ],
    ids=str,
)
def test_progress_matches_deaps(params):
    random.seed(1)
    length, size, generations = 70, 13, 8  # more than one word of bits, and an odd child
    theirs = [deap_best(length, size, generations, **params) for _ in range(250)]
    subject = built_in(
        ga="sga", problem="onemax", length=length, max_generations=generations, params=params
    )
    ours = [subject.run(size, seed).best_fitness for seed in range(1, 5001)]
    error = statistics.stdev(ours) * math.sqrt(1 / len(ours) + 1 / len(theirs))
    assert abs(statistics.mean(ours) - statistics.mean(theirs)) < 3.5 * error


def test_the_defaults_can_be_spelled_out():
    job = {"ga": "sga", "problem": "onemax", "length": 40}
    params = ["tournament=2", "Crossover=Uniform", "mutation=0", "max_generations=100"]
    assert built_in(**job, params=params).run(20, 1) == built_in(**job).run(20, 1)


def test_mutation_outlasts_convergence_and_may_follow_the_length():
    def run(mutation):
        params = {"mutation": mutation, "max_generations": 5000}
        return built_in(ga="sga", problem="onemax", length=20, params=params).run(4, 1)

    assert run("1/length") == run(0.05)
    assert run(0.05).success
    assert not run(0).success


@pytest.mark.parametrize("crossover", ["one-point", "two-point"])
@pytest.mark.parametrize("length", [1, 2, 64, 128])
def test_no_operator_sets_a_bit_beyond_the_string(crossover, length):
    params = {"crossover": crossover, "mutation": 1, "tournament": 7}
    subject = built_in(ga="sga", problem="onemax", length=length, params=params)
    assert all(subject.run(size, 3).best_fitness <= length for size in (1, 2, 5))


@pytest.mark.parametrize(
    ("ga", "params", "cause"),
    [
        ("sga", {"turnament": 3}, "no parameter 'turnament'. It has tournament"),
        ("ltga", {"mutation": 0.1}, "LTGA has no parameter"),
        ("sga", {"mutation": 2}, "mutation must be a rate"),
        ("sga", {"crossover": "three-point"}, "one of uniform, one-point, two-point"),
        ("sga", {"size": 3}, "popsizer sets itself"),
        ("sga", ["tournament"], "KEY=VALUE"),
    ],
)
def test_a_bad_parameter_is_refused(ga, params, cause):
    with pytest.raises(popsizer.UsageError, match=cause):
        built_in(ga=ga, problem="onemax", length=10, params=params)


def test_set_reaches_the_ga_and_the_session(cli, tmp_path):
    job = ["--ga", "sga", "--problem", "onemax", "--length", 30, "--seed", 1, "--json"]
    job += ["--size", 10, "--runs", 50]
    saved = ["--session", tmp_path / "s", "--set", "mutation=0.02", "--set", "tournament=4"]
    mutated = cli("run", *job, *saved).json
    assert mutated["successes"] > 40 > cli("run", *job).json["successes"]
    assert cli("show", tmp_path / "s", "--json").json == mutated
