import random
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from deap import base, creator

import popsizer
from user_programs import subject_in

EXAMPLES = Path(__file__).parents[2] / "examples"


def check_that_size_matters(subject, small, large):
    outcomes = [subject.run(size, seed) for size in (small, large) for seed in (1, 2, 3)]
    assert [outcome.success for outcome in outcomes] == [False] * 3 + [True] * 3
    assert all(outcome.evaluations >= large for outcome in outcomes[3:])
    assert [subject.run(large, seed) for seed in (3, 2, 1)] == outcomes[:2:-1]


@pytest.mark.parametrize(
    ("file", "package"),
    [("onemax", "random"), ("deap_ga", "deap"), ("pymoo_ga", "pymoo"), ("gomea_ltga", "gomea")],
)
def test_python_examples(file, package):
    if not find_spec(package):
        pytest.skip(f"needs {package}")
    with subject_in(EXAMPLES, function=f"{file}.py:run", length=25) as subject:
        check_that_size_matters(subject, 2, 150)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_compiled_example(tmp_path):
    subprocess.run(
        ["cc", "-Wall", "-Werror", "-o", tmp_path / "ga", EXAMPLES / "compact_ga.c"], check=True
    )
    with subject_in(tmp_path, command="./ga {length} {size} {seed}", length=50) as subject:
        check_that_size_matters(subject, 2, 150)


def test_a_deap_closure_gives_the_same_runs_in_children(tmp_path):
    creator.create("Genome", list)
    toolbox = base.Toolbox()
    toolbox.register("bit", random.randint, 0, 1)
    toolbox.register("noise", np.random.randint, 1000)

    def ga(size, seed):
        genome = creator.Genome(toolbox.bit() for _ in range(size))
        return sum(genome) > 10, toolbox.noise()

    def runs(workers):
        path = tmp_path / str(workers)
        popsizer.run(ga, size=20, runs=12, seed=1, workers=workers, session=path)
        return popsizer.export(path)

    assert runs(2) == runs(1)
