import random


def ga(size, seed, length):
    chance = random.Random(seed)
    success = size > chance.gauss(4, 0.25) * length**0.5
    return success, round(size * length * chance.uniform(1, 1.5))


def slow(size, seed, length):
    success, evaluations = ga(size, seed, length)
    return success, 3 * evaluations
