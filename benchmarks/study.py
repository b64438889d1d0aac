"""Studies against their targets: python benchmarks/study.py [PART ...] [--repeats R]"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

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


def winners(repeats):
    twins = dict.fromkeys(("one", "same"), FIGURE_6["sGA"])
    for method in ("certified", "garl", "pb", "bisection"):
        goal = {} if method == "certified" else GARL | {"method": method, "max_runs": 5_000}
        studies = [simulated_study(twins, [200], seed) | goal for seed in range(repeats or 25)]
        pairs = [pair for s in studies if (pair := compare(s).comparisons[0]).ratio is not None]
        naive = sum(pair.p_value < 0.05 for pair in pairs)
        print(
            f"A GA against itself, {method}: a winner in {sum(bool(p.winner) for p in pairs)} of "
            f"{len(pairs)} comparisons; target at most 5% (Mann-Whitney alone: {naive})"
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


PARTS = {part.__name__: part for part in (table, warm, winners, cells, figures)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default all but the last")
    parser.add_argument("--repeats", type=int)
    args = parser.parse_args()
    for name in args.parts or list(PARTS)[:-1]:
        PARTS[name](args.repeats)
