"""LTGA from the gomea library on the trap of five bits, with a single population.

popsizer size --function examples/gomea_ltga.py:run --length 25 --min-size 2
"""

import gomea

TRAP_SIZE = 5


def run(size, seed, length=25):
    trap = gomea.fitness.DeceptiveTrapFunctionBBO(length, trap_size=TRAP_SIZE)
    tree = gomea.linkage.LinkageTree()  # gomea keeps no reference to it, so this variable must
    ltga = gomea.DiscreteGOMEA(
        fitness=trap,
        linkage_model=tree,
        max_number_of_populations=1,
        base_population_size=size,
        max_number_of_generations=100,
        random_seed=seed,
    )
    statistics = ltga.run()
    return statistics["best_obj_val"][-1] >= length, statistics["evaluations"][-1]
