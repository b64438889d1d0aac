"""How long each feature takes on screen, at its usual size and at ten times that. Linux only.

python benchmarks/explorer_features.py [FEATURE ...]

A wait runs from the command or the key to the words on a 120×40 pseudo-terminal. At ten times the
size a wait may be ten times as long, but a key must be answered as quickly as before. The CPU time
beside a wait is that of the explorer's own process, and changes less on a busy machine.
"""

import argparse
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import popsizer
from explorer import POPSIZER, Terminal, bytes_in, cpu_seconds, flags, report, saved, seconds_until
from popsizer.curves import Logistic

CURVE = Logistic(61, 740)
JOB = {"curve": str(CURVE)}
KEY_TARGET_MS = 100
LEFT, DOWN, PAGE_UP = "\x1b[D", "\x1b[B", "\x1b[5~"
GA = """
import random

def ga(size, seed, length, rate, effort):
    chance = random.Random(seed)
    return size > chance.gauss(rate, 1) * length**0.5, round(size * effort * chance.uniform(9, 11))
"""
STUDY = """
until = "verdict"
seed = 1
[[gas]]
name = "ga"
function = "ga.py:ga"
params = {{ rate = [5, 7, 9], effort = [1, 2] }}
[[problems]]
name = "toy"
lengths = {lengths}
"""


def after(terminal, keys, words):
    terminal.press(keys)
    return seconds_until(terminal, words)


def waited(name, target, terminal, *steps):
    """Each step is some keys and the words that they bring. With no keys, it times the start."""
    cpu = cpu_seconds(terminal) if steps[0][0] else 0
    seconds = sum(after(terminal, *step) for step in steps)
    report(name, f"{seconds:.2f} s (CPU {cpu_seconds(terminal) - cpu:.2f})", f"{target:g} s")


def keys_answered(name, terminal, steps):
    delays = []
    for keys, words in steps:
        bytes_in(terminal, 0.3)
        delays.append(1000 * after(terminal, keys, words))
    report(f"  {name}", f"{median(delays):.0f} ms (worst {max(delays):.0f})", f"{KEY_TARGET_MS} ms")


def long_session(runs):
    """Of the certified method, with a tolerance that takes more runs than this."""
    return saved(JOB | {"tolerance": 1, "max_runs": runs}).path


def budget(scale):
    runs = 1000 * scale
    with Terminal([*POPSIZER, "explore", *flags(JOB | {"budget": f"{runs}runs"})]) as terminal:
        seconds_until(terminal, "Press space")
        waited(f"A budget of {runs:,} runs, to the end", scale, terminal, ("e", "Answer:"))


def likely(scale):
    runs = 2000 * scale
    with Terminal([*POPSIZER, "open", long_session(runs)]) as terminal:
        waited(f"The likely range of {runs:,} runs", scale, terminal, ("", "fitted to"))
        back = [(LEFT, f"Run {runs - step:,}:") for step in range(1, 6)]
        keys_answered("a step back", terminal, back)
        leaps = [(PAGE_UP, f"Run {runs - 5 - step * runs // 10:,}:") for step in range(1, 6)]
        keys_answered("a leap back", terminal, leaps)


def imported(scale):
    runs, chance = 10_000 * scale, random.Random(scale)
    sizes = chance.choices(range(500, 1100, 30 // scale), k=runs)
    rows = "".join(f"{size},{int(chance.random() < CURVE.rate(size))}\n" for size in sizes)
    Path("runs.csv").write_text(f"size,success\n{rows}")
    path = popsizer.import_runs("runs.csv", name=f"imported-{scale}", tolerance=1).session
    with Terminal([*POPSIZER, "open", path]) as terminal:
        waited(f"Opening {runs:,} imported runs", scale, terminal, ("", "Likely"))
        back = [(LEFT, f"run {runs - step:,}:") for step in range(1, 6)]
        keys_answered("a step back", terminal, back)


def fork(scale):
    runs = 2000 * scale
    garl = {"method": "garl", "max_size": 2000, "tolerance": 2, "delta": 1e-6, "max_runs": runs}
    session = saved(JOB | garl)
    with Terminal([*POPSIZER, "open", session.path]) as terminal:
        seconds_until(terminal, "Likely")
        after(terminal, PAGE_UP, "looking back")
        steps = ("w", "neighbour-weight"), (DOWN * 4, "How many neighbours"), ("2\r", "forked at")
        waited(f"A what-if on {len(session.runs):,} runs", scale, terminal, *steps)


def browser(scale):
    count, path = 200 * scale, saved(JOB).path
    for number in range(count - len(list(path.parent.glob("*.popsizer")))):
        shutil.copy(path, path.with_stem(f"copy-{scale}-{number}"))
    with Terminal([*POPSIZER, "explore", *flags(JOB)]) as terminal:
        seconds_until(terminal, "Press space")
        waited(f"Listing {count:,} sessions", scale / 2, terminal, ("o", f"of {count:,}"))
        keys_answered("the next one", terminal, [(DOWN, f"{row} of ") for row in range(2, 7)])


def study(scale):
    lengths = list(range(20, 20 + 20 * scale, 10))
    Path("ga.py").write_text(GA)
    Path(file := f"study-{scale}.toml").write_text(STUDY.format(lengths=lengths))
    with Terminal([*POPSIZER, "compare", file, "--screen"]) as terminal:
        name = f"A study of {6 * len(lengths)} cells, to its grid"
        waited(name, 2 * scale, terminal, ("", "ga (rate=5, effort=1) on toy 20"))
        seconds_until(terminal, "comparisons settled")
        steps = [("v", "arrows scroll"), ("\x1b", "verdict")] * 3
        keys_answered("its verdict, while it runs", terminal, steps)
        terminal.press("q")
        terminal.wait_for_exit()


def lesson_file(scale):
    slide = '[[moments]]\nuntil = "runs >= {}"\ncaption = "Slide at {{runs}}."\n'
    slides = "".join(slide.format(20 * number) for number in range(10 * scale))
    path = Path(f"lesson-{scale}.toml")
    path.write_text(f'[job]\ncurve = "{CURVE}"\ntolerance = 1\n{slides}')
    return path


def lesson(scale):
    with Terminal([*POPSIZER, "demo", lesson_file(scale)]) as terminal:
        waited(f"A lesson of {10 * scale} slides", scale, terminal, ("", "go on"))
        steps = [(" ", "space: skip"), (" ", "space: go on")] * 3
        keys_answered("the next slide", terminal, steps)


def written(name, target, *arguments):
    started, cpu = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([*POPSIZER, *arguments], check=True, capture_output=True)
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - cpu
    report(name, f"{seconds:.2f} s (CPU {cpu:.2f})", f"{target:g} s")


def handouts(scale):
    written(f"The handout of {10 * scale} slides", scale, "handout", lesson_file(scale))
    written(f"The handout of {2000 * scale:,} runs", scale, "handout", long_session(2000 * scale))
    if scale == 1:
        written("A worksheet, which has one size", 1, "worksheet")


def race(scale):
    runs = 500 * scale
    options = JOB | {"max_size": 2000, "tolerance": 2, "max_runs": runs, "bisections": 1000}
    with Terminal([*POPSIZER, "race", "--seed=1", *flags(options)]) as terminal:
        seconds_until(terminal, "Press space")
        waited(f"A race of four to {runs:,} runs", scale, terminal, ("e", "finished"))
        steps = [("v", words) for words in ("The runs at", "The size tried", "The sizes not")]
        keys_answered("another plot", terminal, steps)


def repeat(scale):
    repeats = 100 * scale
    options = JOB | {"tolerance": "30%", "repeats": repeats}
    with Terminal([*POPSIZER, "repeat", "--live", "--seed=1", *flags(options)]) as terminal:
        waited(f"{repeats:,} repeats", 4 * scale, terminal, ("", f"{repeats:,} sizings"))
        steps = [(DOWN, words) for words in ("took each", "Wrong answers", "answer came up")]
        keys_answered("another plot", terminal, steps)


FEATURES = (budget, likely, imported, fork, browser, study, lesson, handouts, race, repeat)


def main():
    by_name = {feature.__name__: feature for feature in FEATURES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=by_name, help=", ".join(by_name))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    for name in parser.parse_args().features:
        with tempfile.TemporaryDirectory() as home:
            os.environ["POPSIZER_HOME"] = home
            os.chdir(home)
            for scale in (1, 10):
                by_name[name](scale)


if __name__ == "__main__":
    main()
