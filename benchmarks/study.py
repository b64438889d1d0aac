"""Studies against their targets: python benchmarks/study.py [PART ...] [--repeats R]"""

import argparse
import itertools
import math
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from popsizer import compare, size, sweep
from popsizer.curves import Logistic

EXAMPLES = Path(__file__).parents[1] / "examples"
GARL = {"method": "garl", "max_size": 200}
# The paper's Figure 6, by length.
FIGURE_6 = {
    "sGA": {50: Logistic(3.80, 23.67), 100: Logistic(5.41, 38.00), 200: Logistic(7.58, 60.37)},
    "LTGA": {50: Logistic(1.23, 7.19), 100: Logistic(1.30, 8.55), 200: Logistic(1.35, 9.64)},
}


def simulated(curves, stretch):
    """Evaluations grow with the size, and vary by 8% between runs, as the sGA's do."""

    def ga(size, seed, length):
        chance = random.Random(seed)
        success = chance.random() < curves[length].rate(size / stretch)
        return success, round(size * length * chance.lognormvariate(0, 0.08))

    return ga


def simulated_study(gas, lengths, seed):
    stretch = random.Random(seed).uniform(0.85, 1.15)  # so that no grid is lucky
    return {
        "seed": seed,
        "gas": [{"name": name, "function": simulated(gas[name], stretch)} for name in gas],
        "problems": [{"lengths": lengths}],
    }


def command(*words):
    """Wall and CPU seconds."""
    started, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    module = [sys.executable, "-m", "popsizer_tui.cli.main"]
    subprocess.run([*module, *map(str, words)], check=True, capture_output=True)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{time.monotonic() - started:.1f} s ({used:.1f} s of CPU)"


def table(repeats):
    """The example's own seed, or with --repeats the seeds from 1."""
    for ga in ("sga", "ltga", "dsmga2"):
        command("run", f"--ga={ga}", "--problem=onemax", "--length=10", "--size=10", "--runs=2")
    for flags in [[f"--seed={seed + 1}"] for seed in range(repeats)] if repeats else [[]]:
        with tempfile.TemporaryDirectory() as out:
            took = command("compare", EXAMPLES / "paper-table-1.toml", "--out", out, *flags)
        print(" ".join(["Table 1", *flags]) + f": {took}; target under 60 s")


def warm(repeats):
    for name, goal in (("certified", {}), ("GARL", GARL)):
        runs = {False: [], True: []}
        for seed in range(repeats or 200):
            study = simulated_study(FIGURE_6, [50, 100, 200], seed) | goal
            for warm_start, counts in runs.items():
                cells = compare(study, runs=0, warm_start=warm_start).cells
                counts += [(cell.length, len(cell.state.sizing_runs)) for cell in cells]
        for scope, shortest in (("warm-started cells", 100), ("all cells", 50)):
            cold, warmed = ([n for length, n in runs[key] if length >= shortest] for key in runs)
            saved = [1 - f(warmed) / f(cold) for f in (statistics.mean, statistics.median)]
            print(
                f"Warm start, {name}, {scope}: saves {saved[0]:.0%} of the runs "
                f"({saved[1]:.0%} of the median cell's); target 15%"
            )
    curves = [curve for ga in FIGURE_6.values() for length, curve in ga.items() if length > 50]
    cold, told = (
        sum(
            size(curve=str(curve), prior=str(curve) if knows else None, seed=seed, workers=1).runs
            for curve in curves
            for seed in range(repeats or 200)
        )
        for knows in (False, True)
    )
    print(f"The true curve as the prior, certified: saves {1 - told / cold:.0%} of the runs")


A, B = Logistic(12, 45).rate, Logistic(15, 45).rate
CURVES = {
    "logistic": A,
    "steep": Logistic(1.3, 8.55).rate,
    "supply": lambda size: (1 - math.exp(-size / 40)) ** 20,
    "step": lambda size: 0.99 if size >= 50 else 0.02,
    "hump": lambda size: A(size) * (1 - Logistic(15, 220).rate(size)),
}
# Each has a mean of 1.
NOISES = {
    "σ 0.15": lambda chance: chance.lognormvariate(-(0.15**2) / 2, 0.15),
    "σ 0.5": lambda chance: chance.lognormvariate(-(0.5**2) / 2, 0.5),
    "σ 1.5": lambda chance: chance.lognormvariate(-(1.5**2) / 2, 1.5),
    "Pareto 2": lambda chance: chance.paretovariate(2) / 2,
    "1 in 10 dear": lambda chance: (9000 if chance.random() < 0.1 else 100) / 990,
}
# The mean cost by size / n*, as a share of that at n*.
SHAPES = {
    "rising": lambda x: x,
    "falling": lambda x: 1 / x,
    "flat": lambda x: 1,
    "U-shaped": lambda x: (x + 1 / x) / 2,
    "overhead": lambda x: 0.7 + 0.3 * x**2,
}
calls = itertools.count()


class Model(NamedTuple):
    """A simulated GA whose successful runs cost 10,000 × `cost` × length² on average at n*."""

    rate: object = A
    cost: float = 1
    noise: str = "σ 0.15"
    shape: str = "rising"
    min_size: int = 1

    @property
    def best(self):
        return next(size for size in itertools.count(1) if self.rate(size) >= 0.9)

    def entry(self, name):
        best = self.best

        def ga(size, seed, length):
            next(calls)
            chance = random.Random(seed)
            mean = 10_000 * self.cost * length**2 * SHAPES[self.shape](size / best)
            return chance.random() < self.rate(size), round(mean * NOISES[self.noise](chance))

        return {"name": name, "function": ga, "min_size": self.min_size}


def compared(one, other, seed, lengths=(1,), **keys):
    """The result, and the calls of the GAs that it took, those of the checks included."""
    gas, before = [one.entry("A"), other.entry("B")], next(calls)
    result = compare({"gas": gas, "problems": [{"lengths": lengths}]}, seed=seed, **keys)
    return result, next(calls) - before - 1


def report_pair(label, one, other, repeats, target="", **keys):
    done = [compared(one, other, seed, **keys) for seed in range(repeats)]
    runs = [count for _, count in done]
    right = statistics.mean(result.comparisons[0].winner == "A" for result, _ in done)
    print(
        f"{label}: mean {statistics.mean(runs):,.0f} runs "
        f"± {statistics.stdev(runs) / repeats**0.5:.0f}, median {statistics.median(runs):,.0f}; "
        f"A wins in {right:.0%}" + (f"; target {target}" if target else ""),
        flush=True,
    )


def verdicts(repeats):
    for ratio, target in ((3, 130), (2, 220), (1.4, 750)):
        pair = Model(), Model(B, ratio)
        report_pair(f"{ratio}× apart", *pair, repeats or 200, target, until="verdict")
    pair, repeats = (Model(), Model(B, 1.2)), (repeats or 200) // 2
    target = "3,500 and 90%"
    report_pair("1.2×, margin 10%", *pair, repeats, target, until="verdict", margin="10%")
    report_pair("1.2×, to the tolerance", *pair, repeats, "1,950")


def others(repeats):
    """Pairs that are 2× apart, on curves and costs that the plan was not tuned to."""
    models = {name: Model(rate) for name, rate in CURVES.items() if rate is not A}
    models |= {name: Model(noise=name) for name in ("σ 0.5", "σ 1.5")}
    models |= {name: Model(shape=name) for name in SHAPES if name != "rising"}
    for name, model in models.items():
        report_pair(name, model, model._replace(cost=2), repeats or 30, until="verdict")
    report_pair("Equal GAs", Model(), Model(B), repeats or 30, until="verdict")


def real(repeats):
    gas = [{"ga": "ltga"}, {"ga": "dsmga2"}]
    study = {"gas": gas, "problems": [{"problem": "trap", "lengths": [25, 50, 100]}]}
    results = [compare(study, until="verdict", seed=seed) for seed in range(repeats or 20)]
    runs = [sum(cell.state.runs for cell in result.cells) for result in results]
    decided = sum(all(each.winner for each in result.comparisons) for result in results)
    print(
        f"LTGA against DSMGA-II: mean {statistics.mean(runs):,.0f} runs, {min(runs)} to "
        f"{max(runs)}; three winners in {decided} of {len(runs)}; target 750"
    )


def winners(repeats):
    """Any winner is false. No pair gets within 1%, so each study looks until its budget ends."""
    step, steep = CURVES["step"], CURVES["steep"]
    equals = {
        "unlike curves": (Model(steep), Model(B)),
        "both falling": (Model(shape="falling"), Model(B, shape="falling")),
        "U-shaped against flat": (Model(shape="U-shaped"), Model(step, shape="flat")),
        "σ 1.5 against σ 0.15": (Model(step, noise="σ 1.5"), Model(step)),
        "Pareto against σ 0.15": (Model(step, noise="Pareto 2"), Model(step)),
        "1 in 10 dear against σ 0.15": (Model(step, noise="1 in 10 dear"), Model(step)),
        "a floor of 2 n*": (Model(), Model(min_size=144)),
    }
    for pairs, studies, runs in ((1, repeats or 100, 500), (20, (repeats or 100) // 10, 5_000)):
        keys = {"until": "verdict", "margin": "1%", "budget": f"{runs}runs"}
        for name, models in equals.items():
            lengths = range(1, pairs + 1)
            results = (compared(*models, seed, lengths, **keys)[0] for seed in range(studies))
            false = sum(any(each.winner for each in result.comparisons) for result in results)
            print(f"{pairs} pairs, {name}: a winner in {false} of {studies}; target 5%", flush=True)


def coverage(repeats):
    """An open interval counts as a miss."""
    models = {"mild noise": Model(), "σ 1.5": Model(noise="σ 1.5"), "step": Model(CURVES["step"])}
    models |= {name: Model(shape=name) for name in ("falling", "U-shaped")}
    for (name, one), until in itertools.product(models.items(), ("tolerance", "verdict")):
        other, held, widths = one._replace(rate=B, cost=3), {}, []
        for seed in range(repeats or 50):
            result, _ = compared(one, other, seed, (1, 2), until=until)
            cell, pair = result.cells[0], result.comparisons[0]
            checks = {
                "mean": (cell.effort.interval, 10_000),
                "expected": (cell.expected.interval, 10_000 / one.rate(one.best)),
                "ratio": (pair.ratio_interval, 1 / 3 if pair.first == "A" else 3),
                "exponent": (result.scaling and result.scaling[0].evaluations.interval, 2),
            }
            for figure, (ends, truth) in checks.items():
                held.setdefault(figure, []).append(bool(ends) and ends[0] <= truth <= ends[1])
            widths += [high / low for low, high in filter(None, [pair.ratio_interval])]
        shares = ", ".join(f"{figure} {statistics.mean(own):.0%}" for figure, own in held.items())
        print(
            f"{name}, until {until}: {shares}; target {93 if name == 'σ 1.5' else 95}%. "
            f"A ratio's high / low: median {statistics.median(widths):.2f}, most {max(widths):.2f}"
            + ("; target 1.7" if (name, until) == ("mild noise", "tolerance") else ""),
            flush=True,
        )


def budgets(repeats):
    for total in (200, 500, 2_000):
        pair, keys = (Model(), Model(B, 2)), {"budget": f"{total}runs"}
        found = [compared(*pair, seed, **keys)[0].comparisons[0] for seed in range(repeats or 30)]
        spans = [each.ratio_interval or (1, math.inf) for each in found]
        print(
            f"A budget of {total:,} runs, 2× apart: a ratio's high / low is "
            f"{statistics.median(high / low for low, high in spans):.2f}; "
            f"a winner in {statistics.mean(bool(each.winner) for each in found):.0%}"
        )


def cells(_):
    for gas in (2, 20):
        curves = "".join(f'[[gas]]\ncurve = "logistic:2,{20 + n}"\n' for n in range(gas))
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder, "study.toml"), Path(folder, "out")
            file.write_text(f"seed = 1\n{curves}[[problems]]\nlengths = {[*range(100, 110)]}")
            first, again = (command("compare", file, "--out", out) for _ in range(2))
        print(f"{10 * gas} simulated cells: {first}, then {again} to resume; target linear growth")


def crossing(length, target):
    """Where the sGA's success rate crosses the target, from 16,000 runs close to that size."""
    subject = {"ga": "sga", "problem": "onemax", "length": length, "seed": 1}
    rough = sweep(**subject).cells[0].fit.size_at(target)
    sizes = {round(rough * (0.86 + 0.04 * step)) for step in range(8)}
    return sweep(**subject, sizes=sizes, runs=16_000 // len(sizes)).cells[0].fit.size_at(target)


def figures(repeats):
    """Figures 2 and 3 of the paper. An answer is wrong if it is over εN from both sizes that
    adjoin the measured crossing.
    """
    truth = {length: crossing(length, 0.93) for length in (25, 50, 100, 200)}
    print("n* at 0.93:", {length: round(size, 1) for length, size in truth.items()})
    for number in (2, 3):
        found = {}
        for seed in range(repeats or 30):
            for cell in compare(EXAMPLES / f"paper-figure-{number}.toml", seed=seed).cells:
                found.setdefault(str(cell.state.cell), []).append(cell)
        for name, own in found.items():
            runs = [len(cell.state.sizing_runs) for cell in own]
            below = int(truth[own[0].length])
            errors = [max(below - c.size, c.size - below - 1) for c in own if c.size]
            wrong = sum(error > own[0].goal.tolerance.amount for error in errors)
            print(
                f"Figure {number}, {name}: mean {statistics.mean(runs):,.0f} runs, median "
                f"{statistics.median(runs):,.0f}, sd {statistics.pstdev(runs):,.0f}; "
                f"{wrong} wrong, {len(own) - len(errors)} with no answer, of {len(own)}"
            )


IN_ORDER = verdicts, real, others, winners, coverage, budgets, table, warm, cells, figures
PARTS = {part.__name__: part for part in IN_ORDER}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default all but the last")
    parser.add_argument("--repeats", type=int)
    args = parser.parse_args()
    for name in args.parts or list(PARTS)[:-1]:
        PARTS[name](args.repeats)
