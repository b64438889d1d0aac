"""How often the checks stop honest and faulty GAs, and how many runs they take.

usage: python benchmarks/checks.py [SIZINGS FOR EACH HONEST GA] [TOLERANCE]
"""

import math
import os
import random
import sys
import time
from statistics import fmean
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import popsizer
from popsizer.workers import runner

SIZINGS = int(sys.argv[1]) if len(sys.argv) > 1 else 400
TOLERANCE = sys.argv[2] if len(sys.argv) > 2 else "10%"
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
HONEST_SECONDS = (0, 0.02, 0.3, 5)
FAULTY_SECONDS = (0, 0.02, 0.2)
REPORTS = {
    "a bare bool": lambda success, size, rng: success,
    "constant evaluations": lambda success, size, rng: (success, 100 * size),
    "whole generations": lambda success, size, rng: (success, size * round(rng.gauss(20, 1.5))),
    "exact evaluations": lambda success, size, rng: (success, int(size * rng.gauss(20, 3))),
}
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


def sizing(source, report, number, curves, seconds):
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
        result = popsizer.size(ga, seed=number, tolerance=TOLERANCE)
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


def main():
    runner.time = CLOCK
    print("Honest GAs. Targets: stopped in under 0.1%; at most 3 check runs or 2%.")
    for seeding, source in HONEST.items():
        for reporting, report in REPORTS.items():
            results = [
                sizing(source, report, n, CURVES, HONEST_SECONDS[n % 4]) for n in range(SIZINGS)
            ]
            stopped = sum(each[0] for each in results)
            over = sum(spent > allowed for *_, spent, allowed in results)
            spent = [each[2] for each in results]
            print(
                f"  {seeding}, {reporting}: {stopped} of {SIZINGS} stopped; {fmean(spent):.1f} "
                f"check runs, at most {max(spent)}; {over} over the limit",
                flush=True,
            )
    print("Faulty GAs. Target: stopped, or as often right as an honest GA (95%).")
    count = max(20, SIZINGS // 10)
    for seeding, source in FAULTY.items():
        for reporting in ("a bare bool", "exact evaluations"):
            report = REPORTS[reporting]
            results = [
                sizing(source, report, n, CURVES[2:4], FAULTY_SECONDS[n % 3]) for n in range(count)
            ]
            stopped, wrong = (sum(each[column] for each in results) for column in (0, 1))
            print(
                f"  {seeding}, {reporting}: {stopped} of {count} stopped, {wrong} wrong", flush=True
            )
    print("Resumes after 100 runs that are refused. Target: none unless the GA changed, then all.")
    for seeding, factor in [("its seed", 1), ("entropy", 1), ("its seed", 2), ("its seed", 0.5)]:
        for reporting in ("a bare bool", "exact evaluations"):
            setting = HONEST[seeding], REPORTS[reporting]
            refused = sum(resume_is_refused(*setting, n, factor) for n in range(2 * count))
            print(f"  {seeding}, {reporting}, n* × {factor}: {refused} of {2 * count}", flush=True)


if __name__ == "__main__":
    main()
