"""Driving the paper's methods in tests, and the planning prototype's figures for them."""

import random
from pkgutil import resolve_name
from statistics import fmean, median

from popsizer.curves import Logistic
from popsizer.job import Goal
from popsizer.job.methods import METHODS as ENTRIES

CEILINGS = {0.93: 150, 0.9: 200}
METHODS = ("bisection", "pb", "garl")
# (p*, a, x0): median runs and share of wrong answers for each of METHODS.
PROTOTYPE = {
    (0.93, 1.23, 7.19): ((481, 0), (442, 0), (341, 0.062)),
    (0.93, 1.30, 8.55): ((472, 0), (542, 0.003), (339, 0.056)),
    (0.93, 1.35, 9.64): ((461, 0), (494, 0), (334, 0.061)),
    (0.93, 3.80, 23.67): ((419, 0.002), (1262, 0.013), (386, 0.047)),
    (0.93, 5.41, 38.00): ((413, 0.039), (2076, 0.036), (509, 0.122)),
    (0.93, 7.58, 60.37): ((424, 0.111), (3842, 0.062), (742, 0.122)),
    (0.9, 1.23, 7.19): ((507, 0), (284, 0), (229, 0.001)),
    (0.9, 1.30, 8.55): ((496, 0), (274, 0), (225, 0.001)),
    (0.9, 1.35, 9.64): ((489, 0), (276, 0), (221, 0.002)),
    (0.9, 3.80, 23.67): ((452, 0.002), (823, 0.013), (251, 0.013)),
    (0.9, 5.41, 38.00): ((440, 0.033), (1010, 0.012), (283, 0.019)),
    (0.9, 7.58, 60.37): ((390, 0.222), (1606, 0.04), (365, 0.029)),
}


def tell(sizer, size, outcomes):
    """Tell outcomes written as + and -; return whether each made a milestone."""
    # These methods ignore the forecast, so none is computed.
    return [sizer.tell(size, mark == "+", sizer.goal.target) for mark in outcomes]


def play(sizer, rate, seed=0):
    """Run to a verdict on the curve `rate`; return the (size, success) of every run."""
    draw, runs = random.Random(seed).random, []
    while (size := sizer.ask()) is not None:
        runs.append((size, draw() < rate(size)))
        sizer.tell(*runs[-1], sizer.goal.target)
    return runs


class Counts:
    """All that these methods read of the knowledge. Its evidence would take most of the time."""

    def __init__(self):
        self.counts, self.runs = {}, 0

    def bars(self):
        return []  # It is asked only at the start.


def play_alone(goal, rate, seed):
    """The runs that the method takes, and its answer if it has one by `max_runs`."""
    known, draw = Counts(), random.Random(seed).random
    method = resolve_name(ENTRIES[goal.method].location)(goal, seed, known)
    while not (verdict := method.verdict()) and known.runs < goal.max_runs:
        size = method.ask()
        success, (won, lost) = draw() < rate(size), known.counts.get(size, (0, 0))
        known.counts[size] = won + success, lost + (not success)
        known.runs += 1
        method.tell(size, success)
    return known.runs, verdict and verdict.size


def repeat_case(method, case, repeats, max_runs):
    """Median runs and share of wrong answers, with the curve shifted anew for each repeat."""
    target, a, x0 = case
    options = {"method": method, "target": target, "max_runs": max_runs}
    goal = Goal.from_options(options | {"max_size": CEILINGS[target]})
    runs, wrong, tolerance = [], [], goal.tolerance.amount
    for seed in range(repeats):
        curve = Logistic(a, x0 + random.Random(-seed - 1).uniform(-tolerance, tolerance))
        count, size = play_alone(goal, curve.rate, seed)
        runs.append(count)
        smallest = next(n for n in goal.sizes if curve.rate(n) >= target)
        closest = min(smallest - 1, smallest, key=lambda n: abs(curve.rate(n) - target))
        wrong.append(bool(size) and min(abs(size - smallest), abs(size - closest)) > tolerance)
    return median(runs), fmean(wrong)
