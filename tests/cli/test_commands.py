import csv
import io
import statistics
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

from popsizer_tui.cli.main import COMMANDS
from process_kit import GATED_GA

CURVE = ("--curve", "logistic:3.8,23.67", "--seed", 1)
SGA = ("--ga", "sga", "--problem", "onemax", "--length", 50, "--seed", 1)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert f"  {command} " in cli("--help").out
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    helped = capsys.readouterr().out
    assert f"usage: popsizer {command}" in helped and "\x1b" not in helped
    assert max(map(len, helped.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_in_the_help_is_accepted(cli, command, monkeypatch):
    monkeypatch.setattr(import_module(f"popsizer_tui.cli.commands.{command}"), "execute", bool)
    assert cli(command, *COMMANDS[command].example.partition(">")[0].split()) == (1, "", "")


def test_help_is_coloured_where_colour_is_wanted(cli, monkeypatch):
    monkeypatch.setenv("PYTHON_COLORS", "1")
    assert "\x1b[" in cli("--help").out


def test_names_may_be_written_as_the_papers_do(cli):
    printed = cli("run", "--ga", "DSMGA-II", "--problem", "One Max", "--length", 9, "--size", 9)
    assert "DSMGA-II · onemax 9" in printed.err


def test_size_list_show_and_export_agree(cli):
    sized = cli("size", *SGA, "--method", "garl", "--max-size", 200, "--json")
    result = sized.json
    assert (sized.status, result["status"], result["size"]) == (0, "found", 35)
    [entry] = cli("list", "--json").json
    assert (entry["size"], entry["runs"], entry["running"]) == (35, result["runs"], False)
    assert entry["name"] in cli("list").out
    assert cli("show", entry["name"], "--json").json == result
    assert "Population size: 35" in cli("show", entry["name"]).out

    rows = cli("export", entry["name"], "--format", "json").json
    table = list(csv.DictReader(io.StringIO(cli("export", entry["name"]).out)))
    assert [(int(r["seed"]), r["success"] == "1") for r in table] == [
        (row["seed"], row["success"]) for row in rows
    ]
    counts = Counter((row["size"], row["success"]) for row in rows)
    assert result["bars"] == [
        {"size": size, "successes": counts[size, True], "failures": counts[size, False]}
        for size in sorted({row["size"] for row in rows})
    ]
    assert result["evaluations"] == sum(row["evaluations"] for row in rows)


def test_a_probability_may_be_a_percentage(cli):
    result = cli("size", *CURVE, "--target", "57%", "--delta", "1%", "--max-runs", 1, "--json").json
    assert (result["target"], result["delta"]) == (0.57, 0.01)


def test_a_limit_is_never_an_answer(cli):
    printed = cli("size", *CURVE, "--max-runs", 10, "--json")
    assert (printed.status, printed.json["status"], printed.json["size"]) == (3, "undecided", None)
    assert printed.json["estimate"] > 0
    assert cli("resume", printed.json["session"], "--max-runs", 9000).status == 0


def test_run_summarises_the_successful_runs(cli, tmp_path):
    measured = cli("run", *SGA, "--size", 25, "--runs", 60, "--session", tmp_path / "s", "--json")
    rows = cli("export", tmp_path / "s", "--json").json
    costs = [row["evaluations"] for row in rows if row["success"]]
    assert 0 < len(costs) == measured.json["successes"] < measured.json["runs"] == 60
    assert measured.json["mean_evaluations"] == pytest.approx(statistics.mean(costs))
    assert measured.json["sd_evaluations"] == pytest.approx(statistics.stdev(costs))
    assert cli("show", tmp_path / "s", "--json").json == measured.json


def test_one_run_shows_the_call_its_output_and_the_reading(cli):
    flags = ("--success", "won", "--otherwise-failure", "--evaluations", r"in (\d+)")
    out = cli("run", "--command", "echo won in {size}", *flags, "--size", 12, "--runs", 1).out
    assert "echo won in 12" in out
    assert "\n  won in 12\n" in out
    assert "Read: success, evaluations 12" in out


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["sise"], 2, "Did you mean 'size'"),
        (["size"], 2, "Say what to run"),
        (["size", *CURVE, "--size", 5], 2, "use popsizer's run"),
        (["size", *CURVE, "--max_size=5"], 2, "no option --max_size. The nearest is --max-size."),
        (["size", "–curve", "x"], 2, "The nearest is --curve."),
        (["size", *SGA, "--mutation", 0.1], 2, "it goes in --set"),
        (["size", *SGA, "--runs", 9], 2, "as in --budget 300runs"),
        (["size", *SGA, "--set", "a=1", "b=2"], 2, "repeat --set"),
        (["size", "--command", "python", "ga.py", "{size}"], 2, "put it in quotes"),
        (["size", "ga.py"], 2, "Example: popsizer size --function"),
        (["size", "--ga", "ga.py"], 2, "goes in --function"),
        (["size", *CURVE, "--target"], 2, "Give --target P (success rate"),
        (["size", *CURVE, "--target", "0,900"], 2, "no commas, as 0.900."),
        (["run", *CURVE, "--size", 10, 1], 2, "--size takes one value"),
        (["compare", "absent.toml", "--until", "x"], 2, "popsizer: --until must be"),
        (["compare", "absent.toml", "--tolerance", 0.1], 2, "popsizer: --tolerance must be"),
        (["size", *CURVE, "--max-size", "1,000"], 2, "no commas, as 1000."),
        (["show"], 2, "Give SESSION (a path"),
        (["run", *CURVE], 2, "Give --size N (population size)"),
        (["size", *CURVE, "--target", 90], 2, "--target must be"),
        (["size", *CURVE, "--workers", 0], 2, "--workers"),
        (["size", "--manual"], 2, "no option --manual"),
        (["size", "--curve", "absent.csv"], 1, "No such file"),
        (["size", "--function", "absent.py:run"], 1, "absent.py"),
        (["size", "--ga", "sga", "--problem", "trap", "--length", 7], 2, "multiple"),
        (["size", *CURVE, "--session", "/dev/null"], 1, "never overwritten"),
        (["size", *CURVE, "--session", "/dev/null/s"], 1, "Cannot create"),
        (["run", *CURVE, "--size", 0], 2, "--size must be"),
        (["show", "absent"], 1, "no session"),
        (["resume", __file__], 1, "not a popsizer session"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_session(cli, home, arguments, status, cause):
    printed = cli(*arguments)
    assert (printed.status, printed.out) == (status, "")
    assert cause in printed.err.splitlines()[-1]
    assert not list(home.iterdir())


def test_reading_a_session_never_imports_what_it_names(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ga.py").write_text("open('imported', 'w').close()\n" + GATED_GA)
    cli("size", "--function", "ga.py:run", "--max-runs", 3, "--session", "s")
    (tmp_path / "imported").unlink()
    assert [cli(*call).status for call in (["show", "s"], ["export", "s"], ["list"])] == [0, 0, 0]
    assert not (tmp_path / "imported").exists()


def test_users_text_stays_text(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1").touch()
    command = "sh -c 'echo won' {size} {seed} {instance} \x1b[2J"
    flags = ("--success", "won", "--otherwise-failure", "--instance", "=1+1", "--max-runs", 2)
    sized = cli("size", "--command", command, *flags, "--session", "s")
    assert "\x1b" not in sized.out + sized.err + cli("list").out
    assert cli("export", "s").out.splitlines()[1].endswith(",'=1+1")


def test_a_pattern_that_never_matches_is_blamed_before_the_ga(cli):
    flags = ["--success=solved", "--otherwise-failure", "--max-size=40", "--json"]
    result = cli("size", "--command", "echo {size} {seed}", *flags).json
    assert "--success" in result["message"] and "never matched" in result["notes"][0]


def test_the_list_fits_a_narrow_terminal(cli, monkeypatch):
    name = Path(cli("size", "--curve", "logistic:3.8,23.67", "--json").json["session"]).stem
    assert "subject" in cli("list").out
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    headings, row = cli("list").out.splitlines()
    assert max(len(headings), len(row)) <= 80
    assert row.split()[:2] == [name, "found"]


def test_a_pattern_that_missed_can_be_mended(cli, tmp_path):
    path, command = tmp_path / "s", "sh -c '[ $0 -lt 20 ] && echo gave up || echo solved' {size}"
    rules = ("--success", "slved", "--failure", "gave up", "--deterministic")
    assert cli("size", "--command", command, *rules, "--seed", 1, "--session", path).status == 1
    assert "--success changed" in cli("resume", path, "--success", "solved").err
    assert cli("resume", path, "--fitness", "x", "--accept-changes").status == 2
    result = cli("resume", path, "--success", "solved", "--accept-changes", "--json").json
    assert result["interval"][0] <= 20 <= result["size"] <= 22
    assert "mixed" in result["notes"][-1]


def test_a_certified_session_goes_on_with_garl_at_the_papers_tolerance(cli, tmp_path):
    cli("size", "--curve", "logistic:3.8,23.67", "--max-runs", 9, "--session", tmp_path / "s")
    result = cli("resume", tmp_path / "s", "--method", "garl", "--max-size", 200, "--json").json
    assert result["tolerance"] == "5"
