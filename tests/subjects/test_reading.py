import random

import pytest

from popsizer.job import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.processes.groups import NoOutcome
from popsizer.subjects.command import parser as reading

WORDS = {"success": "solved$", "failure": "not solved$"}
FITNESS = {"fitness": r"best (\S+)", "optimum": 10}
COUNTED = WORDS | {"evaluations": r"after (\S+)"}


def read(output, piece=7, **options):
    spec = SubjectSpec.from_options({"command": "ga {size}"} | options)
    reader = reading.OutputReader(spec, reading.compile_rules(spec))
    data = output.encode()
    for start in range(0, len(data), piece):
        reader.add(data[start : start + piece])
    return reader.outcome()


@pytest.mark.parametrize(
    ("output", "options", "outcome"),
    [
        ('noise\n{"success": true, "evaluations": 1e3}\n\n', {}, Outcome(True, 1000)),
        ('\ufeff{"success": false, "generations": 2, "x": 1}\r\n', {}, Outcome(False, None, 2)),
        ("not solved\r\nsolved\r\n", WORDS, Outcome(True)),
        ("solved\nnot solved", WORDS, Outcome(False)),
        ("\x1b[32msolved\x1b[0m\n", WORDS, Outcome(True)),
        ("", {"success": "solved", "otherwise_failure": True}, Outcome(False)),
        ("best 3\nbest 9.999999999", FITNESS, Outcome(True, best_fitness=9.999999999)),
        ("best 11\nbest 9.9", FITNESS, Outcome(False, best_fitness=9.9)),
        ("best -1e2", FITNESS | {"minimize": True}, Outcome(True, best_fitness=-100)),
        ("f1: 12, ok", FITNESS | {"fitness": r"f1: \S+"}, Outcome(True, best_fitness=12)),
        ("best 5.0D-03", FITNESS | {"fitness": r"best \S+"}, Outcome(False, best_fitness=0.005)),
        ("best 15e-1", FITNESS | {"fitness": r"best ([\d.]+)"}, Outcome(False, best_fitness=1.5)),
        ("best 9.999", FITNESS | {"fitness": r"best (\d\.\d)"}, Outcome(False, best_fitness=9.999)),
        ("fail\nok", {"success": r"\s+ok", "failure": r"fail\s+"}, Outcome(True)),
        ("best 10.00", FITNESS | {"fitness": r"best (\d+)"}, Outcome(True, best_fitness=10)),
        ("best 10.", FITNESS | {"fitness": r"best \S+"}, Outcome(True, best_fitness=10)),
        ("after 1,234 solved", COUNTED, Outcome(True, 1234)),
        ("after -nan not solved", COUNTED, Outcome(False)),
    ],
)
def test_output_is_read(output, options, outcome):
    assert read(output, **options) == outcome


@pytest.mark.parametrize(
    ("output", "options", "cause"),
    [
        ("", {}, "empty"),
        ('{"success": true}\nbye', {}, "'bye'"),
        ('{"success": "false"}', {}, "true or false"),
        ('{"success": 1}', {}, "true or false"),
        ('{"success": true, "evaluations": -1}', {}, "whole number"),
        ('{"success": true, "evaluations": NaN}', {}, "whole number"),
        pytest.param("[" * 5000, {}, "last line", id="nested"),
        ("hello", WORDS, "neither"),
        ("done", {"success": "done", "failure": "d..e"}, "both"),
        ("best nan", FITNESS, "not a number"),
        ("gen 100 best -nan", FITNESS | {"fitness": r"gen \d+ best \S+"}, "not a number"),
        ("best 7/10", FITNESS | {"fitness": r"best \S+"}, "not a number"),
        ("best 150", FITNESS | {"fitness": r"best (\d\d)"}, "only '15' of '150'"),
        ("best inf", FITNESS, "would pass"),
        ("not solved in 9", {"success": r"solved in \d+", "failure": "not solved"}, "both"),
        ("after 1.234.567 solved", WORDS | {"evaluations": r"after \S+"}, "not a number"),
        ("best 9,5", FITNESS, "not a number"),
        ("", FITNESS, "did not match"),
        ("solved", COUNTED, "`evaluations` did not match"),
    ],
)
def test_doubtful_output_is_no_outcome(output, options, cause):
    with pytest.raises(NoOutcome, match=cause):
        read(output, **options)


def test_where_windows_are_cut_makes_no_difference(monkeypatch):
    monkeypatch.setattr(reading, "WINDOW", 300)
    monkeypatch.setattr(reading, "OVERLAP", 120)
    rng = random.Random(1)
    for _ in range(500):
        verdicts = [(rng.random() < 0.5, rng.randrange(10**6)) for _ in range(3)]
        output = "".join(
            f"after {count} {'' if success else 'not '}solved\n"
            + "solved it not, é\n" * rng.randrange(40)
            for success, count in verdicts
        )
        assert read(output, rng.randrange(1, 90), **COUNTED) == Outcome(*verdicts[-1])
