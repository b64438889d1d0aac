import random
from contextlib import suppress
from pathlib import Path

import pytest

from popsizer import PopsizerError, UsageError
from popsizer.study.spec.reading import read_study
from popsizer.study.spec.settings import parse_sizes

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDY = """\
target = 0.9
tolerance = "10%"
runs = 100
[[gas]]
ga = "ltga"
[[gas]]
name = "mine"
command = "./my_ga {length} {size} {seed}"
[[problems]]
problem = "trap"
lengths = [25, 50]
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "study.toml").write_bytes(text.encode())
        return read_study(tmp_path / "study.toml")

    return read


def test_each_ga_gets_what_it_can_take_of_each_problem(read, tmp_path):
    cells = read(STUDY + "trap_size = 5\nmax_size = 500").cells
    assert list(map(str, cells)) == [f"{g} on trap {n}" for n in (25, 50) for g in ("ltga", "mine")]
    built_in, mine = (cell.job.subject for cell in cells[:2])
    assert built_in.to_options() == {"ga": "ltga", "problem": "trap", "length": 25, "trap_size": 5}
    assert mine.to_options() == {"command": "./my_ga {length} {size} {seed}", "length": 25}
    assert mine.directory == str(tmp_path)
    assert {cell.job.goal.max_size for cell in cells} == {500}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + STUDY.replace("\n", "\r\n"),
        STUDY.replace("target", "Target").replace("ltga", "LTGA").replace("trap", "Trap"),
        STUDY.replace("0.9", '"0.9"').replace("lengths = [25, 50]", 'length = ["25", 50.0]'),
        STUDY.replace("[[problems]]", "\n\n  [problems]  # the only one"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved_or_typed(read, saved):
    assert read(saved) == read(STUDY)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tolerance", "tolerence", "'tolerence'. Did you mean 'tolerance'"),
        ("command", "comand", r"\[\[gas\]\] 2: Unknown option 'comand'. Did you mean 'command'"),
        ("lengths", "lenghts", "'lenghts'. Did you mean 'lengths'"),
        ("[[problems]]", "[[problem]]", "'problem'. Did you mean 'problems'"),
        ("50]", "50]\nruns = 5", "'runs' holds for the whole study"),
        ("0.9", "90", "target must be a number above 0 and below 1, like 0.9, not 90"),
        ('"10%"', "10%", r"not valid TOML.*line 2"),
        ("50]", "25]", "lengths lists 25 twice"),
        ('"mine"', '"ltga"', "Two GAs are called 'ltga'"),
        ('ga = "ltga"', 'name = "x"', "Say what to run"),
        ('"ltga"', '"ltga"\nproblems = ["trp"]', "No problem is called 'trp'. Did you mean 'trap'"),
        ('"ltga"', '"ltga"\nlength = 5', "length is set by both"),
        ("[25, 50]", "[]", "lengths must list"),
        ("[25, 50]", str([*range(1, 6000)]), "at most 10,000 cells"),
        ("lengths = [25, 50]", 'instances = "none/*.cnf"', "No file matches"),
        (
            "50]",
            '50]\n[[problems]]\nproblem = "onemax"\nlength = 9',
            "cannot tell onemax from trap",
        ),
        ("runs = 100", "max_generations = 100", r"belongs under each \[\[gas"),
        ("runs = 100", "a" + ".a" * 50_000 + " = 1", "nested far too deeply"),
        ("100", "[" * 50_000, "nested far too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(UsageError, match=message):
        read(STUDY.replace(old, new))


def test_a_users_ga_can_be_told_the_problem(read):
    both = STUDY.replace("{length}", "{problem} {length}") + '[[problems]]\nproblem = "onemax"'
    commands = [
        cell.job.subject.command.split()[1] for cell in read(both).cells if cell.ga == "mine"
    ]
    assert commands == ["trap", "trap", "onemax"]


def test_instances_are_pooled_or_sized_one_by_one(read, tmp_path):
    for name in ("b.cnf", "a.cnf"):
        (tmp_path / name).touch()
    text = '[[gas]]\nga = "sga"\n[[problems]]\nproblem = "maxsat"\ninstances = "*.cnf"\n'
    assert [cell.job.subject.instance for cell in read(text).cells] == [("a.cnf", "b.cnf")]
    apart = read(text + "pooled = false").cells
    assert list(map(str, apart)) == ["sga on maxsat a.cnf", "sga on maxsat b.cnf"]


def test_a_gas_own_method_drops_the_settings_of_the_studys():
    study = {"method": "garl", "max_size": 200, "epsilon": 0.05, "alpha": 0.2}
    own = {"curve": "logistic:1,9", "method": "certified", "tolerance": "5%"}
    first, second = read_study(study | {"gas": [{"curve": "logistic:1,5"}, own]}).cells
    assert (first.job.goal.alpha, str(first.job.goal.tolerance)) == (0.2, "10")
    assert (second.job.goal.method, str(second.job.goal.tolerance)) == ("certified", "5%")


def test_sizes_are_lists_or_ranges():
    assert parse_sizes("30, 10:20:5,1:2") == (1, 2, 10, 15, 20, 30)
    assert parse_sizes(range(3, 6)) == (3, 4, 5)
    for wrong in ("", "5:1", "1:9:0", "1:2:3:4", "1:99999999", "2.5", [0]):
        with pytest.raises(ValueError, match="whole sizes"):
            parse_sizes(wrong)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_are_valid(example, read, tmp_path):
    (tmp_path / "nk").mkdir()
    for length in (50, 100, 200):
        (tmp_path / f"nk/pnk{length}_4_5_1").write_text(f"{length} 4 5")
    assert len(read(example.read_text()).cells) >= 6


def test_a_garbled_file_is_read_or_refused_with_a_message(read):
    chance, read_anyway = random.Random(1), 0
    values = ["[]", "{}", "[[1]]", '""', '" "', "nan", "-1", "1e99", "true", "1979-05-27", '"a:b"']
    keys = ["name", "problems", "gas", "sizes", "instances", "pooled", "method", "ga", "length"]
    for _ in range(600):
        lines = STUDY.splitlines()
        place = chance.randrange(len(lines))
        key = chance.choice([lines[place].partition(" =")[0], chance.choice(keys)])
        lines[place : place + chance.randrange(3)] = [f"{key} = {chance.choice(values)}"]
        with suppress(PopsizerError):
            read_anyway += bool(read("\n".join(lines)).cells)
    assert 0 < read_anyway < 300
