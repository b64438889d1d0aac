"""Runs done elsewhere: the waves that a sizing takes, how often an import's interval holds n*,
which overlaps are found, what a large import costs, and what killing one leaves."""

import argparse
import math
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import count, cycle, islice, product
from pathlib import Path

import popsizer
from popsizer.elsewhere.reading import read_runs
from popsizer.elsewhere.sorting import RowSorter
from popsizer.job import Job
from popsizer.session.session import Session

Curve = Callable[[int], float]
Runs = list[tuple[int, bool]]
COMMAND = [sys.executable, "-m", "popsizer_tui.cli.main"]


def logistic(crossing: float, width: float) -> Curve:
    """It reaches 0.9 at `crossing`."""
    return lambda size: 1 / (1 + math.exp(min(700, (crossing - size) / width)) / 9)


def simulated_ga(curve: Curve) -> Callable[[int, int], bool]:
    return lambda size, seed: random.Random(seed).random() < curve(size)


def write(path: str, header: str, rows: list[tuple[object, ...]]) -> str:
    Path(path).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def count_waves(ga: Callable[[int, int], bool], alone: popsizer.Result, **goal: object) -> int:
    Path("waves").unlink(missing_ok=True)
    waves = 0
    while wave := popsizer.plan("waves", 100, seed=alone.seed, **goal):
        rows = [(run["size"], run["seed"], ga(run["size"], run["seed"])) for run in wave]
        result = popsizer.import_runs(write("wave.csv", "size,seed,success", rows), session="waves")
        waves += 1
    assert (result.size, result.bars) == (alone.size, alone.bars)
    return waves


def waves(repeats: int) -> None:
    """The sizings are those of the first seeds that take from 450 to 650 runs."""
    for name, curve, goal in (
        ("n* 77, to ±5", logistic(77, 7.58), {"max_size": 200, "tolerance": 5}),
        ("n* 60, to 10%", logistic(60, 6), {}),
        ("n* 400, to 10%", logistic(400, 40), {}),
    ):
        ga = simulated_ga(curve)
        # Without `deterministic`, the checks might add runs that a plan has no cause for.
        sizings = (popsizer.size(ga, seed=seed, deterministic=True, **goal) for seed in count(1))
        chosen = list(islice((each for each in sizings if 450 <= each.runs <= 650), repeats))
        counts = sorted(count_waves(ga, alone, **goal) for alone in chosen)
        runs = statistics.mean(alone.runs for alone in chosen)
        print(
            f"{name}: {runs:.0f} runs in a median of {statistics.median(counts):g} waves of 100 "
            f"(target 14); each: {counts}",
            flush=True,
        )


def on_a_grid(curve: Curve, draws: random.Random, sizes: range, each: int) -> Runs:
    return [(size, draws.random() < curve(size)) for size in sizes for _ in range(each)]


def by_bisection(curve: Curve, draws: random.Random) -> Runs:
    """Ten bisections that leave a size at its first failure, so no count is fixed in advance."""
    runs: Runs = []
    for _ in range(10):
        low, high = 0, 256
        while high - low > 4:
            size = (low + high) // 2
            for _ in range(10):
                runs.append((size, draws.random() < curve(size)))
                if not runs[-1][1]:
                    break
            low, high = (low, size) if runs[-1][1] else (size, high)
    return runs


def coverage(repeats: int) -> None:
    """n* is 100 in every case. The flat curve is the hardest, as all its sizes are at 0.9."""
    usual, flat = logistic(100, 10), logistic(100, 1e6)
    cases: dict[str, Callable[[random.Random], Runs]] = {
        "30 runs at 8 sizes": lambda draws: on_a_grid(usual, draws, range(40, 200, 20), 30),
        "300 runs at 5 sizes": lambda draws: on_a_grid(usual, draws, range(80, 130, 10), 300),
        "flat, 200 runs at 4 sizes": lambda draws: on_a_grid(flat, draws, range(98, 102), 200),
        "ten bisections": lambda draws: by_bisection(usual, draws),
    }
    for name, make in cases.items():
        for form in ("sorted by outcome", "totals"):
            held, widths = 0, []
            for repeat in range(repeats):
                runs = make(random.Random(f"{name} {form} {repeat}"))
                if form == "totals":
                    done, won = Counter(n for n, _ in runs), Counter(n for n, ok in runs if ok)
                    write("old.csv", "size,successes,runs", [(n, won[n], done[n]) for n in done])
                else:
                    write("old.csv", "size,success", sorted(runs, key=lambda run: run[1]))
                low, high = popsizer.import_runs("old.csv", seed=repeat).interval
                held += low <= 100 <= (high or math.inf)
                widths.append((high or math.inf) / low)
            print(
                f"{name}, {form}: held n* in {held / repeats:.1%} of {repeats} (target 95%); "
                f"median high / low {statistics.median(widths):.2f}",
                flush=True,
            )


def overlaps(repeats: int) -> None:
    """A file of 300 rows with no seeds is followed by one of 400, of which some are the same."""
    orders = {
        "as run": lambda run: 0,
        "by size": lambda run: run[0],
        "by outcome": lambda run: run[1],
    }
    for shared, (order, key) in product((0, 20, 50, 150, 300), orders.items()):
        endings = Counter[str]()
        for repeat in range(repeats):
            draws, curve = random.Random(f"{shared} {order} {repeat}"), logistic(100, 10)
            sizes = islice(cycle(range(60, 130, 15)), 700 - shared)
            runs = [(size, draws.random() < curve(size)) for size in sizes]
            write("a.csv", "size,success", runs[:300])
            write("b.csv", "size,success", sorted(runs[-400:], key=key))
            sorter = RowSorter(Session(Job.from_options({"manual": True})), all_new=False)
            try:
                for name in ("a.csv", "b.csv"):
                    sorter.add(read_runs(Path(name)))
                endings["right" if len(sorter.sorted.other) == len(runs) else "wrong"] += 1
            except popsizer.PopsizerError:
                endings["asked"] += 1
        print(f"{shared} rows shared, {order}: {dict(endings)} (target: never wrong)", flush=True)


def large_file(path: str, rows: int, sizes: range) -> str:
    curve, draws = logistic(100, 10), random.Random(rows)
    with Path(path).open("w") as file:
        file.write("size,success,seed,evaluations\n")
        for seed in range(rows):
            size = draws.choice(sizes)
            success = int(draws.random() < curve(size))
            file.write(f"{size},{success},{seed},{size * draws.randint(20, 60)}\n")
    return path


def cpu_seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(_: int) -> None:
    few, many = range(20, 220, 10), range(1, 1001)
    for rows, sizes in ((1_000, few), (100_000, few), (1_000_000, few), (1_000_000, many)):
        session = f"{rows}-{len(sizes)}"
        command = ("import", large_file("old.csv", rows, sizes), "--session", session)
        first, again, show = (
            cpu_seconds(*command),
            cpu_seconds(*command),
            cpu_seconds("show", session),
        )
        print(
            f"{rows:,} rows at {len(sizes):,} sizes: import {first:.1f} s (target: seconds), "
            f"again {again:.1f} s, show {show:.1f} s",
            flush=True,
        )


def kills(repeats: int) -> None:
    """Half of the imports add to a session, and half start one."""
    rows, draws, left = 20_000, random.Random(1), Counter[str]()
    popsizer.import_runs(write("a.csv", "size,success", [(50, 0)] * 10), session="start")
    command = [*COMMAND, "import", large_file("b.csv", rows, range(20, 220, 10)), "--session", "s"]
    whole = math.inf
    for repeat in range(-2, repeats):  # The first two are timed, and not killed.
        Path("s").unlink(missing_ok=True)
        if before := 10 * (repeat % 2):
            shutil.copy("start", "s")
        started = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if repeat < 0:
            process.wait()
            whole = min(whole, time.monotonic() - started)
            continue
        time.sleep(whole * draws.uniform(0.4, 1.1))
        process.kill()
        process.wait()
        added = len(Session.read("s").runs) - before if Path("s").exists() else 0
        left[{0: "nothing", rows: "everything"}.get(added, "a part")] += 1
        assert popsizer.import_runs("b.csv", session="s").runs == before + rows
    print(f"{repeats} killed imports left {dict(left)} (target: never a part)")


def main() -> None:
    parts = {
        "waves": (waves, 9),
        "coverage": (coverage, 400),
        "overlaps": (overlaps, 200),
        "speed": (speed, 1),
        "kills": (kills, 200),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--repeats", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["POPSIZER_HOME"] = str(Path(scratch, "home"))
        for name, (part, repeats) in parts.items():
            if args.only in (None, name):
                part(args.repeats or repeats)


if __name__ == "__main__":
    main()
