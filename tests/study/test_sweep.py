import pytest

from popsizer import sweep, to_pandas
from study_kit import GA_FILE, curve_at, simulated, study_of


def test_a_sweep_finds_the_curve_and_the_cheapest_size():
    curve = curve_at(25)
    (cell,) = sweep(simulated(), sizes="12:40:2", runs=200, seed=1).cells
    assert min(cell.points, key=lambda size: size / curve.rate(size)) in cell.contenders
    assert cell.best_size in (24, 26, 28)
    assert cell.fit == pytest.approx(curve, rel=0.1)
    assert not cell.state.sizing_runs


def test_a_sweep_with_no_sizes_spans_the_rise():
    (cell,) = sweep(simulated(), runs=20, seed=1).cells
    rates = [point.rate for point in cell.points.values()]
    assert rates[0] < 0.2 and rates[-1] == 1


def test_the_cheapest_size_on_target_is_named_beside_the_cheapest_of_all():
    # A success costs size / rate: 13 at size 10, which is short of the target, and 32 at size 30.
    rates = {10: 0.75, 20: 0.8, 30: 0.95, 40: 0.99}
    result = sweep(simulated(curve=rates.get), sizes=list(rates), runs=200, seed=1)
    (cell,) = result.to_json()["cells"]
    assert (cell["best_size"], cell["best_size_on_target"]) == (10, 30)
    assert "Size 30 is the cheapest that reaches the target of 0.9" in result.to_markdown()
    (short,) = sweep(simulated(curve=rates.get), sizes=[10, 20], runs=200, seed=1).cells
    assert (short.best_size, short.best_size_on_target) == (10, None)
    assert "No size in the sweep reaches the target of 0.9." in short.findings()


def test_a_ga_with_a_fixed_size_is_measured_only_there():
    study = study_of(swept=simulated(), fixed=simulated())
    study["gas"][1]["size"] = 30
    result = sweep(study, sizes=[20, 40])
    assert [list(cell.points) for cell in result.cells] == [[20, 40], [30]]
    assert len(result.rows("runs")) == 120


def test_a_sweeps_folder_goes_into_pandas(tmp_path, monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)
    sweep(simulated(), sizes=[20, 40], runs=5, seed=1, out=tmp_path)
    assert (len(to_pandas(tmp_path)), len(to_pandas(tmp_path, "runs"))) == (2, 10)


def test_a_function_may_be_named_as_it_is_for_a_sizing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ga.py").write_text(GA_FILE)
    (cell,) = sweep("ga.py:ga", length=25, sizes=[5, 40], runs=5, seed=1).cells
    assert [point.rate for point in cell.points.values()] == [0, 1]
