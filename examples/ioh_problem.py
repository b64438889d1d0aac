"""A problem from ioh as the fitness function of a built-in GA: Ising ring, from the PBO suite.

popsizer size --ga ltga --problem examples/ioh_problem.py:fitness --length 16 --optimum 16
"""

from functools import cache

import ioh


@cache
def problem_of(length):
    return ioh.get_problem("IsingRing", 1, length, ioh.ProblemClass.PBO)


def fitness(bits):
    return problem_of(len(bits))(bits.tolist())
