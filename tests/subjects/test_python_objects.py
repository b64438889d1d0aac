"""A GA passed from Python as an object: what counts as a change to it, and its own generators."""

import random
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from deap import base, tools

import popsizer
from popsizer.errors import SubjectChanged
from popsizer.job import SubjectSpec
from popsizer.subjects.python.definition import Definition
from popsizer.subjects.python.loading import load_function
from user_programs import write

MEMORY = {}


def definition_digest(ga):
    return str(Definition(ga, "ga").digests)


class Ga:
    def __init__(self, scale=20):
        self.scale, self.calls, self.log, self.best = scale, 0, [], np.zeros(3)
        self.rng = np.random.default_rng()

    def run(self, size, seed):
        self.calls += 1
        self.log.append(size)
        self.best[seed % 3] = MEMORY[seed] = size
        return self._draw() < size / self.scale, int(self.rng.integers(10**12))

    __call__ = run

    def _draw(self):
        return self.rng.random()


@dataclass
class Settings:
    rate: float


def reading(setting):
    return lambda size, seed: setting.rate


def toolbox_with(rate):
    toolbox = base.Toolbox()
    toolbox.register("mutate", tools.mutFlipBit, indpb=rate)
    return toolbox


@pytest.mark.parametrize(
    "make",
    [
        Ga,
        lambda x: Ga(x).run,
        lambda x: partial(Ga.run, Ga(x)),
        lambda x: reading({"mutation": {"rate": x}}),
        lambda x: reading(frozendict(rate=x)),
        lambda x: reading([1, [2, x]]),
        lambda x: reading(np.full(5000, x)),
        lambda x: reading(Settings(x)),
        lambda x: reading(SimpleNamespace(rate=x)),
        lambda x: reading(toolbox_with(x)),
    ],
)
def test_another_setting_is_another_ga(make):
    assert definition_digest(make(1)) == definition_digest(make(1)) != definition_digest(make(2))


def test_what_runs_write_is_no_change(tmp_path):
    ga = Ga()
    popsizer.size(ga.run, max_runs=20, seed=1, session=tmp_path / "s")
    with pytest.raises(SubjectChanged):
        popsizer.resume(tmp_path / "s", Ga(200).run, max_runs=30)
    assert popsizer.resume(tmp_path / "s", ga.run, max_runs=30).runs == 30


def test_state_that_runs_alter_unseen_is_no_change(tmp_path, monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)
    order, logbook = list(range(9)), tools.Logbook()

    def ga(size, seed):
        random.shuffle(order)
        logbook.record(size=size)
        return random.random() < size / 20, size

    study = {"gas": [ga], "runs": 10, "seed": 1}
    assert popsizer.compare(study, out=tmp_path).cells[0].status == "found"
    runs = len(logbook)
    popsizer.compare(study, out=tmp_path)
    assert len(logbook) <= runs + 3


WAYS_TO_WRITE_IT = {
    "numba helper": "@numba.njit\ndef f(): return EDIT\ndef ga(size, seed): return draw(f())",
    "cache": "@functools.lru_cache\ndef ga(size, seed): return draw(EDIT)",
    "bound method": "roll = random.Random(1).random\ndef ga(size, seed): return draw(EDIT, roll())",
    "large table": "table = [[EDIT] * 600] * 600\ndef ga(size, seed): return draw(table[0][0])",
    "property": (
        "class Ga:\n    @property\n    def result(self): return draw(EDIT)\n"
        "    def __call__(self, size, seed): return self.result\nga = Ga()"
    ),
    "slots": (
        "@dataclasses.dataclass(slots=True)\nclass Ga:\n    own: object\n"
        "    def run(self, size, seed): return draw(EDIT, self.own.random())\n"
        "ga = Ga(random.Random(1)).run"
    ),
    "wrapped object": (
        "class Ga:\n    def __call__(self, size, seed): return draw(EDIT)\n"
        "inner = Ga()\nga = functools.wraps(inner)(lambda size, seed: inner(size, seed))"
    ),
}


def written_as(way, file, edit):
    file.write_text(
        "import dataclasses, functools, random\n"
        + "import numba\n" * ("numba" in way)
        + "rng = random.Random(1)\n"
        "def draw(_, share=None): return True, int(1e12 * (share or rng.random()))\n"
        + WAYS_TO_WRITE_IT[way].replace("EDIT", edit)
    )
    return f"{file}:ga"


@pytest.mark.parametrize("way", WAYS_TO_WRITE_IT)
def test_however_it_is_written_it_is_seeded_and_an_edit_is_seen(way, tmp_path):
    digests, costs = set(), set()
    for edit in ("1", "22"):
        name = written_as(way, tmp_path / f"ga{edit}.py", edit)
        ga = load_function(SubjectSpec.from_options({"function": name}), name)
        digests.add(definition_digest(ga))
    for seed in (1, 1, 2):
        costs.add(popsizer.run(ga, size=5, runs=3, seed=seed).mean_evaluations)
    assert (len(digests), len(costs)) == (2, 2)


@pytest.mark.parametrize("ga", [Ga().run, partial(Ga.run, Ga())])
def test_workers_do_not_repeat_the_draws_of_an_objects_generator(ga, tmp_path):
    for workers in (1, 2):
        popsizer.run(ga, size=5, runs=24, seed=1, workers=workers, session=tmp_path / str(workers))
    assert popsizer.export(tmp_path / "1") == popsizer.export(tmp_path / "2")
    assert len({row["evaluations"] for row in popsizer.export(tmp_path / "1")}) == 24


def test_nor_those_of_another_modules(tmp_path):
    (tmp_path / "helper.py").write_text(
        "import random\nrng, dice = random.Random(), random.Random()\n"
        "def roll(): return dice.getrandbits(30)\n"
    )
    script = (
        "import helper, popsizer\n"
        "def ga(size, seed): return True, helper.rng.getrandbits(30) + helper.roll()\n"
        "for n in (1, 2): print(popsizer.run(ga, size=5, runs=9, seed=1, workers=n))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    alone, together = printed.splitlines()
    assert alone == together


MODERN_GA = """
import dataclasses, random, typing
lazy import not_installed
lazy import problems.drawn
lazy from dice import rng
lazy from numpy import random as numpy_random
if typing.TYPE_CHECKING:
    from stubs import Seed
type Size = int
UNSET = sentinel("UNSET")

@dataclasses.dataclass
class Log:
    seed: Seed

def ga(size: Size, seed: Seed, option=UNSET):
    if size < 0:
        not_installed.plot(Log(seed))
    draws = [rng.randrange(999), problems.drawn.rng.randrange(999), random.randrange(999)]
    return option is UNSET, int(numpy_random.randint(999)) + sum(draws)

if __name__ == "__main__":
    import popsizer
    for function, workers in ((ga, 2), (ga, 1), ("script.py:ga", 2)):
        measured = popsizer.run(function, size=5, runs=6, seed=1, workers=workers)
        print(measured.successes, measured.mean_evaluations)
"""


def test_lazy_imports_and_deferred_annotations_give_the_same_runs_everywhere(tmp_path):
    drawing = "import random\nrng = random.Random()\nTARGET = random.random()"
    for name, text in {"script": MODERN_GA, "dice": drawing, "problems/drawn": drawing}.items():
        write(tmp_path / f"{name}.py", text)
    write(tmp_path / "problems/__init__.py", "")
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    (line,) = set(printed.splitlines())
    assert line.startswith("6 ")
