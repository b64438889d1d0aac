"""pymoo's GA on OneMax, with a cap on generations.

popsizer size --function examples/pymoo_ga.py:run --length 30 --min-size 2
"""

from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling

from popsizer import Outcome

GENERATIONS = 15


class Zeros(Problem):
    """pymoo minimises, so count the zeros."""

    def _evaluate(self, x, out, *args, **kwargs):
        out["F"] = self.n_var - x.sum(axis=1)


def run(size, seed, length=30):
    ga = GA(
        pop_size=size,
        sampling=BinaryRandomSampling(),
        crossover=UniformCrossover(),
        mutation=BitflipMutation(),
        eliminate_duplicates=False,
    )
    problem = Zeros(n_var=length, n_obj=1, xl=0, xu=1, vtype=bool)
    ga.setup(problem, termination=("n_gen", GENERATIONS), seed=seed)
    zeros = length
    while zeros and ga.has_next():
        ga.next()
        zeros = ga.opt[0].F[0]
    return Outcome(zeros == 0, ga.evaluator.n_eval, best_fitness=length - zeros)
