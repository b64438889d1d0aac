"""Real processes, really killed."""

import json
import os
import random
import resource
import signal

import pytest

import popsizer
from process_kit import GATED_GA, is_running, saved_runs, start, wait_until

JOB = ("--function", "ga.py:run", "--max-size", 200, "--tolerance", 10, "--seed", 4)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "ga.py").write_text(GATED_GA)
    monkeypatch.chdir(tmp_path)


def uninterrupted(method="certified"):
    popsizer.size("ga.py:run", method=method, max_size=200, tolerance=10, seed=4, session="whole")
    return popsizer.export("whole")


@pytest.mark.parametrize(
    ("method", "workers", "signal_number"),
    [
        ("certified", 1, signal.SIGKILL),
        ("garl", 3, signal.SIGKILL),
        ("pb", 1, signal.SIGTERM),
        ("bisection", 2, signal.SIGINT),
    ],
)
def test_a_killed_job_resumes_to_the_same_runs(
    method, workers, signal_number, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("GA_SECONDS", "0.02")
        job = start(
            "size", *JOB, "--method", method, "--workers", workers, "--session", "s", "--json"
        )
    moment = random.Random(method).randrange(3, 20)
    wait_until(lambda: saved_runs("s") >= moment)
    (tmp_path / "hold").touch()
    job.send_signal(signal_number)
    out, err = job.communicate(timeout=60)
    if signal_number != signal.SIGKILL:
        assert (job.returncode, json.loads(out)["status"]) == (130, "unfinished")
    assert "Traceback" not in err
    recorded = {f"{row['size']} {row['seed']}" for row in popsizer.export("s")}
    (tmp_path / "hold").unlink()
    (tmp_path / "calls").unlink()

    popsizer.resume("s")
    # A resume may redo three saved runs, to see that the GA is still the same.
    assert len(recorded & set((tmp_path / "calls").read_text().splitlines())) <= 3
    assert popsizer.export("s") == uninterrupted(method)


def test_a_detached_job_is_listed_stopped_and_finished(cli, tmp_path):
    (tmp_path / "hold").touch()
    assert cli("size", *JOB, "--session", "s", "--detach").status == 0
    assert cli("list", "--json").json[0]["running"]
    assert "in use by another process" in cli("resume", "s").err
    assert cli("stop", "s", "--json").json["stopped"]
    assert cli("show", "s", "--json").json["status"] == "unfinished"

    (tmp_path / "hold").unlink()
    assert cli("resume", "s", "--detach").status == 0
    wait_until(lambda: not is_running(tmp_path / "s"))
    assert popsizer.export("s") == uninterrupted()


def test_a_file_that_cannot_grow_stops_the_job_with_the_cause():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    curve = ("--curve", "logistic:5,40", "--seed", 1)
    job = start("size", *curve, "--session", "s", preexec_fn=limit_files)
    _, err = job.communicate(timeout=60)
    assert job.returncode == 1
    assert "File too large" in err.splitlines()[-1]
    assert popsizer.resume("s").bars == popsizer.size(curve="logistic:5,40", seed=1).bars


def test_what_a_run_says_when_the_whole_job_is_signalled_is_not_saved(tmp_path):
    (tmp_path / "ga.sh").write_text(
        'trap \'sleep 0.1; echo "{\\"success\\": false}"; exit 0\' TERM\n'
        "echo $$ > started; sleep 60 & wait\n"
    )
    job = start("size", "--command", "sh ga.sh {size} {seed}", "--session", "s")
    wait_until(lambda: (tmp_path / "started").exists() and (tmp_path / "started").read_text())
    job.terminate()
    os.killpg(int((tmp_path / "started").read_text()), signal.SIGTERM)
    job.communicate(timeout=60)
    assert (job.returncode, popsizer.export("s")) == (130, [])


def test_a_running_study_is_listed_and_stop_halts_it(cli, tmp_path):
    (tmp_path / "study.toml").write_text('[[gas]]\nfunction = "ga.py:run"\n')
    (tmp_path / "hold").touch()
    study = start("compare", "study.toml", "--out", "out")
    wait_until((tmp_path / "calls").exists)
    wait_until(lambda: f"{tmp_path / 'out'}: 0 of 1 cell done, 0 runs; sizing" in cli("list").out)
    assert cli("stop", "out", "--json").json["stopped"]
    study.communicate(timeout=60)
    assert study.returncode == 130
    assert cli("list").out.startswith("No sessions")
