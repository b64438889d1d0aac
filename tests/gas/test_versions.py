"""Sessions record the versions of their GA and problem, and these tests tie outcomes to them.

If one fails, seeds no longer give the runs that they did. Raise the version in its registry and add
a pin for it. Never change an existing pin.
"""

import hashlib

import pytest

from gas_helpers import INSTANCES, built_in
from popsizer.job.gas import GAS
from popsizer.job.problems import PROBLEMS

# A GA's pin goes by its version; a problem's by its own and the sGA's.
PINS = {
    ("sga", 1): "2f0834e65e69",
    ("ltga", 1): "0a215610aa00",
    ("dsmga2", 1): "3761d1a390af",
    ("onemax", 1, 1): "ffd60a6fdc56",
    ("trap", 1, 1): "e42ac4a36530",
    ("folded-trap", 1, 1): "f046a9618227",
    ("cyclic-trap", 1, 1): "1cf250734ba2",
    ("nk", 1, 1): "91d033facbe3",
    ("spin-glass", 1, 1): "9f4598f17a41",
    ("maxsat", 1, 1): "727033bea968",
}


def digest(subjects):
    outcomes = [
        subject.run(size, seed)[:4]
        for subject in subjects
        for size in (2, 7, 70)
        for seed in (1, 2)
    ]
    return hashlib.sha256(repr(outcomes).encode()).hexdigest()[:12]


@pytest.mark.parametrize("ga", GAS)
def test_a_ga_behaves_as_its_version_did(ga):
    subjects = [
        built_in(ga=ga, problem="onemax", length=70),
        built_in(ga=ga, problem="trap", length=100, shuffle=True),
        built_in(ga=ga, problem="folded-trap", length=30),
    ]
    assert digest(subjects) == PINS.get((ga, GAS[ga].version))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_problem_behaves_as_its_version_did(tmp_path, problem):
    options = {"length": 60}
    if problem in INSTANCES:
        options = {"instance": tmp_path / "instance"}
        options["instance"].write_text(INSTANCES[problem])
    subject = built_in(ga="sga", problem=problem, **options)
    assert digest([subject]) == PINS.get((problem, PROBLEMS[problem].version, GAS["sga"].version))


def test_the_fingerprint_follows_versions_and_files(tmp_path, monkeypatch):
    file, seen = tmp_path / "formula.cnf", []

    def look():
        seen.append(built_in(ga="ltga", problem="maxsat", instance=file).fingerprint())

    for text in ("p cnf 1 1\n1 0", "p cnf 1 1\n1 0", "p cnf 1 1\n-1 0"):
        file.write_text(text)
        look()
    for registry, name in ((GAS, "ltga"), (PROBLEMS, "maxsat")):
        monkeypatch.setitem(registry, name, registry[name]._replace(version=0))
        look()
    assert seen[0] == seen[1] != seen[2] != seen[3] != seen[4]
