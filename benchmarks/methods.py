"""Runs, evaluations and wrong answers of the four methods on simulated curves.

Each repeat shifts its curve at random, so that no grid is lucky. A run at size n counts as n
evaluations. A sizing that ends without a conclusion is unfinished, not wrong.
"""

import argparse
import math
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, geometric_mean, median, stdev
from typing import Any, NamedTuple

from popsizer.classroom.truth import CONCLUSIONS, is_right, true_size
from popsizer.curves import Logistic
from popsizer.job.goal import Goal
from popsizer.job.methods import DEFAULT_METHOD, METHODS
from popsizer.methods.sizer import Sizer

Rate = Callable[[int], float]

PAPER_CURVES = [(1.23, 7.19), (1.3, 8.55), (1.35, 9.64), (3.8, 23.67), (5.41, 38), (7.58, 60.37)]
PAPER_TARGET, PAPER_AIM = 195, 160
UNBOUNDED_TARGET = 1.5
WIDTH_TARGETS = {200: 2.0, 400: 1.6}  # by runs
BUDGET_TARGETS = {100: 2.05, 200: 1.65, 400: 1.42}
HUMP_SPAN = 1.3
GOLDEN = (5**0.5 - 1) / 2


class Case(NamedTuple):
    name: str
    options: dict[str, Any]
    curve: Callable[[float], Rate]  # from a number drawn for each repeat
    spread: tuple[float, float]  # of that number
    most_runs: int | None = None  # the target for the certified method's mean


class Sizing(NamedTuple):
    runs: int
    evaluations: int
    finished: bool
    wrong: bool
    seconds: float


def logistic(a: float, x0: float) -> Rate:
    return Logistic(a, x0).rate


def supply(u: float) -> Rate:
    return lambda n: (1 - (31 / 32) ** (u * n)) ** 20


def ceiling(u: float) -> Rate:
    return lambda n: 0.95 * logistic(4, u)(n)


def step(u: float) -> Rate:
    return lambda n: float(n >= u)


def shelf(u: float) -> Rate:
    return lambda n: 0.85 * logistic(2, 20)(n) + 0.15 * logistic(3, u)(n)


def scaled(crossing: float) -> Rate:
    """The shape of the paper's widest curve, meeting 0.9 at `crossing`."""
    a = crossing / 10
    return logistic(a, crossing - a * math.log(9))


def gompertz(u: float) -> Rate:
    return lambda n: math.exp(-math.exp(-(n - u) / (0.3 * u)))


def gamblers_ruin(u: float) -> Rate:
    return lambda n: (1 - math.exp(-n / u)) ** 10


def log_logistic(u: float) -> Rate:
    return lambda n: 1 / (1 + (u / n) ** 4)


def paper_cases() -> Iterator[Case]:
    for target, top in ((0.93, 150), (0.9, 200)):
        options, shift = {"target": target, "max_size": top, "epsilon": 0.025}, 0.025 * top
        for a, x0 in PAPER_CURVES:
            name = f"p* {target}, logistic:{a},{x0}"
            yield Case(name, options, partial(logistic, a), (x0 - shift, x0 + shift))


def hard_cases() -> Iterator[Case]:
    options = {"target": 0.9, "max_size": 200, "tolerance": 5}
    yield Case("building-block supply", options, supply, (1.5, 2.2), 2712)
    yield Case("ceiling of 0.95", options, ceiling, (30, 60), 985)
    yield Case("step", options, step, (10, 190), 93)
    yield Case("shelf at 0.85", options, shelf, (70, 120), 2749)


def other_cases() -> Iterator[Case]:
    def options(target: float, tolerance: int) -> dict[str, Any]:
        return {"target": target, "max_size": 1000, "tolerance": tolerance}

    yield Case("p* 0.1, logistic", options(0.1, 25), partial(logistic, 20), (150, 400))
    yield Case("p* 0.5, Gompertz", options(0.5, 25), gompertz, (150, 400))
    yield Case("p* 0.8, gambler's ruin", options(0.8, 25), gamblers_ruin, (30, 80))
    yield Case("p* 0.99, log-logistic", options(0.99, 50), log_logistic, (30, 80))


def size_once(case: Case, method: str, seed: int) -> Sizing:
    draws = random.Random(f"{case.name} {seed}")
    rate = case.curve(draws.uniform(*case.spread))
    goal = Goal.from_options({"method": method, **case.options})
    started = time.process_time()
    sizer = Sizer(goal, seed)
    while size := sizer.ask():
        sizer.tell(size, draws.random() < rate(size))
    seconds = time.process_time() - started
    verdict = sizer.verdict()
    assert verdict
    finished = verdict.status in CONCLUSIONS
    truths = [true_size(goal, rate)]
    if METHODS[method].needs_max_size:
        # The paper's methods are also allowed the paper's n*: the size whose rate is closest.
        truths.append(min(goal.sizes, key=lambda size: abs(rate(size) - goal.target)))
    wrong = finished and not any(is_right(goal, truth, verdict.size) for truth in truths)
    evaluations = sum(bar.size * bar.runs for bar in sizer.knowledge.bars())
    return Sizing(sizer.knowledge.runs, evaluations, finished, wrong, seconds)


def measure(case: Case, method: str, seeds: range) -> list[Sizing]:
    """Prints one row."""
    sizings = [size_once(case, method, seed) for seed in seeds]
    runs = sorted(sizing.runs for sizing in sizings)
    target = f"  (target {case.most_runs:,})" if case.most_runs and METHODS[method].proves else ""
    print(
        f"{case.name:<30}{method:<10}{fmean(runs):>8,.0f}{median(runs):>8,.0f}"
        f"{runs[math.ceil(0.95 * len(runs)) - 1]:>8,}"
        f"{fmean(s.evaluations for s in sizings):>13,.0f}{fmean(s.wrong for s in sizings):>7.1%}"
        f"{fmean(not s.finished for s in sizings):>11.1%}{target}",
        flush=True,
    )
    return sizings


def heading(title: str) -> None:
    print(f"\n{title:<40}    mean  median     p95  evaluations  wrong unfinished")


def mean_runs(sizings: list[Sizing]) -> float:
    return fmean(sizing.runs for sizing in sizings)


def mean_evaluations(sizings: list[Sizing]) -> float:
    return fmean(sizing.evaluations for sizing in sizings)


def compare(group: str, cases: list[Case], methods: list[str], seeds: range) -> None:
    heading(f"{group.capitalize()} cases")
    rows: dict[str, list[list[Sizing]]] = {method: [] for method in methods}
    for case in cases:
        for method in methods:
            rows[method].append(measure(case, method, seeds))
    for method, by_case in rows.items():
        every = [sizing for sizings in by_case for sizing in sizings]
        is_headline = group == "paper" and METHODS[method].proves
        target = f" (target {PAPER_TARGET}, aim {PAPER_AIM})" if is_headline else ""
        print(
            f"{method:<10} geometric mean of mean runs "
            f"{geometric_mean(map(mean_runs, by_case)):,.0f}"
            f"{target}, evaluations {geometric_mean(map(mean_evaluations, by_case)):,.0f}, "
            f"wrong {fmean(sizing.wrong for sizing in every):.1%} (δ 5%), "
            f"{1e6 * fmean(sizing.seconds for sizing in every) / mean_runs(every):.0f} µs a run"
        )


def unbounded(seeds: range) -> None:
    heading("No upper bound, 10%")
    for crossing in (30, 1000, 30_000):
        spread = 0.9 * crossing, 1.1 * crossing
        free = Case(f"n* {crossing:,}", {}, scaled, spread)
        given = Case(f"n* {crossing:,}, ceiling 2n*", {"max_size": 2 * crossing}, scaled, spread)
        without, within = (
            mean_runs(measure(case, DEFAULT_METHOD, seeds)) for case in (free, given)
        )
        print(f"{without / within:.2f}× the runs with the ceiling (target {UNBOUNDED_TARGET}×)")


def typical_curve(seed: int) -> tuple[float, Rate]:
    """n* is spread evenly on a log scale from 30 to 1,000, over three shapes in turn."""
    crossing = 30 * (1000 / 30) ** (seed * GOLDEN % 1)
    if seed % 3 == 0:
        return crossing, scaled(crossing)
    power = 20 if seed % 3 == 1 else 5
    speed = -math.log(1 - 0.9 ** (1 / power)) / crossing
    return crossing, lambda n: (1 - math.exp(-speed * n)) ** power


def steps(sizer: Sizer, rate: Rate, seed: int) -> Iterator[int]:
    """Runs a sizing, and gives the count of runs after each."""
    draws = random.Random(seed)
    while size := sizer.ask():
        sizer.tell(size, draws.random() < rate(size))
        yield sizer.knowledge.runs


def width(sizer: Sizer) -> float:
    low, high = sizer.interval()
    return high / low if high else math.inf


def at_any_time(seeds: range) -> None:
    widths: dict[int, list[float]] = {100: [], 200: [], 400: []}
    runs, evaluations, foreseen, covered, missed = [], [], [], [], []
    for seed in seeds:
        (crossing, rate), sizer = typical_curve(seed), Sizer()
        truth, seen, guesses = math.ceil(crossing), {}, {}
        for done in steps(sizer, rate, seed):
            if done in widths:
                seen[done] = width(sizer)
            if done % 10 == 0 and (left := sizer.runs_left()) and (likely := sizer.likely_range()):
                guesses[done] = left, likely[0] <= truth <= likely[1]
        for after, each in widths.items():
            each.append(seen.get(after, width(sizer)))
        runs.append(total := sizer.knowledge.runs)
        evaluations.append(sum(bar.size * bar.runs for bar in sizer.knowledge.bars()) / crossing)
        later = {done: guess for done, guess in guesses.items() if done >= total / 10}
        foreseen.append(
            fmean(0.5 <= left / (total - done) <= 2 for done, (left, _) in later.items())
        )
        covered.append(fmean(holds for _, holds in later.values()))
        low, high = sizer.interval()
        missed.append(not low <= truth <= (high or math.inf))
    print(f"\nTypical curves, {len(seeds):,} sizings")
    print(f"Open after 100 runs: {fmean(w == math.inf for w in widths[100]):.0%} (target 10%)")
    for after, target in WIDTH_TARGETS.items():
        print(
            f"Median high / low after {after} runs: {median(widths[after]):.2f} (target {target})"
        )
    error = stdev(runs) / math.sqrt(len(runs))
    print(f"Runs to reach 10%: {fmean(runs):,.0f} ± {error:.0f} (target 1,100, aim 900)")
    print(f"Evaluations: {fmean(evaluations):,.0f} times n*")
    print(f"Runs left within a factor of two: {fmean(foreseen):.0%} (target 80%)")
    print(f"The likely range holds n*: {fmean(covered):.0%} (it claims 90%)")
    print(f"The proven interval misses n*: {fmean(missed):.1%} (δ 5%)", flush=True)


def budgets(seeds: range) -> None:
    print(f"\nTypical curves under a budget, {len(seeds):,} sizings")
    for runs, target in BUDGET_TARGETS.items():
        widths = []
        for seed in seeds:
            list(steps(sizer := Sizer(budget=f"{runs}runs"), typical_curve(seed)[1], seed))
            widths.append(width(sizer))
        print(
            f"{runs} runs: median high / low {median(widths):.2f} (target {target}), "
            f"open {fmean(each == math.inf for each in widths):.0%}",
            flush=True,
        )


def box_hump(u: float) -> Rate:
    return lambda n: 0.97 * (math.exp(u) <= n <= HUMP_SPAN * math.exp(u) + 1)


def smooth_hump(u: float) -> Rate:
    """It peaks at 0.99, and is at 0.9 or more over a factor of HUMP_SPAN."""
    return lambda n: 0.99 * (0.9 / 0.99) ** (((math.log(n) - u) / math.log(HUMP_SPAN) * 2) ** 2)


def humps(seeds: range) -> None:
    heading("Humps from size 10 to 3,000")
    for name, curve in (("box", box_hump), ("smooth", smooth_hump)):
        case = Case(name, {}, curve, (math.log(10), math.log(3000)))
        found = fmean(s.finished and not s.wrong for s in measure(case, DEFAULT_METHOD, seeds))
        print(f"found in {found:.0%} (target 95%)")


def main() -> None:
    groups = {"paper": paper_cases, "hard": hard_cases, "other": other_cases}
    others = {"unbounded": unbounded, "anytime": at_any_time, "budgets": budgets, "humps": humps}
    everything = [*groups, *others]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=everything, default=everything)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--repeats", type=int, default=50, help="of each case")
    parser.add_argument("--seed", type=int, default=0, help="of the first repeat")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.repeats)
    print(f"{arguments.repeats:,} repeats of each case, δ 0.05, at most {Goal.max_runs:,} runs")
    for group in arguments.cases:
        if group in groups:
            compare(group, list(groups[group]()), arguments.methods, seeds)
        else:
            others[group](seeds)


if __name__ == "__main__":
    main()
