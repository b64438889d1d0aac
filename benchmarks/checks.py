"""How often the checks stop honest and faulty GAs, and how many runs they take.

usage: python benchmarks/checks.py [honest|faulty|resumes]
"""

import math
import os
import random
import sys
import time
from itertools import product
from statistics import fmean
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import popsizer
from popsizer.workers import runner

HONEST_SIZINGS, FAULTY_SIZINGS, RESUMES = 250, 24, 100
TOLERANCES = ("10%", "20%", "30%")
CURVES = [
    lambda x: x,
    lambda x: x**6,
    lambda x: 1 / (1 + x**-4),
    lambda x: 1 / (1 + x**-10),
    lambda x: 1 / (1 + x**-25),
]
# popsizer reads this clock, which a GA moves on instead of waiting.
CLOCK = SimpleNamespace(ahead=0.0)
CLOCK.time = lambda: time.time() + CLOCK.ahead
CLOCK.perf_counter = lambda: time.perf_counter() + CLOCK.ahead
HONEST_SECONDS = (0, 0.02, 0.2, 5)
FAULTY_SECONDS = (0, 0.02, 0.2)
REPORTS = {
    "a bare bool": lambda success, size, rng: success,
    "constant evaluations": lambda success, size, rng: (success, 100 * size),
    "whole generations": lambda success, size, rng: (success, size * round(rng.gauss(20, 1.5))),
    "exact evaluations": lambda success, size, rng: (success, int(size * rng.gauss(20, 3))),
}
TWO_REPORTS = ("a bare bool", "exact evaluations")
HONEST = {
    "its seed": lambda size, seed: random.Random(seed),
    "entropy": lambda size, seed: random.SystemRandom(),
}
# A real GA with one seed has luck of its own at each size, so the size is part of these seeds.
FAULTY = {
    "a fixed seed": lambda size, seed: random.Random(size),
    "the clock's seconds": lambda size, seed: random.Random(f"{size} {int(CLOCK.time())}"),
    "the clock's milliseconds": lambda size, seed: random.Random(f"{size} {CLOCK.time():.3f}"),
    "its process id": lambda size, seed: random.Random(f"{size} {os.getpid()}"),
    "seed % 10": lambda size, seed: random.Random(f"{size} {seed % 10}"),
    "seed % 100": lambda size, seed: random.Random(f"{size} {seed % 100}"),
}


def sizing(source, report, number, curves, seconds, tolerance="10%"):
    """Whether it was stopped, whether its interval was wrong, its check runs and its allowance."""
    scale = 20 * 15 ** random.Random(number).random()
    rate = curves[number % len(curves)]
    calls = []

    def ga(size, seed):
        calls.append(size)
        rng = source(size, seed)
        CLOCK.ahead += seconds
        return report(rng.random() < rate(size / scale), size, rng)

    try:
        result = popsizer.size(ga, seed=number, tolerance=tolerance)
    except popsizer.NotIndependent:
        return True, False, 0, 0
    truth = next(size for size in range(1, 10_000) if rate(size / scale) >= 0.9)
    low, high = result.interval
    wrong = result.guaranteed and not low <= truth <= (high or math.inf)
    return False, wrong, len(calls) - result.runs, max(3, 0.02 * result.runs)


def resume_is_refused(source, report, number, factor):
    """Halt a sizing, make the problem harder by a factor that no digest sees, and resume."""

    def ga(size, seed):
        rng = source(size, seed)
        return report(rng.random() < CURVES[2](size / float(os.environ["SCALE"])), size, rng)

    with TemporaryDirectory() as folder:
        os.environ.update(SCALE="50", POPSIZER_HOME=folder)
        popsizer.size(ga, seed=number, max_runs=100, session=f"{folder}/s")
        os.environ["SCALE"] = str(50 * factor)
        try:
            popsizer.resume(f"{folder}/s", ga, max_runs=101)
        except popsizer.SubjectChanged:
            return True
    return False


def honest():
    print("Honest GAs. Targets: stopped in under 0.1%; at most 3 check runs or 2%.")
    for (seeding, source), (reporting, report) in product(HONEST.items(), REPORTS.items()):
        results = [
            sizing(source, report, n, CURVES, HONEST_SECONDS[n % 4], TOLERANCES[n % 3])
            for n in range(HONEST_SIZINGS)
        ]
        stopped = sum(each[0] for each in results)
        over = sum(spent > allowed for *_, spent, allowed in results)
        spent = [each[2] for each in results]
        print(
            f"  {seeding}, {reporting}: {stopped} of {len(results)} stopped; {fmean(spent):.1f} "
            f"check runs, at most {max(spent)}; {over} over the limit"
        )


def faulty():
    print("Faulty GAs. Target: stopped, or as often right as an honest GA (95%).")
    for (seeding, source), reporting in product(FAULTY.items(), TWO_REPORTS):
        results = [
            sizing(source, REPORTS[reporting], n, CURVES[2:4], FAULTY_SECONDS[n % 3])
            for n in range(FAULTY_SIZINGS)
        ]
        stopped, wrong = (sum(each[column] for each in results) for column in (0, 1))
        print(f"  {seeding}, {reporting}: {stopped} of {len(results)} stopped, {wrong} wrong")


def resumes():
    print("Resumes after 100 runs that are refused. Target: none unless the GA changed, then all.")
    cases = [("its seed", 1), ("entropy", 1), ("its seed", 2), ("its seed", 0.5)]
    for (seeding, factor), reporting in product(cases, TWO_REPORTS):
        setting = HONEST[seeding], REPORTS[reporting]
        refused = sum(resume_is_refused(*setting, n, factor) for n in range(RESUMES))
        print(f"  {seeding}, {reporting}, n* × {factor}: {refused} of {RESUMES}")


if __name__ == "__main__":
    runner.time = CLOCK
    for part in (honest, faulty, resumes):
        if sys.argv[1:] in ([], [part.__name__]):
            part()
