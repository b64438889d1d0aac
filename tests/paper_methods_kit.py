"""Driving the paper's methods in tests, and the planning prototype's figures for them."""

import random
from statistics import fmean, median

from popsizer.curves import Logistic
from popsizer.methods.sizer import Sizer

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


def repeat_case(method, case, repeats, max_runs):
    """Median runs and share of wrong answers, with the curve shifted anew for each repeat."""
    target, a, x0 = case
    runs, wrong = [], []
    for seed in range(repeats):
        sizer = Sizer(
            method=method, target=target, max_size=CEILINGS[target], max_runs=max_runs, seed=seed
        )
        tolerance = sizer.goal.tolerance.amount
        curve = Logistic(a, x0 + random.Random(-seed - 1).uniform(-tolerance, tolerance))
        runs.append(len(play(sizer, curve.rate, seed)))
        smallest = next(n for n in sizer.goal.sizes if curve.rate(n) >= target)
        closest = min(smallest - 1, smallest, key=lambda n: abs(curve.rate(n) - target))
        size = sizer.verdict().size
        wrong.append(bool(size) and min(abs(size - smallest), abs(size - closest)) > tolerance)
    return median(runs), fmean(wrong)
