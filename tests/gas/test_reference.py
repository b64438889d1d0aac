"""Success rates and evaluations against counts measured from other implementations."""

import csv
import math
import statistics
from pathlib import Path

import pytest

from gas_helpers import built_in

DATA = Path(__file__).parents[3] / "shared" / "data"
EVALUATIONS_A_ROW = 600_000


def check(options, size, runs, successes, mean, deviation):
    subject = built_in(**options)
    count = max(60, min(1000, int(EVALUATIONS_A_ROW / mean)))
    outcomes = [subject.run(size, seed) for seed in range(1, count + 1)]
    spent = [outcome.evaluations for outcome in outcomes if outcome.success]

    pooled = (successes + len(spent)) / (runs + count)
    error = math.sqrt(pooled * (1 - pooled) * (1 / runs + 1 / count))
    assert abs(len(spent) / count - successes / runs) <= 3.5 * error, (options, size)
    error = deviation * math.sqrt(1 / successes + 1 / len(spent))
    assert abs(statistics.mean(spent) - mean) <= max(0.05 * mean, 3.5 * error), (options, size)


@pytest.mark.parametrize(
    ("ga", "problem", "length", "counts"),
    [
        ("sga", "onemax", 100, (50, 300, 264, 1326.1, 88.0)),  # DEAP
        ("ltga", "onemax", 25, (7, 4000, 2808, 224.3, 42.7)),  # Bosman's LTGA
        ("ltga", "trap", 25, (40, 2000, 1291, 2774.4, 419.8)),
        ("dsmga2", "trap", 25, (40, 1000, 658, 1257.8, 78.2)),  # the authors' DSMGA-II
        ("dsmga2", "folded-trap", 60, (50, 300, 186, 14016.0, 3190.9)),
    ],
)
def test_agrees_with_the_original(ga, problem, length, counts):
    check({"ga": ga, "problem": problem, "length": length}, *counts)


@pytest.mark.skipif(not DATA.is_dir(), reason="needs the reference runs")
def test_agrees_with_every_reference_row():
    rows = list(csv.DictReader((DATA / "reference-runs.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        options = {name: row[name] for name in ("ga", "problem", "length")}
        if row["instance"]:
            options["instance"] = DATA / "instances" / row["instance"]
        counts = [int(row[name]) for name in ("size", "runs", "successes")]
        check(options, *counts, float(row["mean_evaluations"]), float(row["sd_evaluations"]))
