"""Simulated GAs whose evaluations grow with the size, as real ones' do."""

import random
from itertools import count

from popsizer.curves import Logistic

# The same GA as a file, for the command line. It notes each call, so that tests can count them.
GA_FILE = """
import random

def ga(size, seed, length=25):
    with open("calls", "a") as calls:
        print(length, file=calls)
    chance = random.Random(seed)
    return size > chance.gauss(4, 0.4) * length**0.5, round(size * length * chance.uniform(1, 2))
"""


def curve_at(length):
    return Logistic(0.4 * length**0.5, 4 * length**0.5)


def true_size(rate):
    return next(size for size in count(1) if rate(size) >= 0.9)


def simulated(cost=1.0, curve=None, calls=None, power=1, noise=0.1):
    """n* grows as length^0.5, and so the evaluations as length^1.5. At length 25, n* is 25."""
    note = calls.append if calls is not None else lambda _: None

    def ga(size, seed, length=25):
        note(length)
        chance = random.Random(seed)
        success = chance.random() < (curve or curve_at(length).rate)(size)
        mean = cost * 25 * (size / 25) ** power * length
        return success, round(mean * chance.lognormvariate(-(noise**2) / 2, noise))

    return ga


def study_of(lengths=(25,), **gas):
    return {
        "seed": 1,
        "runs": 40,
        "tolerance": "15%",
        "gas": [{"name": name, "function": ga} for name, ga in gas.items()],
        "problems": [{"name": "toy", "lengths": list(lengths)}],
    }
