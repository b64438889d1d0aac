"""Success rates and evaluations against counts measured from other implementations."""

import csv
import math
import statistics
from pathlib import Path

import pytest

from gas_helpers import built_in

ROWS = list(
    csv.DictReader(Path(__file__).with_name("reference-counts.csv").read_text().split("\n"))
)
# Other people's instance files are not part of the project.
INSTANCES = Path(__file__).parents[3] / "shared" / "data" / "instances"
EVALUATIONS_A_ROW = 200_000


def check(row, **options):
    """Gives the difference in success rate, in standard errors."""
    options |= {name: row[name] for name in ("ga", "problem", "length")}
    size, runs, successes = (int(row[name]) for name in ("size", "runs", "successes"))
    mean, deviation = float(row["mean_evaluations"]), float(row["sd_evaluations"])
    subject = built_in(**options)
    count = max(60, min(400, int(EVALUATIONS_A_ROW / mean)))
    outcomes = [subject.run(size, seed) for seed in range(1000 * size, 1000 * size + count)]
    spent = [outcome.evaluations for outcome in outcomes if outcome.success]

    pooled = (successes + len(spent)) / (runs + count)
    error = math.sqrt(pooled * (1 - pooled) * (1 / runs + 1 / count))
    difference = (len(spent) / count - successes / runs) / error if error else 0
    assert abs(difference) <= 3.5, (options, size)
    error = deviation * math.sqrt(1 / successes + 1 / len(spent))
    assert abs(statistics.mean(spent) - mean) <= max(0.05 * mean, 3.5 * error), (options, size)
    return difference


@pytest.mark.parametrize("ga", ["sga", "ltga", "dsmga2"])
def test_agrees_with_other_implementations(ga):
    rows = [row for row in ROWS if row["ga"] == ga and not row["instance"]]
    assert len(rows) > 10
    # Added up, the rows show a bias that is too small for any one of them to show.
    assert abs(sum(map(check, rows))) <= 3.5 * math.sqrt(len(rows))


@pytest.mark.skipif(not INSTANCES.is_dir(), reason="needs the DSMGA-II authors' instance files")
def test_agrees_on_the_authors_instances():
    rows = [row for row in ROWS if row["instance"]]
    assert rows
    for row in rows:
        check(row, instance=INSTANCES / row["instance"])
