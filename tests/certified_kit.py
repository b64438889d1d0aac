"""Curves, and a sizing on one of them, for the tests of the certified method."""

import math
import random

from popsizer.curves import Logistic
from popsizer.methods.sizer import Sizer


def logistic(a, x0, top=1.0):
    return lambda size: top * Logistic(a, x0).rate(size)


def step(at, below=0.0, above=1.0):
    return lambda size: above if size >= at else below


def flat(rate):
    return lambda size: rate


def hump(at, height, width=0.7):
    return lambda size: height * math.exp(-((math.log(size / at) / width) ** 2))


def finish(sizer, curve, seed=0):
    """Runs it to its verdict; gives each run's size, success and forecast."""
    draws, log = random.Random(seed), []
    while size := sizer.ask():
        log.append((size, draws.random() < curve(size), sizer.forecast(size)))
        sizer.tell(*log[-1])
    return log


def sized(curve, seed=0, **options):
    sizer = Sizer(seed=seed, **options)
    finish(sizer, curve, seed)
    return sizer


def box(first, last, inside=1.0):
    return lambda size: inside if first <= size <= last else 0.0
