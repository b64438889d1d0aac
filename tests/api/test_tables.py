"""Runs and results in other tools: CSV with explanations, pandas and iohinspector."""

import csv
import random
import runpy
from pathlib import Path

import iohinspector
import pytest

import popsizer

EXAMPLES = Path(__file__).parents[2] / "examples"
ONEMAX = {"ga": "sga", "problem": "onemax", "length": 20, "seed": 1}


def loaded(folder):
    manager = iohinspector.DataManager()
    manager.add_folder(str(folder))
    return manager


def test_an_explained_export_follows_garl(cli, tmp_path):
    goal = {"method": "garl", "max_size": 80, "tolerance": 5, "max_runs": 60, "seed": 1}
    popsizer.size(curve="logistic:4,25", **goal, session=tmp_path / "s")
    rows = list(csv.DictReader(cli("export", tmp_path / "s", "--explain").out.splitlines()))
    assert [row["next_size"] for row in rows[:-1]] == [row["size"] for row in rows[1:]]
    assert all(0 < float(row["smoothed_rate"]) <= 1 for row in rows)
    assert all(row["sentence"].startswith(f"Run {row['run']}") for row in rows)
    assert {row["hand_over"] for row in rows} == {"0", "1"}


def test_results_and_runs_go_into_pandas(tmp_path):
    result = popsizer.size(**ONEMAX, tolerance="30%", session=tmp_path / "s")
    runs = popsizer.to_pandas(tmp_path / "s")
    assert runs.equals(popsizer.to_pandas(result, "runs"))
    assert runs["evaluations"].sum() == result.evaluations
    (row,) = popsizer.to_pandas([result]).itertuples()
    assert (row.interval_low, row.interval_high) == result.interval
    assert row.seconds == pytest.approx(runs["seconds"].sum())
    sizes = popsizer.to_pandas(result, "sizes").set_index("size")
    assert sizes["rate"].to_dict() == pytest.approx(
        runs.groupby("size")["success"].mean().to_dict()
    )
    with pytest.raises(popsizer.UsageError, match="no table 'cells'"):
        popsizer.to_pandas(result, "cells")


def test_iohinspector_reads_each_run_and_its_time_to_the_optimum(cli, tmp_path):
    popsizer.run(**ONEMAX, size=16, runs=30, session=tmp_path / "s")
    assert cli("export", tmp_path / "s", "--format", "ioh", "--out", tmp_path / "ioh").status == 0
    runs, manager = popsizer.export(tmp_path / "s"), loaded(tmp_path / "ioh")
    ends = manager.overview.select("evals", "best_y", "dimension").rows()
    assert ends == [(run["evaluations"], run["best_fitness"], 20) for run in runs]
    points = manager.load(monotonic=True, include_meta_data=True).rows(named=True)
    hits = [point["evaluations"] for point in points if point["raw_y"] >= 20]
    assert hits == [run["evaluations"] for run in runs if run["success"]]
    again = cli("export", tmp_path / "s", "--format", "ioh", "--out", tmp_path / "ioh")
    assert "not empty" in again.err


def test_a_study_goes_to_pandas_and_to_ioh(tmp_path):
    gas = [{"ga": "sga"}, {"ga": "sga", "name": "fixed", "size": 30}]
    study = {"gas": gas, "problems": [{"problem": "onemax", "lengths": [10, 20]}]}
    result = popsizer.compare(
        study, tolerance="40%", target=0.7, runs=20, seed=1, out=tmp_path / "out"
    )
    cells, runs = popsizer.to_pandas(result), popsizer.to_pandas(result, "runs")
    assert len(runs) == cells["total_runs"].sum()
    assert runs["seconds"].sum() == pytest.approx(cells["seconds"].sum())
    assert popsizer.to_pandas(tmp_path / "out", "runs")["seed"].equals(runs["seed"])
    popsizer.export_ioh(tmp_path / "out", tmp_path / "ioh")
    overview = loaded(tmp_path / "ioh").overview.to_pandas()
    measured = runs[runs["stage"] == "measuring"].groupby(["ga", "length"])["evaluations"].sum()
    assert len(measured) == 4
    assert overview.groupby(["algorithm_name", "dimension"])["evals"].sum().to_dict() == dict(
        measured
    )


def test_a_ga_that_minimises_is_exported_as_such(tmp_path):
    def ga(size, seed):
        error = random.random()
        return popsizer.Outcome(error < 0.5, random.randint(2, 99), best_fitness=error)

    popsizer.run(ga, size=5, runs=20, seed=1, session=tmp_path / "s")
    popsizer.export_ioh(tmp_path / "s", tmp_path / "ioh")
    assert [function.maximization for function in loaded(tmp_path / "ioh").functions] == [False]


def test_runs_without_evaluations_cannot_go_to_ioh(tmp_path):
    popsizer.run(lambda size, seed: random.random() < 0.5, size=5, runs=5, session=tmp_path / "s")
    with pytest.raises(popsizer.PopsizerError, match="reports none"):
        popsizer.export_ioh(tmp_path / "s", tmp_path / "ioh")


@pytest.mark.slow
def test_the_pycma_example_needs_a_large_population_or_restarts():
    job = {"length": 2, "instance": [1, 2], "runs": 4, "seed": 1}
    example = runpy.run_path(EXAMPLES / "pycma_bbob.py")  # Each worker would import pycma anew.
    small, large = (popsizer.run(example["run"], size=n, **job) for n in (4, 120))
    assert small.successes < large.successes
    rival = popsizer.run(example["ipop"], size=1, no_size=True, **job)
    assert rival.successes == 4


@pytest.mark.slow
def test_the_ioh_example_is_solved_by_a_built_in_ga():
    fitness = runpy.run_path(EXAMPLES / "ioh_problem.py")["fitness"]
    job = {"ga": "ltga", "problem": fitness, "length": 16}
    small, large = (popsizer.run(**job, optimum=16, size=n, runs=5, seed=1) for n in (2, 60))
    assert small.successes < large.successes == 5
