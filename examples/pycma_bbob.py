"""pycma's CMA-ES on a BBOB function from ioh, by default Rastrigin (function 15).

popsizer size --function examples/pycma_bbob.py:run --length 3 --instance 1 2 3 --min-size 4

`ipop` is the usual rival. It has no population size, so a study gives it size = "none".
"""

import cma
import ioh
import numpy as np

from popsizer import Outcome

PRECISION = 1e-8  # a run succeeds when it comes this near the optimum
MOST_RESTARTS = 9


def run(size, seed, length=3, instance=1, function=15):
    problem = ioh.get_problem(function, instance, length)
    search(problem, size, np.random.default_rng(seed))
    return outcome_of(problem)


def ipop(size, seed, length=3, instance=1, function=15):
    """Start again with twice the population until the problem is solved."""
    problem = ioh.get_problem(function, instance, length)
    rng = np.random.default_rng(seed)
    first_size = 4 + int(3 * np.log(length))
    for restart in range(MOST_RESTARTS + 1):
        search(problem, first_size * 2**restart, rng)
        if outcome_of(problem).success:
            break
    return outcome_of(problem)


def search(problem, size, rng):
    start = rng.uniform(-4, 4, problem.meta_data.n_variables)
    options = {
        "popsize": size,
        "ftarget": problem.optimum.y + PRECISION,
        "seed": int(rng.integers(1, 2**31)),  # without one, pycma's runs cannot be repeated
        "verbose": -9,
    }
    strategy = cma.CMAEvolutionStrategy(start, 2.0, options)
    while not strategy.stop():
        points = strategy.ask()
        strategy.tell(points, [problem(point) for point in points])


def outcome_of(problem):
    distance = problem.state.current_best.y - problem.optimum.y
    return Outcome(distance <= PRECISION, problem.state.evaluations, best_fitness=distance)
