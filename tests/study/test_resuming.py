import csv
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, pairwise
from pathlib import Path

import pytest

from popsizer import PopsizerError, compare
from popsizer.errors import Interrupted
from popsizer.session.session import Session
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.reading import read_study
from popsizer.workers.workers import Workers
from study_kit import GA_FILE, simulated, study_of

CURVES = {
    "seed": 3,
    "runs": 20,
    "tolerance": "20%",
    "gas": [{"curve": "logistic:2,20"}, {"curve": "logistic:3,40"}],
    "problems": [{"lengths": [10, 20]}],
}


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)


def outcome(result):
    return [cell.to_json() | {"session": None} for cell in result.cells]


def carries_on(before, after):
    pairs = [(a.state.sizing_runs, b.state.sizing_runs) for a, b in zip(before, after, strict=True)]
    return all(first == second[: len(first)] for first, second in pairs)


def session_files(out):
    return {file.name: file.read_bytes() for file in out.glob("sessions/*.popsizer")}


def test_without_out_nothing_is_written(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    compare(study_of(ga=simulated()))
    assert not [*tmp_path.iterdir(), *home.iterdir()]


def test_a_study_with_no_seed_resumes_and_runs_nothing_again(tmp_path):
    study = CURVES | {"seed": None}
    first, files = compare(study, out=tmp_path), session_files(tmp_path)
    assert compare(study, out=tmp_path).to_json() == first.to_json()
    assert session_files(tmp_path) == files


def test_adding_a_length_or_a_ga_keeps_the_other_cells(tmp_path):
    before = compare(study_of([25, 100], old=simulated()), out=tmp_path)
    after = compare(study_of([16, 25, 64, 100], new=simulated(5), old=simulated()), out=tmp_path)
    assert carries_on(before.cells, after.cells[3::4])
    assert [cell.size for cell in before.cells] == [cell.size for cell in after.cells[3::4]]
    assert len(session_files(tmp_path)) == 2 * 8


def test_a_cells_runs_do_not_depend_on_its_place():
    forward = compare(study_of(a=simulated(), b=simulated(2)))
    backward = compare(study_of(b=simulated(2), a=simulated()))
    assert outcome(forward) == outcome(backward)[::-1]


@pytest.mark.parametrize("change", [{"runs": 35}, {"runs": 10}, {"target": 0.8}])
def test_a_changed_study_gives_what_a_fresh_one_would(tmp_path, change):
    before = compare(CURVES, out=tmp_path)
    assert outcome(compare(CURVES, out=tmp_path, **change)) == outcome(compare(CURVES, **change))
    files = session_files(tmp_path)
    assert compare(CURVES, out=tmp_path).to_json() == before.to_json()
    assert session_files(tmp_path) == files


def test_a_verdict_is_carried_on_to_a_tolerance_and_to_a_finer_one_with_no_run_lost(tmp_path):
    study = study_of(a=simulated(), b=simulated(3))
    stages = [{"until": "verdict", "runs": 0}, {"budget": "150runs", "runs": 0}, {}]
    results = [compare(study, out=tmp_path, **keys) for keys in [*stages, {"tolerance": "5%"}]]
    assert all(carries_on(a.cells, b.cells) for a, b in pairwise(results))
    assert [each.comparisons[0].winner for each in results] == ["a"] * 4
    assert results[-1].cells[0].ends[1] - results[-1].cells[0].ends[0] <= 2
    assert len(session_files(tmp_path)) == 2 * 2


def test_a_folder_of_the_first_release_keeps_its_sizes_and_runs(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "samples", tmp_path / "moved")
    with (folder / "results/cells.csv").open() as file:
        saved = list(csv.DictReader(file))
    for _ in range(2):
        result = compare(folder / "study.toml", out=folder / "results")
        for cell, row in zip(result.cells, saved, strict=True):
            assert (cell.size, cell.point.successes) == (int(row["size"]), int(row["successes"]))
            assert len(cell.state.measured) >= 30
            assert 0 <= len(cell.state.sizing_runs) - int(row["sizing_runs"]) < 60
        assert [each.winner for each in result.comparisons] == ["ga", "ga"]
    assert len(session_files(folder / "results")) == 2 * 4


def test_a_folder_of_format_2_keeps_its_runs_intervals_and_verdict(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "samples", tmp_path / "moved")
    with (folder / "verdict/cells.csv").open() as file:
        names = "sizing_runs", "interval_low", "interval_high"
        saved = [tuple(int(row[name]) for name in names) for row in csv.DictReader(file)]
    result = compare(folder / "study.toml", out=folder / "verdict", until="verdict")
    assert [(len(cell.state.sizing_runs), *cell.ends) for cell in result.cells] == saved
    assert [each.winner for each in result.comparisons] == ["ga", "ga"]


def test_a_larger_max_runs_carries_an_undecided_cell_on(tmp_path):
    study = CURVES | {"warm_start": False}
    assert {cell.status for cell in compare(study, out=tmp_path, max_runs=9).cells} == {"undecided"}
    assert outcome(compare(study, out=tmp_path)) == outcome(compare(study))
    assert len(session_files(tmp_path)) == 2 * 4


def test_edited_code_gets_new_runs_and_a_moved_folder_does_not(tmp_path):
    def run(folder):
        (folder / "calls").write_text("")
        (cell,) = compare(folder / "study.toml", out=folder / "out").cells
        return cell, len((folder / "calls").read_text().split())

    folder = tmp_path / "here"
    folder.mkdir()
    (folder / "study.toml").write_text('runs = 10\n[[gas]]\nfunction = "ga.py:ga"')
    (folder / "ga.py").write_text(GA_FILE)
    first, calls = run(folder)
    assert 0 <= calls - first.state.runs <= 3
    folder = shutil.move(folder, tmp_path / "there")
    assert run(folder)[1] <= 3  # the check that it is the same GA
    files = session_files(folder / "out")
    (folder / "ga.py").write_text(GA_FILE.replace("gauss(4,", "gauss(12,"))
    assert run(folder)[0].size > 2 * first.size
    assert files.items() < session_files(folder / "out").items()


@pytest.fixture(params=[{"runs": 10}, {"until": "verdict"}, {"budget": "150runs"}], ids=str)
def study(request):
    gas = [{"ga": "sga"}, {"ga": "sga", "name": "slow", "params": {"mutation": 0.1}}]
    lengths = [12, 20] if "runs" in request.param else [20]
    problems = [{"problem": "onemax", "lengths": lengths}]
    return {
        "seed": 2,
        "tolerance": "25%",
        "margin": "300%",
        "gas": gas,
        "problems": problems,
    } | request.param


def test_results_do_not_depend_on_the_workers(study):
    expected = outcome(compare(study, workers=1))
    with ThreadPoolExecutor(5) as executor:
        assert outcome(compare(study, executor=executor)) == expected


def test_interrupted_again_and_again_it_ends_as_if_it_never_was(tmp_path, monkeypatch, study):
    whole, consume = outcome(compare(study)), Session.consume
    for stop in (2, 13, 40):
        with (
            monkeypatch.context() as patch,
            Workers(3) as workers,
            StudyRunner(read_study(study), workers, tmp_path) as runner,
        ):
            consumed = count()

            def interrupting(session, run, consumed=consumed, stop=stop, runner=runner):
                consume(session, run)
                if next(consumed) == stop:
                    runner.interrupt()

            patch.setattr(Session, "consume", interrupting)
            with pytest.raises(Interrupted):
                runner.compare()
            assert "unfinished" in {cell.status for cell in runner.findings.cells}
    assert outcome(compare(study, out=tmp_path)) == whole


def test_sessions_cut_short_by_a_kill_are_carried_on(tmp_path, study):
    whole = outcome(compare(study, out=tmp_path))
    for file, share in zip(sorted(tmp_path.glob("sessions/*.popsizer")), cycle([0, 0.5, 0.8])):
        file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with (tmp_path / "sessions/rounds").open("a") as journal:
        journal.write('\n{"settings": "torn')
    assert outcome(compare(study, out=tmp_path)) == whole


def test_a_folder_takes_one_study_at_a_time(tmp_path):
    held = StudyRunner(read_study(CURVES), Workers(1), tmp_path)
    with held, pytest.raises(PopsizerError, match="already running"):
        compare(CURVES, out=tmp_path)


def test_a_users_own_file_is_never_overwritten(tmp_path):
    (tmp_path / "report.md").write_text("mine")
    with pytest.raises(PopsizerError, match=r"report\.md is not from a study"):
        compare(CURVES, out=tmp_path)
    assert (tmp_path / "report.md").read_text() == "mine"


def test_programs_that_share_an_output_file_never_overlap(tmp_path):
    (tmp_path / "ga.sh").write_text(
        'mkdir busy || exit 1\necho "{\\"success\\": true, \\"evaluations\\": $1}" > log\n'
        "rmdir busy"
    )
    (tmp_path / "study.toml").write_text(
        "runs = 5\nmin_size = 16\n[[gas]]\ndeterministic = true\n"
        'command = "sh ga.sh {length} {size}"\nread = "log"\n'
        "[[problems]]\nname = 'toy'\nlengths = [1, 2, 3]"
    )
    result = compare(tmp_path / "study.toml", workers=3, warm_start=False, target=0.5)
    assert [cell.effort.mean for cell in result.cells] == pytest.approx([1, 2, 3])


def test_a_closure_with_another_constant_gets_runs_of_its_own(tmp_path):
    def mean_at(cost):
        return compare(study_of(ga=simulated(cost)), out=tmp_path).cells[0].effort.mean

    assert mean_at(1000) > 500 * mean_at(1)


@pytest.mark.parametrize("kept", [0, 500])
def test_cells_that_are_closed_between_rounds_give_the_same_runs(tmp_path, monkeypatch, kept):
    study, reads, read = study_of(a=simulated(), b=simulated(5)), [], Session.read
    whole = outcome(compare(study, until="verdict"))
    monkeypatch.setattr("popsizer.study.run.runner.MOST_KEPT_OPEN", 0)
    monkeypatch.setattr("popsizer.study.run.runner.MOST_KEPT_IN_MEMORY", kept)
    monkeypatch.setattr(Session, "read", lambda path: reads.append(path) or read(path))
    assert outcome(compare(study, until="verdict", out=tmp_path)) == whole
    assert bool(reads) == (not kept)
    assert outcome(compare(study, until="verdict", out=tmp_path)) == whole


def test_the_count_of_cells_done_never_falls(monkeypatch):
    monkeypatch.setattr("popsizer.study.run.runner.WATCH_SECONDS", 0)
    study = study_of(a=simulated(), b=simulated(2)) | {"tolerance": "90%", "runs": 5}
    said = []
    with StudyRunner(read_study(study), Workers(1)) as runner:
        runner.compare(lambda _: said.append(runner.progress_words()))
    counts = [int(words.split()[0]) for words in said]
    assert counts == sorted(counts)
    assert runner.progress_words().startswith("2 of 2 cells done, ")


def test_a_slow_run_shows_in_the_progress(monkeypatch):
    monkeypatch.setattr("popsizer.driver.slow_run.LEAST_SECONDS", 0)
    ga, calls, said = simulated(), count(), [""]

    def stalling(size, seed, length):
        if next(calls) == 5:
            while "has taken" not in said[-1]:
                time.sleep(0.01)
                said.append(runner.progress_words())
        return ga(size, seed)

    study = read_study(study_of(ga=stalling), max_runs=8)
    with StudyRunner(study, Workers(1)) as runner:
        runner.compare()
    assert re.match(r"a run at size \d+ has taken .* \(ga on toy 25\); 0 of 1 cell done", said[-1])
