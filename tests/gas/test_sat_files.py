"""SAT and MaxSAT files as competitions ship them."""

import itertools
import random
from compression import bz2, gzip, lzma, zstd

import numpy as np
import pytest

from gas_helpers import built_in
from popsizer import PopsizerError
from popsizer.problems import instance_file, maxsat

FORMULA = b"p cnf 3 2\n1 -2 0\n2 3 0\n"


def fitnesses(path):
    """Of every assignment, read from the problem's tables."""
    problem = maxsat.read(path)
    for bits in itertools.product((0, 1), repeat=problem.length):
        steps = problem.weights * np.array(bits)[problem.bits]
        cells = problem.origins + np.bincount(problem.terms, steps).astype(int)
        yield problem.values[cells].sum()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.cnf.xz", lzma.compress(FORMULA)),
        ("f.CNF.GZ", gzip.compress(FORMULA)),
        ("f.cnf.bz2", bz2.compress(FORMULA)),
        ("f.cnf.zst", zstd.compress(FORMULA)),
        ("latin.cnf", "c Universität\n".encode("latin-1") + FORMULA),
        ("repeats.cnf", FORMULA.replace(b"1 -2", b"1 -2 1 -2")),
    ],
)
def test_it_reads_as_the_plain_file_does(tmp_path, name, content):
    (tmp_path / "plain").write_bytes(FORMULA)
    (tmp_path / name).write_bytes(content)
    assert list(fitnesses(tmp_path / name)) == list(fitnesses(tmp_path / "plain"))


@pytest.mark.parametrize("header", [True, False], ids=["before 2022", "since 2022"])
@pytest.mark.parametrize("seed", range(5))
def test_weights_and_hard_clauses_add_up(tmp_path, header, seed):
    draw = random.Random(seed)
    literals = [1, 2, 3, 4, -1, -2, -3, -4]
    soft = [(draw.randint(1, 4), draw.choices(literals, k=draw.randint(1, 4))) for _ in range(9)]
    hard = [[1, -4], draw.choices(literals, k=2)]
    lines = ["p wcnf 4 11 99"] if header else ["c no header"]
    for weight, clause in [*soft, *((99 if header else "h", each) for each in hard)]:
        lines.append(" ".join(map(str, [weight, *clause, 0])))
    (path := tmp_path / "f.wcnf").write_text("\n".join(lines) + "\n")
    total = sum(weight for weight, _ in soft)

    def fitness(bits):
        def holds(clause):
            return any(bits[abs(literal) - 1] == (literal > 0) for literal in clause)

        broken = sum(not holds(clause) for clause in hard)
        return sum(weight for weight, clause in soft if holds(clause)) - broken * (total + 1)

    expected = list(map(fitness, itertools.product((0, 1), repeat=4)))
    assert list(fitnesses(path)) == expected
    subject = built_in(ga="ltga", problem="maxsat", instance=path, optimum=max(expected))
    outcome = subject.run(100, 1)
    assert (outcome.success, outcome.best_fitness) == (True, max(expected))


def test_a_cut_or_oversized_archive_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "f.cnf.xz").write_bytes(lzma.compress(FORMULA)[:-20])
    with pytest.raises(PopsizerError, match="Cannot read"):
        maxsat.read(path)
    monkeypatch.setattr(instance_file, "LARGEST_FILE", 10)
    path.write_bytes(lzma.compress(FORMULA))
    with pytest.raises(PopsizerError, match="larger than the limit"):
        maxsat.read(path)
