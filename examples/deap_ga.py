"""DEAP's operators on OneMax. DEAP draws from `random`, which popsizer seeds before each run.

popsizer size --function examples/deap_ga.py:run --length 30
"""

import random

from deap import algorithms, base, creator, tools

GENERATIONS = 50

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)
toolbox = base.Toolbox()
toolbox.register("clone", creator.Individual)  # bits need no deep copy
toolbox.register("mate", tools.cxUniform, indpb=0.5)


def run(size, seed, length=30):
    population = [creator.Individual(random.choices((0, 1), k=length)) for _ in range(size)]
    for generation in range(1, GENERATIONS + 1):
        for individual in population:
            individual.fitness.values = (sum(individual),)
        if max(map(sum, population)) == length:
            return True, generation * size
        parents = tools.selTournament(population, size, tournsize=2)
        population = algorithms.varAnd(parents, toolbox, cxpb=1.0, mutpb=0.0)
    return False, GENERATIONS * size
