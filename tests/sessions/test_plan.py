"""Planning runs, doing them elsewhere, and importing the results."""

import random
from pathlib import Path

import pytest

import popsizer
from popsizer.job import SubjectSpec
from popsizer.session.session import Session
from popsizer.subjects import build_subject

CURVE = "logistic:3.8,23.67"
GOAL = {"max_size": 200, "tolerance": 8, "max_runs": 150, "seed": 3}
SUBJECT = build_subject(SubjectSpec.from_options({"curve": CURVE}))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("popsizer.methods.batch.ROLLOUTS", 4)


def results(wave):
    return [f"{run['size']},{run['seed']},{SUBJECT.run(**run).success}" for run in wave]


def send_back(lines, header="size,seed,success"):
    Path("results.csv").write_text("\n".join([header, *lines]))
    return popsizer.import_runs("results.csv", session="s")


def outcomes(session):
    return [(run.size, run.seed, run.success, run.forecast) for run in Session.read(session).runs]


@pytest.mark.parametrize("method", ["certified", "garl", "pb"])
def test_results_in_any_order_in_parts_and_with_gaps_give_the_sessions_own_answer(method):
    alone = popsizer.size(curve=CURVE, method=method, session="alone", **GOAL)
    draws, late = random.Random(1), []
    while wave := popsizer.plan("s", 40, method=method, **GOAL):
        lines = results(wave)
        draws.shuffle(lines)
        send_back(sorted(lines[:20], key=lambda line: line.endswith("False")))
        result = send_back(lines[15:-2] + late)
        late = lines[-2:]
    assert outcomes("s") == outcomes("alone")
    assert (result.status, result.size, result.interval) == (
        alone.status,
        alone.size,
        alone.interval,
    )


def test_resume_uses_the_results_and_reaches_the_same_answer():
    send_back(results(popsizer.plan("s", 30, curve=CURVE, **GOAL))[1:])
    assert popsizer.show("s").runs == 0
    popsizer.resume("s")
    popsizer.size(curve=CURVE, session="alone", **GOAL)
    assert outcomes("s") == outcomes("alone")


def test_a_plan_is_the_same_until_results_come_and_then_lists_only_what_is_missing(cli):
    first = cli("plan", "s", "--runs", 20, "--seed", 1)
    assert first.out.splitlines()[0] == "size,seed"
    assert len(set(first.out.splitlines())) == 21
    assert cli("plan", "s", "--runs", 20).out == first.out
    missing, *done = popsizer.plan("s", 20)
    send_back([f"{missing['size']},{missing['seed']},", *results(done)])
    wave = popsizer.plan("s", 20)
    assert wave[0] == missing
    assert not any(run in done for run in wave)


def test_results_that_lost_their_seeds_are_refused():
    wave = popsizer.plan("s", 10, **GOAL)
    with pytest.raises(popsizer.PopsizerError, match="seed column"):
        send_back([f"{run['size']},1" for run in wave], "size,success")


def test_old_runs_that_come_in_between_cost_no_planned_run():
    wave = popsizer.plan("s", 10, **GOAL)
    send_back([f"{wave[0]['size']},{seed},0" for seed in range(5)])
    send_back(results(wave))
    state = Session.read("s").state
    assert len(state.history.runs) + len(state.ahead) == 15


def test_a_job_arrays_files_may_be_empty_or_joined():
    first, second, _ = (
        f"size,seed,success\n{line}\n" for line in results(popsizer.plan("s", 3, **GOAL))
    )
    Path("joined.csv").write_text(first + second)
    Path("empty.csv").touch()
    result = popsizer.import_runs(["empty.csv", "joined.csv"], session="s")
    assert result.runs + result.unused_runs == 2


def test_a_mistyped_name_starts_no_session(cli):
    assert "--target" in cli("plan", "typo").err
    assert cli("plan", "typo", "--runs", 0, "--seed", 1).status == 2
    assert not Path("typo").exists()


def test_a_finished_session_plans_nothing_until_its_goal_is_tightened(cli):
    popsizer.size(curve=CURVE, session="s", **GOAL)
    before = Path("s").read_bytes()
    assert cli("plan", "s").out == "size,seed\n"
    assert Path("s").read_bytes() == before
    assert (
        len(cli("plan", "s", "--runs", 7, "--tolerance", 1, "--max-runs", 999, "--json").json) == 7
    )


def test_a_measurement_can_be_done_elsewhere_too(cli):
    job = Session.read(popsizer.size(curve=CURVE, session="a", **GOAL).session).job
    session = Session(job.measuring([(25, 12)]), Path("s"))
    session.claim(print)
    session.close()
    Path("r.csv").write_text("\n".join(["size,seed,success", *results(popsizer.plan("s"))[::-1]]))
    measured = cli("import", "r.csv", "--session", "s", "--json").json
    assert measured["successes"] == popsizer.run(curve=CURVE, size=25, runs=12, seed=3).successes
