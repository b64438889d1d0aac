import csv
import json
import shutil
import statistics
import subprocess
import sys

import pytest

from popsizer import compare
from popsizer.study.report.document import Document, Section
from popsizer.study.report.latex import latex
from popsizer.study.report.markdown import markdown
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
        compare(study, out=folder / "out", tolerance="30%", target=0.7)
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
        assert (len(own), len(won)) == (int(cell["runs"]), int(cell["successes"]))
        low, high = (float(cell[f"mean_evaluations_interval_{end}"]) for end in ("low", "high"))
        assert low < statistics.mean(won) < high


def test_names_stay_text(out):
    assert rows_of(out / "cells.csv")[0]["ga"] == "'" + HOSTILE[0]
    assert json.loads((out / "report.json").read_text())["cells"][0]["ga"] == HOSTILE[0]
    report = (out / "report.md").read_text()
    assert "\x1b" not in report and r"\[a\|b\]\* \<i\>" in report
    starts = markdown(Document("", [Section("", ["# a", "1. b", "- c"])])).split("\n\n")[2:]
    assert [start.strip() for start in starts] == [r"\# a", r"1\. b", r"\- c"]


def test_the_methods_give_versions_settings_and_seed(out):
    report = json.loads((out / "report.json").read_text())
    for fact in (f"numpy {report['versions']['numpy']}", "seed 1", "of 30%", "(Chen et al."):
        assert fact in report["methods"]


needs_latex = pytest.mark.skipif(not shutil.which("bibtex"), reason="needs pdflatex and bibtex")


def compiled(source):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    return done.stdout


@needs_latex
def test_the_latex_compiles_whatever_the_names(out, tmp_path):
    alphabet = [chr(code) + " x" for code in [*range(32, 0x250), *range(0x391, 0x3CA)]]
    (tmp_path / "all.tex").write_text(latex(Document("All", [Section("all", alphabet)])))
    compiled(tmp_path / "all.tex")
    assert "Overfull" not in compiled(shutil.copytree(out, tmp_path / "copy") / "report.tex")


@needs_latex
def test_every_part_goes_into_a_two_column_paper(out, tmp_path):
    shutil.copytree(out, tmp_path / "results")
    parts = [f"{file.parent.name}/{file.stem}" for file in out.glob("*/*.tex")]
    labels = [part.replace("tables/", "tab:").replace("figures/", "fig:") for part in parts]
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\graphicspath{{results/}}\begin{document}"
        + "".join(rf"\input{{results/{part}}}" for part in ["methods", *parts])
        + " ".join(rf"\ref{{{label}}}" for label in labels)
        + r"\bibliographystyle{plain}\bibliography{results/references}\end{document}"
    )
    compiled(paper)
    assert b"Warning" not in subprocess.check_output(["bibtex", "paper"], cwd=tmp_path)
    log = compiled(paper)
    assert "tab:costs" in labels and "Overfull" not in log and "Reference `" not in log


@needs_latex
def test_long_names_stay_on_the_page(tmp_path):
    gas = {
        f"(µ+λ)-EA with Δ = {n} and a very long name to go with it": simulated(n) for n in (1, 3)
    }
    source = compare(study_of(**gas), tolerance="40%").to_latex()
    assert "U+" not in source
    (tmp_path / "long.tex").write_text(source)
    assert "Overfull" not in compiled(tmp_path / "long.tex")


def test_the_methods_name_each_problem_and_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.cnf", "b.cnf"):
        (tmp_path / name).write_text("p cnf 2 1\n1 2 0\n")
    problem = {"name": "mine", "problem": "maxsat", "instances": "*.cnf"}
    methods = compare({"gas": [{"ga": "sga"}], "problems": [problem], "runs": 0}).methods
    assert "MAX-SAT (called mine here) at length 2, on 2 instances (a.cnf and b.cnf)" in methods


def test_figures_are_drawn_and_stale_ones_removed(out, tmp_path):
    pytest.importorskip("matplotlib")
    for kind in ("evaluations", "sizes", "fits"):
        assert next(out.glob(f"{kind}-1-oops*.pdf")).read_bytes().startswith(b"%PDF")
        assert next(out.glob(f"{kind}-1-oops*.png")).read_bytes().startswith(b"\x89PNG")
    copy = shutil.copytree(out, tmp_path / "copy")
    (copy / "mine.png").touch()
    compare(study_of(ga=simulated()), out=copy, max_runs=1)
    assert [file.name for file in copy.glob("*.png")] == ["mine.png"]
    assert not list(copy.glob("figures/*"))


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
    assert words in " ".join((printed.out + printed.err).split())
    assert (tmp_path / "out").exists() == (status != 2)


def test_a_sweep_plots_in_the_terminal_without_textual(tmp_path):
    script = (
        "import sys; from popsizer_tui.cli.main import main;"
        "main('sweep --curve logistic:2,20 --sizes 10:30:4 --runs 30 --seed 1'.split());"
        "sys.exit('textual' in sys.modules)"
    )
    command = [sys.executable, "-X", "utf8", "-c", script]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    assert "Success rate by population size" in printed and "The logistic fit has" in printed
    assert not list(tmp_path.iterdir())
