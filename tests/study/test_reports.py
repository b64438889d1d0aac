import csv
import json
import shutil
import statistics
import subprocess
import sys

import pytest

from popsizer import compare
from popsizer.study.report.document import Section
from popsizer.study.report.markup import latex, markdown
from study_kit import simulated, study_of

HOSTILE = ["=1+1 & $x^$ \\input{y} 100% #_~", "[a|b]* <i> \x1b[2J é ß α 漢 🙂 --x", "_`\"'"]
CURVES = 'runs = 20\ntolerance = "20%"\n[[gas]]\ncurve = "logistic:2,20"\n'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    study = study_of([25, 100], **{name: simulated(2**n) for n, name in enumerate(HOSTILE)})
    study["problems"][0]["name"] = "../$\\oops{ %"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POPSIZER_HOME", str(folder / "home"))
        compare(study, out=folder / "out")
    return folder / "out"


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_each_cells_figures_follow_from_the_raw_runs(out):
    runs, cells = rows_of(out / "runs.csv"), rows_of(out / "cells.csv")
    assert len(cells) == 6
    for cell in cells:
        same = ("ga", "length", "size")
        own = [r for r in runs if r["stage"] == "measuring" and all(r[k] == cell[k] for k in same)]
        won = [int(run["evaluations"]) for run in own if run["success"] == "1"]
        total = sum(int(run["evaluations"]) for run in own)
        assert (len(own), len(won)) == (int(cell["runs"]), int(cell["successes"]))
        figures = [float(cell[f"{n}_evaluations"]) for n in ("mean", "sd", "median", "expected")]
        assert figures == pytest.approx(
            [statistics.mean(won), statistics.stdev(won), statistics.median(won), total / len(won)]
        )


def test_names_stay_text(out):
    assert rows_of(out / "cells.csv")[0]["ga"] == "'" + HOSTILE[0]
    assert json.loads((out / "report.json").read_text())["cells"][0]["ga"] == HOSTILE[0]
    report = (out / "report.md").read_text()
    assert "\x1b" not in report and r"\[a\|b\]\* \<i\>" in report
    starts = markdown("", [Section("", None, ["# a", "1. b", "- c"])]).split("\n\n")[2:]
    assert [start.strip() for start in starts] == [r"\# a", r"1\. b", r"\- c"]


def test_the_methods_give_versions_settings_and_seed(out):
    report = json.loads((out / "report.json").read_text())
    for fact in (f"numpy {report['versions']['numpy']}", "seed 1", "tolerance 15%", "40 runs"):
        assert fact in report["methods"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_whatever_the_names(out, tmp_path):
    alphabet = [chr(code) + " x" for code in [*range(32, 0x250), *range(0x391, 0x3CA)]]
    (tmp_path / "all.tex").write_text(latex("All", [Section("all", None, alphabet)]))
    for source in (out / "report.tex", tmp_path / "all.tex"):
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", source]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1000:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_long_names_stay_on_the_page(tmp_path):
    gas = {
        f"(µ+λ)-EA with Δ = {n} and a very long name to go with it": simulated(n) for n in (1, 3)
    }
    source = compare(study_of(**gas)).to_latex()
    assert "U+" not in source
    (tmp_path / "long.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "long.tex"]
    assert b"Overfull" not in subprocess.check_output(command, cwd=tmp_path)


def test_the_methods_name_each_problem_and_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.cnf", "b.cnf"):
        (tmp_path / name).write_text("p cnf 2 1\n1 2 0\n")
    problem = {"name": "mine", "problem": "maxsat", "instances": "*.cnf"}
    methods = compare({"gas": [{"ga": "sga"}], "problems": [problem], "runs": 0}).methods
    assert "mine: problem = maxsat, instance = one drawn for each run from a.cnf, b.cnf" in methods


def test_figures_are_drawn_and_stale_ones_removed(out, tmp_path):
    pytest.importorskip("matplotlib")
    for kind in ("evaluations", "sizes", "fits"):
        assert (out / f"{kind}-1-oops.pdf").read_bytes().startswith(b"%PDF")
        assert (out / f"{kind}-1-oops.png").read_bytes().startswith(b"\x89PNG")
    copy = shutil.copytree(out, tmp_path / "copy")
    (copy / "mine.png").touch()
    compare(study_of(ga=simulated()), out=copy, max_runs=1)
    assert [file.name for file in copy.glob("*.png")] == ["mine.png"]


def test_compare_prints_json_and_saves_beside_the_caller(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.toml").write_text(CURVES)
    printed = cli("compare", "s.toml", "--json", "--seed", 5)
    (cell,) = printed.json["cells"]
    assert (printed.status, cell["status"], cell["runs"]) == (0, "found", 20)
    assert cli("show", f"s-results/{cell['session']}", "--json").json["size"] == cell["size"]


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        (CURVES + "max_size = 5", 3, "out of range"),
        (CURVES + '[[gas]]\nfunction = "missing.py:f"', 2, "missing.py"),
        (CURVES + '[[gas]]\ncommand = "false {size}"', 1, "exited with status 1"),
        (CURVES + '[[gas]]\nga = "sga"\nproblem = "trap"\nlength = 7', 2, "sga on trap 7"),
    ],
)
def test_exit_status(cli, tmp_path, monkeypatch, text, status, words):
    monkeypatch.setattr("popsizer.study.report.base.can_draw", lambda: False)
    (tmp_path / "s.toml").write_text(text)
    printed = cli("compare", tmp_path / "s.toml", "--out", tmp_path / "out")
    assert printed.status == status
    assert words in printed.out + printed.err
    assert (tmp_path / "out").exists() == (status != 2)


def test_a_sweep_plots_in_the_terminal_without_textual(tmp_path):
    script = (
        "import sys; from popsizer_tui.cli.main import main;"
        "main('sweep --curve logistic:2,20 --sizes 10:30:4 --runs 30 --seed 1'.split());"
        "sys.exit('textual' in sys.modules)"
    )
    command = [sys.executable, "-X", "utf8", "-c", script]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert "Success rate by size" in printed and "The logistic fit has" in printed
    assert not list(tmp_path.iterdir())
