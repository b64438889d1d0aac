"""What workers gain, and what a command costs.

Each speed-up covers a whole `popsizer.size` call, the start of its processes included. The sizings
are those of the first seeds that take from 500 to 1,500 runs.
"""

import argparse
import math
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count, islice
from typing import Any

import popsizer
from popsizer.job import SubjectSpec
from popsizer.subjects import build_subject

METHODS = ("certified", "garl")
GOAL: dict[str, Any] = {"max_size": 200, "tolerance": 5, "max_runs": 1500}
SLEEP, SPIN = 0.1, 0.02


def instant(size: int, seed: int) -> bool:
    """The paper's curve for the sGA on OneMax 200."""
    return random.Random(seed).random() < 1 / (1 + math.exp((60.37 - size) / 7.58))


def sleeping(size: int, seed: int) -> bool:
    time.sleep(SLEEP)
    return instant(size, seed)


def spinning(size: int, seed: int) -> bool:
    end = time.process_time() + SPIN
    while time.process_time() < end:
        pass
    return instant(size, seed)


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def long_sizings(method: str) -> Iterator[popsizer.Result]:
    for seed in count(1):
        result = popsizer.size(instant, method=method, seed=seed, **GOAL)
        if result.status == "found" and result.runs >= 500:
            yield result


def report_speed_up(
    ga: Callable[[int, int], bool],
    run_seconds: float,
    workers: int,
    target: float,
    sizings: list[popsizer.Result],
) -> None:
    """One worker is credited with the bare time of its runs, which it could never quite reach."""
    speed_ups, unused, done = [], 0, 0
    for alone in sizings:
        job: dict[str, Any] = {
            "method": alone.method,
            "seed": alone.seed,
            "workers": workers,
            **GOAL,
        }
        seconds, result = timed(partial(popsizer.size, ga, **job))
        assert (result.size, result.bars) == (alone.size, alone.bars)
        speed_ups.append(result.runs * run_seconds / seconds)
        unused += result.unused_runs
        done += result.unused_runs + result.runs
    each = ", ".join(f"{s:.3g}× of {r.runs}" for s, r in zip(speed_ups, sizings, strict=True))
    print(
        f"{sizings[0].method:9} {ga.__name__:8} {workers:2} workers: "
        f"{statistics.median(speed_ups):.3g}× (target {target}×), "
        f"{unused / done:.0%} unused   [{each} runs]"
    )


def report_command_cost(runs: int = 500) -> None:
    spec = SubjectSpec.from_options({"command": """echo '{"success": true, "n": {size}}'"""})
    start_only = partial(subprocess.run, ["echo", "{}"], stdout=subprocess.DEVNULL)
    with closing(build_subject(spec)) as subject:
        subject.fingerprint()
        pairs = [(timed(start_only)[0], timed(lambda: subject.run(1, 1))[0]) for _ in range(runs)]
    bare, ours = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"A command: {ours - bare:.2f} ms beyond the {bare:.2f} ms to start it (target 2 ms)")


def report_quick_subjects() -> None:
    for subject in (
        {"curve": "logistic:7.58,60.37"},
        {"ga": "sga", "problem": "onemax", "length": 200},
        {"ga": "ltga", "problem": "trap", "length": 50},
    ):
        sizing = partial(popsizer.size, seed=1, **subject)
        rounds = [[timed(partial(sizing, workers=k))[0] for k in (1, 2)] for _ in range(3)]
        one, two = map(min, zip(*rounds, strict=True))
        name = " ".join(map(str, subject.values()))
        print(f"{name}, 2 workers: {one / two:.2f}× (target: no slower than one, {one:.2f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizings", type=int, default=7, help="for each sleeping figure")
    sizings_wanted = parser.parse_args().sizings
    for method in METHODS:
        sizings = list(islice(long_sizings(method), sizings_wanted))
        report_speed_up(spinning, SPIN, 2, 1.8, sizings[:1])
        report_speed_up(sleeping, SLEEP, 16, 12, sizings)
        report_speed_up(sleeping, SLEEP, 64, 32, sizings)
    report_command_cost()
    report_quick_subjects()


if __name__ == "__main__":
    main()
