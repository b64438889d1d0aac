"""Each problem against its definition, written out plainly.

A GA is run twice with one seed: on the built-in problem, flip by flip, and on the plain function,
in full. The runs can match only if the two agree on every comparison and on the best fitness.
The plain functions give whole numbers, so that rounding cannot decide a tie.
"""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gas_helpers import built_in
from popsizer.job.gas import GAS


def trap_points(block):
    k, ones = len(block), sum(block)
    return 5 * (k - 1) if ones == k else 4 * (k - 1 - ones)


def onemax(random, file):
    length = random.randint(1, 140)
    return {"problem": "onemax", "length": length}, length, sum, 1, length


def trap(random, file, cyclic=False):
    k, blocks = random.randint(2, 7), random.randint(1, 20)
    step = k - cyclic
    length = blocks * step

    def points(bits):
        return sum(trap_points((bits + bits)[at : at + k]) for at in range(0, length, step))

    options = {"problem": "cyclic-trap" if cyclic else "trap", "length": length, "trap_size": k}
    return options, length, points, 5 * (k - 1), blocks


def cyclic_trap(random, file):
    return trap(random, file, cyclic=True)


def folded_trap(random, file):
    length = 6 * random.randint(1, 15)

    def points(bits):
        return sum([5, 0, 2, 4, 2, 0, 5][sum(bits[at : at + 6])] for at in range(0, length, 6))

    return {"problem": "folded-trap", "length": length}, length, points, 5, length // 6


def maxsat(random, file):
    """Short formulas repeat a variable within a clause, with either sign."""
    length = random.choice([1, 2, 5, 70])
    clauses = [
        [random.choice([-1, 1]) * random.randint(1, length) for _ in range(random.randint(1, 4))]
        for _ in range(random.randint(1, 60))
    ]
    lines = [" ".join(map(str, clause)) + " 0" for clause in clauses]
    file.write_text("\n".join([f"p cnf {length} {len(clauses)}", *lines]))

    def points(bits):
        return sum(any(bits[abs(v) - 1] == (v > 0) for v in clause) for clause in clauses)

    return {"problem": "maxsat", "instance": file}, length, points, 1, len(clauses)


def spin_glass(random, file):
    length = random.choice([2, 9, 70])
    bonds = [(*random.sample(range(length), 2), random.randint(-30, 30)) for _ in range(length)]
    optimum = sum(abs(tenths) for *_, tenths in bonds) / 10 / length
    lines = [f"{i + 1} {j + 1} {tenths / 10}" for i, j, tenths in bonds]
    file.write_text("\n".join([str(length), str(-optimum), *lines]))

    def points(bits):
        return sum(tenths * (2 * bits[i] - 1) * (2 * bits[j] - 1) for i, j, tenths in bonds)

    return {"problem": "spin-glass", "instance": file}, length, points, 10 * length, optimum


def nk(random, file):
    length, k, step = random.choice([1, 7, 70]), random.randint(0, 3), random.randint(1, 5)
    order = random.sample(range(length), length)
    windows = [order[at : at + k + 1] for at in range(0, length, step)]
    tables = [[random.randint(0, 99) for _ in range(2 ** (k + 1))] for _ in windows]
    optimum = sum(map(max, tables)) / 100
    values = [value / 100 for table in tables for value in table]
    file.write_text(" ".join(map(str, [length, k, step, *values, optimum, *order])))

    def points(bits):
        patterns = ("".join(str(bits[bit]) for bit in window) for window in windows)
        return sum(table[int(pattern, 2)] for table, pattern in zip(tables, patterns, strict=True))

    return {"problem": "nk", "instance": file}, length, points, 100, optimum


@pytest.mark.parametrize("make", [onemax, trap, cyclic_trap, folded_trap, maxsat, spin_glass, nk])
@settings(max_examples=8)
@given(random=st.randoms(use_true_random=True))
def test_incremental_fitness_equals_full_evaluation(tmp_path_factory, make, random):
    file = tmp_path_factory.mktemp("instance") / "file"
    options, length, points, scale, optimum = make(random, file)
    plain = {
        "problem": lambda bits: points(bits.tolist()),
        "length": length,
        "optimum": round(optimum * scale),
    }
    for ga in GAS:
        shared = {"ga": ga, "max_evaluations": 700, "shuffle": random.random() < 0.5}
        size, seed = random.randint(1, 9), random.randint(1, 2**31 - 1)
        ours = built_in(**shared, **options).run(size, seed)
        expected = built_in(**shared, **plain).run(size, seed)
        assert ours[:3] == expected[:3]
        assert ours.best_fitness == pytest.approx(expected.best_fitness / scale, abs=1e-10)
