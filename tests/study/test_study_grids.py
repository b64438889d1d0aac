"""Study files with instance families, grids and GAs that are not sized. Nothing is run."""

from pathlib import Path

import pytest

from popsizer import UsageError
from popsizer.problems.lengths import length_of
from popsizer.study.spec.reading import read_study

SGA = {"ga": "sga"}
MINE = {"name": "mine", "command": "./ga {size} {length} {instance}"}


@pytest.fixture(autouse=True)
def formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("5_a", "5_b", "50_a", "15_a"):
        (tmp_path / f"f{name}.cnf").write_text(f"c hi\np cnf {name[:-2]} 1\n1 2 0\n")


def cells_of(ga=SGA, top=(), **problem):
    gas = ga if isinstance(ga, list) else [ga]
    return read_study({"gas": gas, "problems": [problem] if problem else [], **dict(top)}).cells


def families(cells):
    return {cell.case.length: list(cell.job.subject.instance) for cell in cells}


def seeds(cells):
    return [cell.seeded(1).job.seed for cell in cells]


@pytest.mark.parametrize("pattern", ["f{length}_*", "f{length}*", "*{length}_*", "*.cnf"])
def test_each_length_gets_its_own_instances(pattern):
    cells = cells_of(problem="maxsat", lengths=[5, 50], instances=pattern)
    assert families(cells) == {5: ["f5_a.cnf", "f5_b.cnf"], 50: ["f50_a.cnf"]}


def test_files_of_several_lengths_are_never_pooled():
    cells = cells_of(problem="maxsat", instances="*.cnf")
    assert families(cells) == {5: ["f5_a.cnf", "f5_b.cnf"], 15: ["f15_a.cnf"], 50: ["f50_a.cnf"]}
    assert len(set(seeds(cells))) == 3
    mine = cells_of(MINE, problem="maxsat", instances="*.cnf", pooled=False)
    assert [cell.job.subject.length for cell in mine] == [5, 5, 15, 50]


@pytest.mark.parametrize(
    "text", ["c hi\np edge {} 1\ne 1 2\n", "NAME: a\nDIMENSION : {}\n", "{}\n0\n1 2 1\n"]
)
def test_files_of_the_users_problem_are_grouped_if_their_format_is_well_known(text):
    for name, length in (("a", 9), ("b", 4), ("c", 9)):
        Path(f"{name}.txt").write_text(text.format(length))
    assert families(cells_of(MINE, instances="*.txt")) == {4: ["b.txt"], 9: ["a.txt", "c.txt"]}
    assert list(families(cells_of(MINE, instances="*.txt", length=30))) == [30]


def test_other_files_are_grouped_by_the_one_number_in_their_names_that_fits():
    for name in ("k3-n10-1", "k3-n10-20", "k3-n20-1", "k3-n40-1"):
        Path(f"{name}.txt").write_text("my format")
    assert families(cells_of(MINE, instances="*.txt", lengths=[10, 20])) == {
        10: ["k3-n10-1.txt", "k3-n10-20.txt"],
        20: ["k3-n20-1.txt"],
    }
    Path("k3-n40-10.txt").write_text("my format")
    with pytest.raises(UsageError, match="which instances have which"):
        cells_of(MINE, instances="*.txt", lengths=[10, 20])


def test_ids_are_instances_at_every_length():
    cells = cells_of(MINE, name="sphere", lengths=[2, 10], instances=range(1, 4))
    assert families(cells) == {2: ["1", "2", "3"], 10: ["1", "2", "3"]}
    assert cells[0].job.subject.instance_value("2") == 2


def test_cells_keep_the_seeds_of_the_first_release():
    for old, new in (("f5_a", "a"), ("f5_b", "b")):
        Path(f"{old}.cnf").rename(f"{new}.cnf")
    cells = [
        *cells_of(problem="trap", lengths=[25], trap_size=5),
        *cells_of(problem="maxsat", instances=["a.cnf", "b.cnf"]),
        cells_of(problem="maxsat", instances="*.cnf", pooled=False)[0],
    ]
    assert seeds(cells) == [484133976, 83257893, 178211610]
    assert (cells[1].case.length, cells[1].identity) == (5, ("sga", "maxsat", None, None))


def test_lists_make_a_grid_whose_cells_keep_their_seeds_when_it_grows():
    params = {"tournament": [2, 4], "mutation": 0.01, "crossover": ["uniform"]}
    cells = cells_of(SGA | {"params": params}, problem="trap", length=20, trap_size=[4, 5])
    assert [str(cell) for cell in cells] == [
        f"sga (tournament={size}, crossover=uniform) on trap (trap_size={k}) 20"
        for k in (4, 5)
        for size in (2, 4)
    ]
    last = cells[-1].job.subject
    assert (dict(last.params)["mutation"], last.trap_size) == (0.01, 5)
    assert len(set(seeds(cells))) == 4
    alone = SGA | {"params": params | {"tournament": 4}}
    assert seeds(cells_of(alone, problem="trap", length=20, trap_size=[5])) == seeds(cells)[-1:]


@pytest.mark.parametrize("optimum", [{"10": 10, 20: 20}, "{length}", lambda length: length])
def test_an_optimum_may_differ_by_length(optimum):
    cells = cells_of(problem="f.py:fitness", lengths=[10, 20], optimum=optimum)
    assert [cell.job.subject.optimum for cell in cells] == [10, 20]


def test_a_users_ga_can_ask_for_the_problems_values():
    gas = [
        {"command": "./ga {size} {trap_size}"},
        {"function": "ga.py:run", "params": {"k": "{trap_size}", "on": "{problem}"}},
    ]
    command, function = cells_of(gas, problem="trap", length=20, trap_size=[4, 5])[2:]
    assert (command.params, function.params) == ((("trap_size", 5),), (("k", 5), ("on", "trap")))
    assert not command.unseen


def test_a_ga_may_have_a_fixed_size_or_none():
    gas = [SGA, SGA | {"size": 20}, {"function": "ga.py:p3", "size": "None"}]
    cells = cells_of(gas, problem="onemax", length=9)
    assert [(cell.ga, cell.size, cell.sized, cell.job.subject.no_size) for cell in cells] == [
        ("sga", None, True, False),
        ("sga (size=20)", 20, False, False),
        ("p3", None, False, True),
    ]


def test_the_studys_own_settings_are_read():
    grid = {"name": "A", "function": "ga.py:f", "params": {"x": [1, 2], "y": ["u"]}}
    top = {"until": "Verdict", "margin": "10 %", "cost": "seconds", "baseline": "a(y = u,x=2)"}
    study = read_study({"gas": [grid], "budget": "300runs", **top})
    assert (study.until, study.margin, study.cost, study.runs) == ("verdict", 0.1, "seconds", None)
    assert study.baseline == "A (x=2, y=u)"
    assert study.budget and not any("budget" in cell.job.goal.to_options() for cell in study.cells)


def test_the_largest_grid_is_planned():
    params = {"tournament": range(1, 101), "mutation": [n / 100 for n in range(50)]}
    assert len(cells_of(SGA | {"params": params}, problem="onemax", lengths=[9, 10])) == 10_000


ONEMAX = {"problem": "onemax", "length": 9}
GRID = SGA | {"params": {"tournament": [2, 4]}}


@pytest.mark.parametrize(
    ("ga", "top", "problem", "message"),
    [
        (SGA, {}, {"problem": "maxsat", "instances": "f{length}_*"}, "needs a list such as"),
        (SGA, {}, {"problem": "maxsat", "instances": "f{length}_*", "length": 7}, "matches 'f7_"),
        (SGA, {}, {"problem": "maxsat", "instances": "*.cnf", "length": 7}, "have 5, 15, 50"),
        (
            SGA,
            {},
            {"problem": "maxsat", "instances": ["f5_a.cnf", "f50_a.cnf"], "length": 5},
            "f50_a.cnf has the length 50",
        ),
        (MINE, {}, {"instances": "*.cnf", "lengths": [5, 7]}, "which instances have which"),
        ({"ga": ["sga", "ltga"]}, {}, ONEMAX, r"a \[\[gas\]\] table for each"),
        (SGA, {}, ONEMAX | {"optimum": {"8": 8}}, "no value for the length 9"),
        (SGA, {}, ONEMAX | {"optimum": [1, "x"]}, "optimum must be a finite number"),
        (MINE, {}, ONEMAX | {"trap_size": [4, 5]}, r"cannot tell.*Put \{trap_size\}"),
        ({"command": "x {optimum}"}, {}, ONEMAX, "the problem gives no optimum"),
        (SGA | {"params": {"a": []}}, {}, ONEMAX, "a must list 1 to"),
        (SGA | {"params": {"a": [1, 1.0]}}, {}, ONEMAX, "a lists a value twice"),
        (SGA | {"params": {"a": [[1]]}}, {}, ONEMAX, "finite number, text"),
        (SGA | {"params": {"seed": 1}}, {}, ONEMAX, "popsizer sets itself"),
        (SGA | {"params": 3}, {}, ONEMAX, "params must be a table"),
        (SGA | {"params": dict.fromkeys("abcdefgh", range(99))}, {}, ONEMAX, "at most 10,000"),
        (SGA | {"tournament": 4}, {}, ONEMAX, "is a parameter"),
        (SGA | {"size": "none"}, {}, ONEMAX, "goes with function or command"),
        (SGA | {"size": 0}, {}, ONEMAX, 'size must be a whole number.*or "none"'),
        (SGA | {"budget": "9runs"}, {}, ONEMAX, "holds for the whole study"),
        (GRID, {"params": {"a": 1}}, ONEMAX, "belongs under each"),
        (GRID, {"baseline": "sga"}, ONEMAX, "could be any of 2 GAs"),
        (GRID, {"baseline": "sga (tournament=3)"}, ONEMAX, "none of the GAs. Did you mean"),
        (GRID, {"margin": 25}, ONEMAX, 'like "25%"'),
        (GRID, {"cost": "time"}, ONEMAX, "one of evaluations, generations, seconds"),
        (SGA, {"until": "verdict"}, ONEMAX, "needs two GAs"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_mistake_is_named(ga, top, problem, message):
    with pytest.raises(UsageError, match=message):
        cells_of(ga, top, **problem)


TRAP_AND_SAT = [{"problem": "trap", "length": 10}, {"problem": "maxsat", "instances": "f5_*"}]


def test_one_command_serves_problems_with_and_without_instances():
    mine = {"name": "mine", "command": "./ga {instance} {{instance}} {size} {length}"}
    trap, sat = read_study({"gas": [mine], "problems": TRAP_AND_SAT}).cells
    assert trap.job.subject.command == "./ga none {{instance}} {size} {length}"
    assert sat.job.subject.command == mine["command"]
    (alone,) = cells_of(mine, problem="trap", length=10)
    assert alone.job.subject.command == mine["command"]  # which the program's own check refuses


def test_tables_may_share_a_name_if_their_problems_differ():
    def study(*second):
        first = {"name": "mine", "command": "./trap {size} {length}", "problems": "trap"}
        other = {"name": "mine", "command": "./sat {size} {instance}", "problems": second}
        return read_study({"gas": [first, SGA, other], "problems": TRAP_AND_SAT})

    cells = study("maxsat").cells
    assert [cell.ga for cell in cells] == ["mine", "sga", "mine", "sga"]
    assert [cell.job.subject.command[:5] for cell in cells[::2]] == ["./tra", "./sat"]
    with pytest.raises(UsageError, match="Two GAs are called 'mine'"):
        study("maxsat", "trap")


def test_a_limit_on_evaluations_is_inherited():
    study = {
        "max_evaluations": 1000,
        "gas": [SGA, {"ga": "ltga", "max_evaluations": 30}],
        "problems": [TRAP_AND_SAT[0], TRAP_AND_SAT[1] | {"max_evaluations": 200}],
    }
    limits = [cell.job.subject.max_evaluations for cell in read_study(study).cells]
    assert limits == [1000, 30, 200, 30]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("f.cnf", "c " + "long " * 3000 + "\nP CNF 7 1\n1 0\n", "maxsat"),
        ("f.wcnf", "h 1 -7 0\n3 2 0\n", "maxsat"),
        ("f.wcnf", "h 1 -7 0\n3 2 0\n", "mine"),
        ("f.tsp", "NAME: x\nDIMENSION : 7\n", "mine"),
        ("f", "7\n-0.1\n1 2 1\n", "mine"),
    ],
    ids=["long comment", "no header", "a user's, with no header", "TSPLIB", "spin glass"],
)
def test_a_file_gives_its_length(tmp_path, name, text, problem):
    (tmp_path / name).write_text(text)
    assert length_of(tmp_path / name, problem) == 7
