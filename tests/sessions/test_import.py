"""Importing runs that the session did not plan."""

import csv
import math
import random
from pathlib import Path

import pytest

import popsizer
from popsizer.job import Job
from popsizer.session.samples import read_samples
from popsizer.session.session import Session
from popsizer.session.timeline import Timeline

COLUMNS = ("size", "success", "seed", "evaluations", "seconds")
SIZES = (20, 26, 32, 38, 44)  # n* is 33
CURVE = "logistic:3.8,23.67"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def old_runs(count, seed=1):
    draws, runs = random.Random(seed), []
    for index in range(count):
        size = SIZES[index % len(SIZES)]
        success = draws.random() < 1 / (1 + math.exp((23.67 - size) / 3.8))
        figures = draws.getrandbits(64), size * draws.randint(5, 9), round(draws.random(), 6)
        runs.append(dict(zip(COLUMNS, (size, int(success), *figures), strict=True)))
    return runs


def write(name, runs, columns=("size", "success")):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(runs)
    return name


def add(name, runs, columns=("size", "success"), **options):
    return popsizer.import_runs(write(name, runs, columns), session="s", seed=1, **options)


def counts(runs):
    return tuple(
        (size, *(sum(r["size"] == size and r["success"] == s for r in runs) for s in (1, 0)))
        for size in SIZES
    )


def test_rows_in_any_order_and_totals_give_one_result():
    runs = old_runs(600)
    totals = [{"size": n, "successes": won, "runs": won + lost} for n, won, lost in counts(runs)]
    files = [
        write("a.csv", runs),
        write("b.csv", sorted(runs, key=lambda run: run["success"])),
        write("c.csv", totals, ("size", "successes", "runs")),
    ]
    first, *others = (popsizer.import_runs(file, seed=4) for file in files)
    assert others == [first, first]
    assert first.bars == counts(runs)
    assert 20 < first.interval[0] <= 33 <= first.interval[1] <= 44


def test_sorted_rows_at_the_target_seldom_prove_anything():
    """At p = p*, n* is this size. In the file's order, the first 29 successes would prove more."""
    draws, wrong = random.Random(1), 0
    for seed in range(40):
        outcomes = sorted(int(draws.random() < 0.9) for _ in range(100))
        runs = [{"size": 50, "success": outcome} for outcome in outcomes]
        wrong += popsizer.import_runs(write("a.csv", runs), seed=seed).interval[0] > 50
    assert wrong <= 4


def test_it_prints_what_show_prints_and_replays_to_the_same(cli):
    printed = cli("import", write("a.csv", old_runs(300), COLUMNS), "--session", "s")
    assert (printed.status, printed.out) == (0, cli("show", "s").out)
    result, history = popsizer.show("s"), Session.read("s").state.history
    timeline = Timeline(history)
    assert sum(bar.runs for bar in timeline.frame(5).bars) == 5
    assert timeline.frame(300).interval == result.interval
    assert result.evaluations == sum(run["evaluations"] for run in old_runs(300))
    assert result.runs_left > 0


@pytest.mark.parametrize("columns", [COLUMNS[:2], COLUMNS[:3], (*COLUMNS[:2], *COLUMNS[3:])])
def test_each_run_counts_once_however_the_files_overlap(columns):
    runs = old_runs(900)
    for name, part, known in [
        ("a.csv", runs[:200], 200),
        ("a.csv", runs[:200], 200),
        ("copy.csv", runs[:200][::-1], 200),
        ("a.csv", runs[:260], 260),
        ("overlapping.csv", runs[100:500], 500),
        ("other.csv", runs[500:700], 700),
        ("all.csv", runs, 900),
    ]:
        assert add(name, part, columns).bars == counts(runs[:known]), name


@pytest.mark.parametrize("columns", [COLUMNS[:3], (*COLUMNS[:2], *COLUMNS[3:])])
def test_seeds_or_times_tell_runs_apart_in_any_order(columns):
    runs = old_runs(300)
    add("a.csv", sorted(runs[:200], key=lambda run: run["success"]), columns)
    assert add("b.csv", random.Random(1).sample(runs[100:], 200), columns).bars == counts(runs)


@pytest.mark.parametrize("columns", [COLUMNS[:2], (*COLUMNS[:2], "evaluations")])
def test_batches_that_merely_look_alike_all_count(columns):
    batches = [old_runs(60 + 5 * seed, seed) for seed in range(12)]
    for number, batch in enumerate(batches):
        result = add(f"{number}.csv", batch, columns)
    assert result.bars == counts([run for batch in batches for run in batch])
    alike = (sorted(old_runs(300, seed), key=lambda run: run["success"]) for seed in (20, 21))
    files = [write(f"{number}.csv", batch, columns) for number, batch in enumerate(alike)]
    assert popsizer.import_runs(files).runs == 600


def test_a_short_overlap_counts_once():
    runs = old_runs(300)
    add("a.csv", runs[:150])
    assert add("b.csv", runs[100:]).bars == counts(runs)


def test_a_longer_copy_that_was_sorted_by_size_counts_once():
    runs = old_runs(300)
    add("a.csv", runs[:100])
    assert add("b.csv", sorted(runs, key=lambda run: run["size"])).bars == counts(runs)


@pytest.mark.parametrize(
    ("start", "stop", "column"), [(0, 900, "success"), (100, 200, "success"), (250, 900, "size")]
)
def test_an_overlap_that_was_sorted_again_needs_a_word_from_the_user(start, stop, column):
    runs = old_runs(900)
    add("a.csv", runs[:500])
    with pytest.raises(popsizer.PopsizerError, match="all_new"):
        add("b.csv", sorted(runs[start:stop], key=lambda run: run[column]))


def test_a_file_of_totals_may_grow_again_and_again():
    for count in (100, 200, 300):
        totals = [{"size": n, "successes": s, "failures": f} for n, s, f in counts(old_runs(count))]
        assert add("a.csv", totals, list(totals[0])).runs == count


def test_runs_from_elsewhere_are_called_so(cli):
    result = cli("import", write("a.csv", old_runs(20)), "--json").json
    assert result["subject"] == cli("list", "--json").json[0]["subject"] == "imported runs"
    assert Path(result["session"]).name.startswith("imported-runs")
    assert "--command" in cli("show", result["session"]).out
    popsizer.plan("planned", 3, seed=1)
    assert popsizer.show("planned").subject == "imported runs"


def test_a_mistyped_function_can_be_corrected_from_python():
    add("a.csv", old_runs(20), function="typo.py:run", budget="3runs")
    assert popsizer.resume("s", lambda size, seed: seed % 40 < size).runs == 23


def test_a_file_that_was_overwritten_needs_a_word_from_the_user():
    add("a.csv", old_runs(100))
    with pytest.raises(popsizer.PopsizerError, match="all_new"):
        add("a.csv", old_runs(100, seed=2))
    assert add("a.csv", old_runs(100, seed=2), all_new=True).runs == 200


def test_one_seed_on_two_instances_is_two_runs():
    runs = [{"size": 9, "success": k % 2, "seed": 1, "instance": f"nk{k}"} for k in range(4)]
    for _ in range(2):
        assert add("a.csv", runs, list(runs[0])).bars == ((9, 2, 2),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("size,success\n10,1\n0,1\n", "line 3: size"),
        ("size,success\n10,1\n10.5,1\n", "line 3: size"),
        ("size,success\n10,1\n10,maybe\n", "line 3: success"),
        ("size,success\n10,1\n10,\n", "line 3: success is missing"),
        ("size,success,evaluations\n10,1,5\n10,1,-5\n", "line 3: evaluations"),
        ("size,success,seed\n10,1,5\n10,0,5\n", "line 3: the run of size 10 with seed 5"),
        ("size,success,seed\n10,1,5\n10,0,1.23457E+09\n", "line 3: seed .* lost digits"),
        ("size,success,ga\n10,1,ltga\n10,0,sga\n", "line 3: the file mixes runs with ga"),
        ("size,success,ga\n10,1,\n10,1,ltga\n10,0,sga\n", "line 4: the file mixes"),
        ("size,successes,runs\n10,1,5\n20,6,5\n", "line 3: 6 successes"),
        ("size,successes,runs\n10,1,5\n20,6,1e12\n", "line 3: the limit"),
        ("size,success,runs\n10,1,5\n", "runs or totals"),
        ("size,rate\n10,0.5\n", "header"),
    ],
)
def test_a_bad_file_is_refused_by_its_line_and_changes_nothing(text, cause):
    Path("bad.csv").write_text(text)
    add("a.csv", old_runs(20))
    before = Path("s").read_bytes()
    files = [write("good.csv", old_runs(30, seed=2), COLUMNS), "bad.csv"]
    for session in ("s", "new"):
        with pytest.raises(popsizer.PopsizerError, match=cause):
            popsizer.import_runs(files, session=session, tolerance="5%")
    assert Path("s").read_bytes() == before
    assert not Path("new").exists()


def test_a_spreadsheets_file_reads_the_same():
    text = (
        "\ufeffOld runs\r\n\r\nSize;Success;Best Fitness\r\n40;TRUE;0,5\r\n;;\r\n40;FALSE;1,25\r\n"
    )
    Path("a.csv").write_text(text, newline="")
    popsizer.import_runs("a.csv", session="s")
    runs = Session.read("s").runs
    assert {(r.size, r.success, r.best_fitness) for r in runs} == {(40, 0, 1.25), (40, 1, 0.5)}


def test_an_import_that_is_cut_anywhere_is_whole_or_absent_and_can_be_repeated():
    add("a.csv", old_runs(30))
    start = Path("s").stat().st_size
    expected = add("b.csv", old_runs(50, seed=2), COLUMNS)
    whole = Path("s").read_bytes()
    for length in random.Random(1).sample(range(start, len(whole)), 10):
        Path("s").write_bytes(whole[:length])
        assert len(Session.read("s").runs) in (30, 80)
        again = popsizer.import_runs("b.csv", session="s")
        assert (again.bars, again.interval) == (expected.bars, expected.interval)


@pytest.mark.parametrize("at_import", [True, False])
def test_a_subject_carries_on_from_the_imported_runs(at_import, cli):
    subject = ("--curve", CURVE)
    file = write("a.csv", old_runs(300))
    cli("import", file, "--session", "s", "--max-runs", 290, *(subject if at_import else ()))
    result = cli("resume", "s", "--tolerance", 4, "--json", *(() if at_import else subject)).json
    runs = Session.read("s").runs
    assert result["status"] == "found"
    assert abs(result["size"] - 33) <= 4
    assert [run.imported for run in runs] == [True] * 300 + [False] * (len(runs) - 300)
    assert not any("mixed" in note for note in result["notes"])
    assert "Another subject" in cli("import", file, "--session", "s", "--curve", "logistic:1,9").err


def test_a_success_past_the_evaluation_cap_is_a_failure():
    runs = [{"size": 9, "success": 1, "evaluations": count} for count in (100, 101)]
    result = add("a.csv", runs, list(runs[0]), command="ga {size} {seed}", max_evaluations=100)
    assert result.bars == ((9, 1, 1),)


def test_a_fork_of_an_imported_session_keeps_its_runs():
    add("a.csv", old_runs(40))
    fork = Session.read("s").fork(40, tolerance="5%")
    fork.claim(print)
    fork.close()
    assert Session.read(fork.path).runs == Session.read("s").runs
    assert popsizer.import_runs("a.csv", session=fork.path).runs == 40


def test_a_mistyped_subject_can_be_corrected_until_it_has_run(cli, tmp_path):
    (tmp_path / "old.csv").write_text("size,successes,runs\n20,15,30\n60,30,30\n")
    (tmp_path / "ga.sh").write_text("[ $(($2 % 40)) -lt $1 ] && echo WON || echo LOST\n")
    cli("import", "old.csv", "--session", "s", "--seed", "1", "--budget", "3runs")
    patterns = "--success", "WON", "--failure", "LOST"
    cli("resume", "s", "--command", "sh typo.sh {size} {seed}", *patterns)
    assert popsizer.show("s").error
    result = cli("resume", "s", "--command", "sh ga.sh {size} {seed}", "--json").json
    assert (result["runs"], result["error"], result["notes"]) == (63, None, [])
    assert "needs a new session" in cli("resume", "s", "--curve", "logistic:3,25").err


def test_a_seed_that_matches_the_sessions_by_chance_is_imported_like_the_rest(tmp_path):
    lucky = Job.from_options({"manual": True, "seed": 1}).run_seed(50, 1234)
    rows = "".join(f"50,{seed},1\n" for seed in [*range(1, 500), lucky])
    (tmp_path / "old.csv").write_text("size,seed,success\n" + rows)
    assert popsizer.import_runs(tmp_path / "old.csv", seed=1).runs == 500


def test_binomiality_tells_sizes_apart_under_any_name_that_import_takes():
    Path("runs.csv").write_text("Population,success,generations\n10,1,4\n20,0,never\n" * 2)
    assert [(each.size, each.successes) for each in read_samples("runs.csv")] == [(10, 2), (20, 0)]
