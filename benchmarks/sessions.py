"""What popsizer itself costs: a run, opening a session, and the quick commands.

Each is timed in CPU seconds, at the usual size and at ten times that.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import popsizer
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.session.timeline import Timeline

PAPER = {"curve": "logistic:5.41,38", "max_size": 200, "tolerance": 5, "workers": 1}
# The curve is so shallow, and δ so small, that every session runs to its limit.
ENDLESS = PAPER | {"curve": "logistic:1000,2803", "max_size": 10_000, "delta": 1e-12}
MEASURE = "import os,sys; _,_,u = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)"
MEASURE += "; print(u.ru_maxrss, file=sys.stderr)"


def row(what: str, figure: str, target: str = "") -> None:
    print(f"{what:<58}{figure:>18}   {target}", flush=True)


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds_of(action: Callable[[], object]) -> float:
    started = cpu_time()
    action()
    return cpu_time() - started


def command(*arguments: object, repeats: int = 3) -> str:
    """The median time of a whole command, and its peak memory."""
    words = [sys.executable, "-m", "popsizer_tui.cli.main", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    times = [seconds_of(lambda: subprocess.run(words, **quiet)) for _ in range(repeats)]
    # From a fresh parent, as a child's peak starts at its parent's.
    peak = subprocess.run([sys.executable, "-c", MEASURE, *words], **quiet).stderr.split()[-1]
    megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{statistics.median(times):.2f} s, {megabytes:.0f} MB"


def cost_of_a_run(folder: Path) -> None:
    for method in METHODS:
        popsizer.size(method=method, seed=0, **PAPER)
        started = cpu_time()
        runs = sum(
            popsizer.size(
                method=method, seed=seed, session=folder / f"{method}{seed}", **PAPER
            ).runs
            for seed in range(1, 21)
        )
        each = (cpu_time() - started) / runs
        row(f"a run, {method}: driver, method, evidence and log", f"{each * 1e6:.0f} µs", "200 µs")


def open_for_viewing(path: Path) -> None:
    history = Session.read(path).state.history
    timeline = Timeline(history)
    timeline.frame(len(history.runs))
    timeline.trace(len(history.runs))


def long_session(folder: Path, method: str, runs: int) -> None:
    path, usual = folder / f"{method}-{runs}", runs <= 50_000
    options = {"method": method, "max_runs": runs, "seed": 1, "session": path, **ENDLESS}
    took = seconds_of(lambda: popsizer.size(**options))
    done = popsizer.show(path).runs
    name = f"{done:,} runs, {method}" + (", 1,001 bars" if method == "garl" else "")
    row(f"{name}: a run", f"{took / done * 1e6:.0f} µs", "200 µs")
    row(
        f"{name}: open",
        f"{seconds_of(lambda: open_for_viewing(path)):.2f} s",
        "1 s" if usual else "",
    )
    if method == "garl":
        row(f"{name}: show", command("show", path), "0.4 s" if usual else "")
        row(f"{name}: export", command("export", path, repeats=1))


def quick_commands(home: Path) -> None:
    path = home / "0.popsizer"
    popsizer.size(seed=1, session=path, **PAPER)
    row("--help", command("--help"), "0.4 s")
    row("show, a usual session", command("show", path), "0.4 s")
    row("size, a usual simulated job", command("size", "--curve", PAPER["curve"], "--seed", 1))
    for count in (200, 2000):
        for number in range(len(list(home.glob("*.popsizer"))), count):
            shutil.copy(path, home / f"{number}.popsizer")
        row(f"list, {count:,} sessions", command("list"), "0.4 s" if count == 200 else "")


def main() -> None:
    row("", "measured", "target")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POPSIZER_HOME"] = str(Path(scratch, "home"))
        quick_commands(Path(scratch, "home"))
        cost_of_a_run(Path(scratch))
        for runs in (50_000, 500_000):
            for method in ("garl", "certified"):
                long_session(Path(scratch), method, runs)


if __name__ == "__main__":
    main()
