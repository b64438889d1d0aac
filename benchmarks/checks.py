"""How often the checks stop honest and faulty GAs, and how many runs they take.

usage: python benchmarks/checks.py [honest|faulty|resumes] [REPEATS]
"""

import math
import os
import random
import shutil
import sys
import time
from itertools import product
from statistics import fmean
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple

import popsizer
from popsizer.driver.checks import clock
from popsizer.driver.checks.record import CheckRuns
from popsizer.driver.driver import Driver
from popsizer.workers import runner

TOLERANCES = ("10%", "30%", "20%", "30%", "20%", "30%", "30%")
CURVES = [
    lambda x: x,
    lambda x: x**6,
    lambda x: 1 / (1 + x**-4),
    lambda x: 1 / (1 + x**-10),
    lambda x: 1 / (1 + x**-25),
]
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
    "the clock's seconds": lambda size, seed: random.Random(f"{size} {int(runner.time.time())}"),
    "the clock's milliseconds": lambda size, seed: random.Random(
        f"{size} {runner.time.time():.3f}"
    ),
    "its process id": lambda size, seed: random.Random(f"{size} {os.getpid()}"),
    "seed % 10": lambda size, seed: random.Random(f"{size} {seed % 10}"),
    "seed % 100": lambda size, seed: random.Random(f"{size} {seed % 100}"),
}


class Clock:
    """popsizer reads this clock, which a GA moves on instead of waiting."""

    ahead = 0.0

    def time(self):
        return time.time() + self.ahead

    def perf_counter(self):
        return time.perf_counter() + self.ahead

    def sleep(self, seconds):
        self.ahead += seconds


class Sizing(NamedTuple):
    stopped: bool = True
    wrong: bool = False
    unproven: bool = False
    runs: int = 0
    check_runs: int = 0
    added_runs: int = 0  # ordinary runs that a check asked for, and not the method


COUNTS = SimpleNamespace(added=0)


def counting_added(method):
    def counted(*arguments):
        answer = method(*arguments)
        COUNTS.added += bool(answer)
        return answer

    return counted


def sizing(source, report, number, curves, seconds, tolerance="10%"):
    scale = 20 * 15 ** random.Random(number).random()
    rate = curves[number % len(curves)]

    def ga(size, seed):
        rng = source(size, seed)
        runner.time.sleep(seconds)
        calls.append(size)
        return report(rng.random() < rate(size / scale), size, rng)

    calls, COUNTS.added = [], 0
    try:
        result = popsizer.size(ga, seed=number, tolerance=tolerance)
    except popsizer.NotIndependent:
        return Sizing()
    truth = next(size for size in range(1, 10_000) if rate(size / scale) >= 0.9)
    low, high = result.interval
    wrong = result.guaranteed and not low <= truth <= (high or math.inf)
    checks = len(calls) - result.runs
    return Sizing(False, wrong, not result.guaranteed, result.runs, checks, COUNTS.added)


def refused_resumes(source, report, number, factors):
    """Halt a sizing. For each factor, multiply n* by it where no digest sees that, and resume."""

    def ga(size, seed):
        rng = source(size, seed)
        return report(rng.random() < CURVES[2](size / float(os.environ["SCALE"])), size, rng)

    with TemporaryDirectory() as folder:
        os.environ.update(SCALE="50", POPSIZER_HOME=folder)
        popsizer.size(ga, seed=number, max_runs=100, session=f"{folder}/s")
        for factor in factors:
            os.environ["SCALE"] = f"{50 * factor:.1f}"  # Even for 1, the environment differs.
            try:
                popsizer.resume(shutil.copy(f"{folder}/s", f"{folder}/{factor}"), ga, max_runs=101)
            except popsizer.SubjectChanged:
                yield factor


def honest(repeats=400):
    print("Honest GAs. Targets: stopped in under 0.1%; at most 3 check runs or 2%.")
    cases = enumerate(product(HONEST.items(), REPORTS.items()))
    for case, ((seeding, source), (reporting, report)) in cases:
        results = [
            sizing(source, report, n, CURVES, HONEST_SECONDS[n % 4], TOLERANCES[n % 7])
            for n in range(case * repeats, (case + 1) * repeats)
        ]
        stopped, _, unproven, runs, checks, added = zip(*results, strict=True)
        over = sum(each.check_runs > max(3, 0.02 * each.runs) for each in results)
        print(
            f"  {seeding}, {reporting}: {sum(stopped)} of {repeats} stopped, {sum(unproven)} "
            f"unproven, {over} over the limit; {fmean(runs):.0f} runs and {fmean(checks):.1f} "
            f"check runs; {sum(map(bool, added))} had runs added, {fmean(added):.1f} on average "
            f"over all and at most {max(added)}"
        )


def faulty(repeats=24):
    print("Faulty GAs. Target: stopped, or as often right as an honest GA (95%).")
    for (seeding, source), reporting in product(FAULTY.items(), TWO_REPORTS):
        results = [
            sizing(source, REPORTS[reporting], n, CURVES[2:4], FAULTY_SECONDS[n % 3])
            for n in range(repeats)
        ]
        stopped, wrong, unproven, *_ = map(sum, zip(*results, strict=True))
        print(
            f"  {seeding}, {reporting}: {stopped} of {repeats} stopped, {unproven} unproven, "
            f"{wrong} wrong"
        )


def resumes(repeats=100):
    print("Resumes after 100 runs that are refused. Target: none unless the GA changed, then all.")
    factors = {"its seed": (1, 2, 0.5), "entropy": (1,)}
    for seeding, reporting in product(HONEST, TWO_REPORTS):
        setting = HONEST[seeding], REPORTS[reporting]
        refused = [*refused_resumes(*setting, n, factors[seeding]) for n in range(repeats)]
        for factor in factors[seeding]:
            print(f"  {seeding}, {reporting}, n* × {factor}: {refused.count(factor)} of {repeats}")


if __name__ == "__main__":
    runner.time = clock.time = Clock()
    CheckRuns.add_run = counting_added(CheckRuns.add_run)
    Driver._run_in_doubt = counting_added(Driver._run_in_doubt)
    for part in (honest, faulty, resumes):
        if sys.argv[1:2] in ([], [part.__name__]):
            part(*map(int, sys.argv[2:]))
