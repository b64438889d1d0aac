"""A GA in plain Python.

popsizer size --function examples/onemax.py:run --length 20
"""

import random

GENERATIONS = 100


def run(size, seed, length=20):
    """Tournaments of two and uniform crossover on OneMax, with each bit string in an int."""
    rng = random.Random(seed)
    population = [rng.getrandbits(length) for _ in range(size)]

    def parent():
        return max(rng.choices(population, k=2), key=int.bit_count)

    def child():
        mask = rng.getrandbits(length)
        return parent() & mask | parent() & ~mask

    evaluations = size
    optimum = 2**length - 1
    for _ in range(GENERATIONS):
        if optimum in population or len(set(population)) == 1:
            break
        population = [child() for _ in range(size)]
        evaluations += size
    return optimum in population, evaluations
