import random
import re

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
        ("best 150", FITNESS | {"fitness": r"best (\d\d)"}, "'15' is only a part of '150'"),
        ("best inf", FITNESS, "would pass"),
        ("not solved in 9", {"success": r"solved in \d+", "failure": "not solved"}, "both"),
        ('{"success": true, "evaluations": 12.000}', {}, "'12.000' may be 12 or 12000"),
        ("after 12.345 not solved", COUNTED, "'12.345' may be"),
        ("", FITNESS, "did not match"),
        ("solved", COUNTED, "`evaluations` did not match"),
    ],
)
def test_doubtful_output_is_no_outcome(output, options, cause):
    with pytest.raises(NoOutcome, match=cause):
        read(output, **options)


def fitness_in(output, pattern):
    return read(output, fitness=pattern, optimum=1e300).best_fitness


@pytest.mark.parametrize(
    ("output", "pattern", "number"),
    [
        ("best=0.5, gen=3", r"best=([\d.]+)", 0.5),
        ("best=0.5, gen=3", r"best=(\S+)", 0.5),
        ("best=0.5,3", r"best=([\d.]+)", 0.5),
        ("Best: 0,000000", r"Best: (\S+)", 0),
        ("Best: 1.234,5", r"Best: (\S+)", 1234.5),
        ("Best: 1,234.5", r"Best: \S+", 1234.5),
        ("best 12\u2009345", r"best (\d+)", 12345),
        ("12_345 best", r"(\d+) best", 12345),
        ("best 1.E-12", r"best ([\d.]+)", 1e-12),
        ("best 0.1234-105", r"best ([\d.]+)", 0.1234e-105),
        ("best 1.5f-3", r"best ([\d.]+)", 0.0015),
        ("best \u22123.5", r"best \D*([\d.]+)", -3.5),
        ("best -.5", r"(\d+)$", -0.5),
        ("best 1e-05", r"(\d+)$", 1e-5),
        ("cost -7", r"cost -(\d+)", 7),
        ("best.....42", r"best\.*(\d+)", 42),
        ("best 37/50 (74%)", r"best (\d+)", 37),
        ("best 95%", r"best (\S+)", 95),
        ("best 120 k=5", r"best (\d+)", 120),
        ("best np.float64(0.25)", r"best \S+", 0.25),
        ("10,48,1200", r"^\d+,(\d+),", 48),
        ("48,120", r"^(\d+),\d+", 48),
        ("10,48", r",(\d+)$", 48),
        ("10,48", r"^\d+,\d+", 48),
        ("best 48 120", r"best (\d+) \d+", 48),
        ("12 100 300", r"^\d+ (\d+)", 100),
        ("best 48 100%", r"best (\d+)", 48),
        ("best 48 120 7", r"best (\d+)", 48),
        ("best 10\b\b25\b\b31", r"best (\d+)", 31),
        ("best 10\x1b[2K\x1b[1G20% done", r"best (\d+)", 10),
        ("best 5\rbest 7 \r", r"best (\d+)", 7),
        ("Best: 4.5\nBest: 0101101", r"Best: (\d+\.\d+)", 4.5),
        ("best 9 final\nbest 3 so far", r"best (\d+) final", 9),
    ],
)
def test_the_whole_printed_number_is_read(output, pattern, number):
    assert fitness_in(output, pattern) == number


@pytest.mark.parametrize(
    ("output", "pattern", "quoted"),
    [
        ("Best: 0,734", r"Best: ([\d.]+)", "0,734"),
        ("Best: 0,5, gen 3", r"Best: ([\d.]+),", "0,5"),
        ("Best: 3,500", r"Best: (\S+)", "3,500"),
        ("best 12,345", r"best (\d+)", "12,345"),
        ("12,345 best", r".*?(\d+) best", "12,345"),
        ("best 12 345", r"best (\d+)", "12 345"),
        ("best 12.3k", r"best (\d+)", "12.3k"),
        ("best 2 million", r"best (\d+)", "2 million"),
        ("best 1.5 x 10^-3", r"best ([\d.]+)", "1.5 x 10^"),
        ("best 10^-3", r"(\d+)$", "0^-3"),
        ("best 0x1.8p-3", r"best (\d+)", "0x1"),
        ("best 1.#INF", r"best ([\d.]+)", "1.#"),
        ("best 1.5E 03", r"best ([\d.]+)", "1.5E 03"),
        ("best <0.001", r"best (\S+)", "<0.001"),
        ("best-3.5", r"best\D*([\d.]+)", "best-3.5"),
        ("best 150", r"best.*(\d+)", "150"),
        ("best 2.0\nbest \u22123.5", r"best (-?[\d.]+)", "best \u22123.5"),
        ("best 0.5\nbest 0\n", r"best (\d+\.\d+)", "best 0"),
        ("best 0.5 at 1\nbest 1e-09 at 2", r"best ([\d.]+) at", "best 1e-09"),
        ("gen 1 best 7\ngen 2 best NaN", r"gen \d+ best (\d+)", "best NaN"),
        ("best= 99\nbest=100", r"best= (\d+)", "best=100"),
        ("best=99\nbest=****", r"best=(\d+)", "best=****"),
    ],
)
def test_a_number_that_may_be_another_is_quoted(output, pattern, quoted):
    with pytest.raises(NoOutcome, match=re.escape(quoted)):
        fitness_in(output, pattern)


def test_two_patterns_show_that_neighbours_are_separate_numbers():
    patterns = {"fitness": r"end (\d+)", "optimum": 48, "evaluations": r"end \d+ (\d+)"}
    assert read("end 48 120", **patterns) == Outcome(True, 120, None, 48)


def test_no_style_of_number_under_any_pattern_reads_as_another():
    rng = random.Random(2)
    groups = [r"(\d+)", r"([\d.]+)", r"(-?[\d.]+)", r"([-\d.,e+]+)", r"(\S+)", r"(\d+\.\d+)"]
    marks = [(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("_", ".")]
    read_right = 0
    for _ in range(3000):
        value = rng.choice([-1, 1]) * 10 ** rng.uniform(-3, 7)
        style = rng.choice([",.0f", ",.1f", ",.3f", ".3f", ".6f", ".2e", ".4E", "g"])
        plain, (thousands, decimal) = format(value, style), rng.choice(marks)
        printed = plain.translate({44: thousands, 46: decimal, 45: rng.choice("-\u2212")})
        if re.fullmatch(r"\D?\d{1,3}\.\d{3}", printed) and decimal == ",":
            continue  # nothing tells this from a decimal point
        pattern = rng.choice(["best: ", r"best:\D*?"]) + rng.choice(groups)
        output = "best: 1.5\nbest: " + printed + rng.choice(["", ", gen 3", " (gen 3)", ";7"])
        try:
            assert fitness_in(output, pattern) == float(plain.replace(",", "")), (output, pattern)
            read_right += 1
        except NoOutcome:
            continue
    assert read_right > 1000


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
