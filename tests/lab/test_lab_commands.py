import csv

import pytest

from popsizer.stats.intervals import INTERVALS, interval

CURVE = ("--curve", "logistic:4,30")


def test_interval(cli):
    ends = cli("interval", 9, 10, "--json").json
    assert list(ends) == list(INTERVALS)
    assert ends["bayes"] == pytest.approx([0.6187, 0.9890], abs=5e-5)
    wider = cli("interval", 9, 10, "--confidence", 0.99, "--json").json
    assert wider["wilson"][0] < ends["wilson"][0]
    assert "Wilson           0.5958  0.9821  0.3863" in cli("interval", 9, 10).out


def test_coverage(cli):
    results = cli("coverage", "--runs", 50, "--rate", 0.13, "--json").json
    assert list(results) == list(INTERVALS)
    assert results["wald"] == pytest.approx({"coverage": 0.8943, "width": 0.1811}, abs=5e-5)
    assert "0.9419  0.1810" in cli("coverage", "--runs", 50, "--rate", 0.13).out


def test_runs_for_a_width(cli):
    needed = cli("coverage", "--width", 0.1, "--rate", 0.13, "--json").json["wilson"]
    one_fewer = cli("coverage", "--runs", needed["runs"] - 1, "--rate", 0.13, "--json").json
    assert needed["width"] <= 0.1 < one_fewer["wilson"]["width"]
    beyond = cli("coverage", "--width", 0.001, "--rate", 0.5)
    assert beyond.status == 3 and "limit of 1,000,000 runs" in beyond.out


def test_both_curves_pass_through_the_same_point(cli):
    rates = list(csv.DictReader(cli("coverage", "--against", "rate", "--runs", 50).out.split()))
    runs = cli("coverage", "--against", "runs", "--runs", 100, "--rate", 0.13, "--json").json
    assert (len(rates), rates[260]["rate"], runs["runs"][49]) == (2001, "0.13", 50)
    assert float(rates[260]["wald_coverage"]) == pytest.approx(runs["wald"]["coverage"][49])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("interval 11 10", "11 successes in 10 runs"),
        ("interval 0 0", "RUNS must be"),
        ("interval 0.9 10", "SUCCESSES must be"),
        ("interval 9 10 --confidence 95", "--confidence must be"),
        ("coverage --runs 50", "Give --rate"),
        ("coverage --runs 50 --rate 13", "--rate must be"),
        ("coverage --runs 1e9 --rate 0.5", "1 to 1,000,000"),
        ("coverage --runs 50 --rate 0.5 --width 0.1", "not both"),
        ("coverage --runs 5000 --rate 0.5 --against runs", "1 to 1,000"),
        ("binomiality", "Give a session"),
        ("binomiality --curve logistic:4,30", "Give --size"),
        ("binomiality runs.csv --seed 1", "--seed is for new runs"),
        ("binomiality --curve logistic:4,30 --size 30 --runs 9000 --batch 2", "Raise --batch"),
    ],
)
def test_wrong_usage_names_its_cause(cli, home, command, cause):
    status, out, err = cli(*command.split())
    assert (status, out) == (2, "") and cause in err
    assert not list(home.iterdir())


def test_a_subject_its_session_and_its_export_give_the_same_check(cli, tmp_path):
    fresh = cli("binomiality", *CURVE, "--size", 30, "--runs", 400, "--seed", 1, "--json").json
    assert (fresh["runs"], fresh["batch"], fresh["binomial"]) == (400, 10, True)
    assert cli("binomiality", fresh["source"], "--json").json == fresh
    exported = tmp_path / "runs.csv"
    exported.write_text(cli("export", fresh["source"], "--format", "csv").out)
    assert cli("binomiality", exported, "--json").json == fresh | {"source": str(exported)}


def test_a_sizing_is_checked_at_its_busiest_size(cli):
    sizing = cli("size", *CURVE, "--method", "garl", "--max-size", 100, "--seed", 1, "--json").json
    busiest = max(sizing["bars"], key=lambda bar: bar["successes"] + bar["failures"])
    check = cli("binomiality", sizing["session"], "--json").json
    assert (check["size"], check["successes"]) == (busiest["size"], busiest["successes"])
    assert "only describe" in check["notes"][0] and "--size picks another" in check["notes"][1]
    assert "no runs at size 33" in cli("binomiality", sizing["session"], "--size", 33).err


def test_a_spreadsheets_file_with_generations(cli, tmp_path):
    rows = ["TRUE;3.0", "false;", "", "Yes;12", "0;NA"] * 10
    path = tmp_path / "Runs.CSV"
    path.write_bytes("\r\n".join(["\ufeffSuccess;Generation", *rows]).encode())
    check = cli("binomiality", path, "--interval", "bayes", "--json").json
    assert [(row["generation"], row["rate"]) for row in check["generations"]] == [
        (3, 0.25),
        (12, 0.5),
    ]
    assert check["interval"] == list(interval(20, 40, "bayes"))
    assert "Success rate by generation" in cli("binomiality", path).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("run,success\n1,1\n2,\n", "line 3: success '' is not"),
        ("success\n0.5\n", "line 2: success '0.5' is not"),
        ("size,success\n1.000,1\n", "line 2: size '1.000' may be 1 or 1000"),
        ("success,generations\n1,-4\n", "line 2: generations '-4' is not"),
        ("1\n0\n", "needs a header"),
        ("success\n", "has no runs"),
        ("ga,success\nsga,1\nltga,0\n", "mixes runs with ga"),
        ('success\n1\n""\n0\n', "line 3"),
        ("run,success\n1,1\n#2,0\n", "may be a value or start a comment"),
    ],
)
def test_a_doubtful_file_is_refused(cli, tmp_path, text, cause):
    (tmp_path / "runs.csv").write_text(text)
    status, _, err = cli("binomiality", tmp_path / "runs.csv")
    assert status == 1 and cause in err


def test_too_few_runs_give_a_rate_but_no_verdict(cli, tmp_path):
    (tmp_path / "runs.csv").write_text("success\n1\n0\n1\n")
    printed = cli("binomiality", tmp_path / "runs.csv", "--json")
    assert (printed.status, printed.json["successes"], printed.json["binomial"]) == (3, 2, None)


def test_a_dash_or_a_spreadsheet_error_never_changes_the_count_unseen(cli, tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text("run,success\n# a note\n#DIV/0!,1\n" + "1,1\n2,0\n" * 50)
    assert cli("binomiality", file, "--json").json["runs"] == 101
    file.write_text("run,success\n-,-\n1,1\n")
    assert "line 2" in cli("binomiality", file).err
