"""Each feature through the command line and through Python, at its usual size and ten times that.

A figure is the CPU time and peak memory of a whole process, start-up included. The inputs are drawn
from `--seed`. Each target is for the usual size, and ten times the size may take ten times as long.
"""

import argparse
import gzip
import math
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

COMMAND = [sys.executable, "-m", "popsizer_tui.cli.main"]
SGA = {"ga": "sga", "problem": "onemax", "length": 60, "seed": 1, "workers": 1}
NO_ANSWER = 3

Calls = tuple[str | None, str | None]  # the command's arguments, and the same in Python
FEATURES: dict[str, tuple[Callable[[int], Calls], str, int, float]] = {}


def feature(unit: str, usual: int, target: float) -> Callable:
    """Register a function that makes the inputs of a given size in the current folder."""

    def register(prepare: Callable[[int], Calls]) -> None:
        FEATURES[prepare.__name__] = prepare, unit, usual, target

    return register


def flags(options: dict[str, object]) -> str:
    return " ".join(f"--{key.replace('_', '-')} {value}" for key, value in options.items())


def measured(words: list[str]) -> tuple[float, float]:
    """Seconds and megabytes. This process stays small, as a child's peak starts at its parent's."""
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, NO_ANSWER):
            errors.seek(0)
            sys.exit(errors.read().decode())
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, megabytes


def command(arguments: str) -> tuple[float, float]:
    return measured([*COMMAND, *shlex.split(arguments)])


def python(code: str) -> tuple[float, float]:
    return measured([sys.executable, "-c", f"import popsizer\n{code}"])


def session(runs: int) -> None:
    command(f"size {flags(SGA)} --budget {runs}runs --length 400 --session s")


def old_runs(path: str, rows: int, with_seeds: bool = True) -> None:
    with Path(path).open("w") as file:
        print("size,success" + (",seed,evaluations" if with_seeds else ""), file=file)
        for _ in range(rows):
            size = random.randrange(40, 200, 10)
            row = [size, int(random.random() < 1 / (1 + math.exp((90 - size) / 12)))]
            if with_seeds:
                row += [random.getrandbits(48), size * random.randint(20, 60)]
            print(*row, sep=",", file=file)


def formula(path: str, variables: int, clauses: int, weighted: bool = False) -> None:
    """Random 3-SAT that the string of all ones satisfies."""
    with (gzip.open if path.endswith(".gz") else open)(path, "wt") as file:
        print("p", "wcnf" if weighted else "cnf", variables, clauses, file=file)
        for _ in range(clauses):
            first, *others = random.sample(range(1, variables + 1), 3)
            weight = [random.randint(1, 99)] if weighted else []
            print(*weight, first, *(n * random.choice((1, -1)) for n in others), 0, file=file)


def study(text: str) -> Calls:
    Path("study.toml").write_text(f'seed = 1\nruns = 20\ntolerance = "30%"\n{text}')
    return (
        "compare study.toml --out out --workers 1",
        "popsizer.compare('study.toml', workers=1).verdict",
    )


def grid_study(cells: int, until: str = "tolerance") -> Calls:
    mutations = sorted(each / 1e6 for each in random.sample(range(2000), cells // 6))
    baseline = f"sga (tournament=2, mutation={mutations[0]})"
    return study(
        f'baseline = "{baseline}"\nuntil = "{until}"\n'
        f'[[gas]]\nga = "sga"\nparams = {{ tournament = [2, 4], mutation = {mutations} }}\n'
        '[[problems]]\nproblem = "onemax"\nlengths = [30, 45, 60]\n'
    )


def family_study(instances: int, pooled: str) -> Calls:
    for number in range(instances):
        length = (20, 30)[number % 2]
        formula(f"f{length}_{number}.cnf", length, 3 * length)
    return study(
        '[[gas]]\nga = "ltga"\n[[gas]]\nga = "dsmga2"\n'
        f'[[problems]]\nproblem = "maxsat"\ninstances = "*.cnf"\npooled = {pooled}\n'
    )


def many_sessions(count: int) -> None:
    command("size --curve logistic:4,30 --name first")
    for number in range(count):
        shutil.copy("home/first.popsizer", f"home/copy-{number}.popsizer")


@feature("runs", 300, 1)
def budget_of_runs(runs: int) -> Calls:
    job = {"curve": f"logistic:40,{random.randint(300, 500)}", "budget": f"{runs}runs", "seed": 1}
    return f"size {flags(job)}", f"popsizer.size(**{job})"


@feature("evaluations", 1_000_000, 2)
def budget_of_evaluations(evaluations: int) -> Calls:
    job = SGA | {"length": random.randint(300, 400), "budget": f"{evaluations}evals"}
    return f"size {flags(job)}", f"popsizer.size(**{job})"


@feature("rows", 20_000, 1)
def import_one_file(rows: int) -> Calls:
    old_runs("old.csv", rows)
    return "import old.csv --session s", "popsizer.import_runs('old.csv', session='s')"


@feature("files of one planned run", 100, 1)
def import_a_job_array(runs: int) -> Calls:
    python(
        f"for n, run in enumerate(popsizer.plan('s', {runs}, seed=1)):\n"
        "    row = run['size'], run['seed'], run['seed'] % 64 < run['size']\n"
        "    open(f'{n}.csv', 'w').write('size,seed,success\\n%s,%s,%s' % row)"
    )
    files = [f"{number}.csv" for number in range(runs)]
    return f"import {' '.join(files)} --session s", f"popsizer.import_runs({files}, session='s')"


@feature("files of 200 rows", 20, 1)
def import_without_seeds(count: int) -> Calls:
    files = [f"{number}.csv" for number in range(count)]
    for file in files:
        old_runs(file, 200, with_seeds=False)
    return f"import {' '.join(files)} --session s", f"popsizer.import_runs({files}, session='s')"


@feature("runs", 100, 1)
def plan(runs: int) -> Calls:
    old_runs("old.csv", 200)
    command("import old.csv --session s --tolerance 3%")
    return f"plan s --runs {runs}", f"popsizer.plan('s', {runs})"


@feature("sizes a wave, to the verdict", 100, 2)
def ask(count: int) -> Calls:
    return None, (
        "import random; draws = random.Random(1); sizer = popsizer.Sizer(seed=1)\n"
        f"while sizes := sizer.ask({count}):\n"
        "    for size in sizes: sizer.tell(size, size > draws.gauss(300, 50))"
    )


@feature("sessions", 200, 0.4)
def rename(count: int) -> Calls:
    many_sessions(count)
    return "rename fir second", None


@feature("of 10 times as many sessions", 20, 0.4)
def delete(count: int) -> Calls:
    many_sessions(10 * count)
    return "delete " + " ".join(f"copy-{number}" for number in range(count)), None


@feature("runs", 1_000, 1)
def export_explained(runs: int) -> Calls:
    session(runs)
    return "export s --explain", "popsizer.export('s', explain=True)"


@feature("runs", 1_000, 0.4)
def export_ioh(runs: int) -> Calls:
    session(runs)
    return "export s --format ioh --out ioh", "popsizer.export_ioh('s', 'ioh')"


@feature("runs", 1_000, 1)
def to_pandas(runs: int) -> Calls:
    session(runs)
    return None, "popsizer.to_pandas('s')"


@feature("runs", 1_000, 2)
def session_handout(runs: int) -> Calls:
    session(runs)
    return "handout s", None


@feature("", 0, 5)
def lesson_handout(_: int) -> Calls:
    return f"handout {random.choice(['stall', 'hand-overs', 'certified'])}", None


@feature("", 0, 1)
def worksheet(_: int) -> Calls:
    return f"worksheet --seed {random.randrange(10**6)}", None


@feature("parameters, 200 runs", 3, 1)
def set_parameters(count: int) -> Calls:
    Path("ga.py").write_text("def run(size, seed, **params):\n    return seed % 3 > 0\n")
    params = {f"p{number}": random.random() for number in range(count)}
    sets = " ".join(f"--set {key}={value}" for key, value in params.items())
    return (
        f"run --function ga.py:run --size 20 --runs 200 {sets}",
        f"popsizer.run('ga.py:run', size=20, runs=200, params={params})",
    )


@feature("weighted clauses, gzipped", 50_000, 2)
def sat_file(clauses: int) -> Calls:
    formula("f.wcnf.gz", clauses // 4, clauses, weighted=True)
    job = {"ga": "sga", "problem": "maxsat", "instance": "f.wcnf.gz", "size": 2, "runs": 2}
    return f"run {flags(job)}", f"popsizer.run(**{job})"


@feature("sizes, 100 runs each", 12, 4)
def sweep(sizes: int) -> Calls:
    job = SGA | {"sizes": f"10:{9 + sizes}:1"}
    return f"sweep {flags(job)} --out out", f"popsizer.sweep(**{job})"


@feature("cells", 18, 8)
def grid(cells: int) -> Calls:
    return grid_study(cells)


@feature("cells", 18, 8)
def grid_to_verdicts(cells: int) -> Calls:
    """Most variants differ too little for a winner, so the margin is what ends their pairs."""
    arguments, _ = grid_study(cells, "verdict")
    return f"{arguments} --margin 100%", "popsizer.compare('study.toml', margin='100%', workers=1)"


@feature("files, pooled", 100, 8)
def pooled_instances(count: int) -> Calls:
    return family_study(count, "true")


@feature("files, sized one by one", 10, 8)
def single_instances(count: int) -> Calls:
    return family_study(count, "false")


@feature("cells of a finished study", 18, 6)
def reports(cells: int) -> Calls:
    """Both write every format, with the figures."""
    arguments, _ = grid_study(cells)
    command(arguments)
    return arguments, (
        "result = popsizer.compare('study.toml', out='out', workers=1)\n"
        "result.to_markdown(), result.to_latex(), popsizer.to_pandas(result, 'runs')"
    )


def time_feature(name: str, size: int, seed: int) -> list[tuple[float, float] | None]:
    """Each call gets a fresh copy of the inputs, at the same path."""
    with tempfile.TemporaryDirectory() as scratch:
        work, inputs = Path(scratch, "work"), Path(scratch, "inputs")
        os.environ["POPSIZER_HOME"] = str(work / "home")
        work.mkdir()
        os.chdir(work)
        random.seed(f"{name} {seed}")
        calls = FEATURES[name][0](size)
        shutil.copytree(work, inputs)
        figures = []
        for call, start in zip(calls, (command, python), strict=True):
            shutil.rmtree(work)
            os.chdir(shutil.copytree(inputs, work))
            figures.append(start(call) if call else None)
        os.chdir("/")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    # Compiling a GA is timed in gas.py.
    for ga in ("sga", "ltga", "dsmga2"):
        command(f"run {flags(SGA)} --ga {ga} --size 2 --runs 1")
    print(f"{'':<58}{'command':>18}{'Python':>18}{'target':>9}")
    for name in args.only:
        _, unit, usual, target = FEATURES[name]
        for scale in (1, 10) if usual else (1,):
            figures = time_feature(name, scale * usual, args.seed)
            what = f"{name}: {scale * usual:,} {unit}" if usual else name
            cells = [
                "" if each is None else "{:.2f} s, {:.0f} MB".format(*each) for each in figures
            ]
            print(f"{what:<58}{cells[0]:>18}{cells[1]:>18}{scale * target:>7g} s", flush=True)


if __name__ == "__main__":
    main()
