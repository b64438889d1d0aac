import os
import random
import signal
import subprocess
import sys
import threading
from collections import Counter

import numpy as np
import pytest

import popsizer
from popsizer.errors import Interrupted, PopsizerError, RunError, UsageError
from popsizer.outcome import Outcome
from popsizer.processes import fork_server
from user_programs import alive, subject_in, wait_until, write


def draw(size, seed):
    return True, random.getrandbits(20) + int(np.random.randint(2**20))


@pytest.mark.parametrize(
    ("returned", "outcome"),
    [
        (False, Outcome(False)),
        (np.True_, Outcome(True)),
        ((np.False_, np.int64(7)), Outcome(False, 7)),
        ([True, 7.0], Outcome(True, 7)),
        (Outcome(np.True_, 1, 2, np.float32(0.5)), Outcome(True, 1, 2, 0.5)),
    ],
)
def test_outcomes_become_plain_values(tmp_path, returned, outcome):
    with subject_in(tmp_path, function=lambda size, seed: returned) as subject:
        assert repr(subject.run(1, 1)) == repr(outcome)


@pytest.mark.parametrize(
    "returned",
    [None, "False", 1, 0.0, (49.0, 100), (True, -1), (True, 0.5), (True, True), np.ones(2, bool)],
)
def test_nothing_else_is_taken_for_a_truth_value(tmp_path, returned):
    with (
        subject_in(tmp_path, function=lambda size, seed: returned) as subject,
        pytest.raises(RunError, match="it returned"),
    ):
        subject.run(1, 1)


def test_generators_are_seeded_alike_here_and_in_a_child_and_then_restored(tmp_path):
    expected = random.Random(5).getrandbits(20) + np.random.RandomState(5).randint(2**20)
    before = random.getstate(), np.random.get_state()[1].tolist()
    for limit in (None, 60):
        with subject_in(tmp_path, function=lambda *run: draw(*run), timeout=limit) as subject:
            assert subject.runs_in_caller == (limit is None)
            assert subject.run(1, 5).evaluations == subject.run(1, 5).evaluations == expected
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_an_object_that_cannot_travel_is_refused(tmp_path):
    lock = threading.Lock()
    with (
        subject_in(tmp_path, function=lambda *run: lock.locked(), timeout=9) as subject,
        pytest.raises(UsageError, match="another process"),
    ):
        subject.prepare()


@pytest.mark.parametrize("name", ["lab/ga.py:run", "lab.ga:run"])
def test_a_file_runs_in_a_lasting_child_in_the_jobs_folder(tmp_path, capfd, name):
    write(tmp_path / "lab/__init__.py", "")
    write(tmp_path / "lab/part.py", "import os\nPID = os.getpid()")
    write(tmp_path / "data.txt", "yes")
    source = """
        from . import part
        def run(size, seed):
            print("noise" * 100_000)
            return open("data.txt").read() == "yes", part.PID
    """
    write(tmp_path / "lab/ga.py", source)
    with subject_in(tmp_path, function=name) as subject:
        assert {"lab/ga.py", "lab/part.py"} <= set(subject.fingerprint())
        (outcome,) = {subject.run(1, 1), subject.run(2, 2)}
    assert outcome.success
    assert outcome.evaluations != os.getpid()
    assert capfd.readouterr() == ("", "")


def test_every_kind_of_crash_is_an_error_and_the_next_run_is_unharmed(tmp_path):
    source = """
        import ctypes, os, sys
        def run(size, seed, length):
            print("about to", size, file=sys.stderr)
            [lambda: 1 / 0, sys.exit, lambda: os._exit(7), lambda: ctypes.string_at(0), int][size]()
            return True
    """
    write(tmp_path / "it's.py", source)
    causes = ["ZeroDivisionError", "SystemExit", "status 7", "signal 11"]
    with subject_in(tmp_path, function="it's.py:run", length=3) as subject:
        for size, cause in reversed(list(enumerate(causes))):
            with pytest.raises(RunError, match=f"(?s){cause}.*about to {size}") as crash:
                subject.run(size, 9)
            assert subject.run(4, 9).success
    again = subprocess.run(str(crash.value).splitlines()[-1], shell=True, capture_output=True)
    assert b"ZeroDivisionError" in again.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def rnu(size, seed): ...", "no function 'run'. It defines rnu"),
        ("def run(:", "SyntaxError"),
        ("import os; os._exit(4)", "being imported.*status 4"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_fingerprinted_and_then_explained(tmp_path, source, cause):
    write(tmp_path / "ga.py", source)
    with subject_in(tmp_path, function="ga.py:run") as subject:
        assert list(subject.fingerprint()) == ["ga.py"]
        with pytest.raises(PopsizerError, match=cause):
            subject.prepare()


def test_a_recorded_python_object_is_explained(tmp_path):
    with (
        subject_in(tmp_path, function="<python>:my_ga") as subject,
        pytest.raises(PopsizerError, match="from Python"),
    ):
        subject.fingerprint()


def test_each_run_draws_an_instance_from_its_seed(tmp_path):
    def run(size, seed, instance):
        return True, instance

    with subject_in(tmp_path, function=run, instance=["1", "2", "3"]) as subject:
        drawn = [subject.run(5, seed).evaluations for seed in range(300)]
        assert drawn[:20] == [subject.run(9, seed).evaluations for seed in range(20)]
    assert all(70 < Counter(drawn)[instance] < 130 for instance in (1, 2, 3))


def test_a_generator_that_the_module_holds_is_seeded_for_each_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ga.py").write_text(
        "import numpy as np, random\n"
        "rng, dice = np.random.default_rng(42), random.Random(42)\n"
        "def run(size, seed): return True, int(rng.integers(10**9)) + dice.getrandbits(20)\n"
    )
    for workers in (1, 4):
        popsizer.run("ga.py:run", size=5, runs=12, seed=1, workers=workers, session=str(workers))
    assert popsizer.export("1") == popsizer.export("4")
    assert len({row["evaluations"] for row in popsizer.export("1")}) == 12


def test_children_see_a_setting_that_the_script_changed(tmp_path):
    (tmp_path / "config.py").write_text("COST = 1\ndef run(size, seed): return True, COST\n")
    script = (
        "import config, popsizer; config.COST = 7\n"
        "for ga in (config.run, lambda size, seed: (True, config.COST)):\n"
        "    print(popsizer.run(ga, size=5, runs=2, workers=2).mean_evaluations)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert list(map(float, printed.split())) == [7, 7]


# As on a busy machine, where the job can end before its process gets to run again.
STALLS_AFTER_ANSWERING = """
import time
from multiprocessing.connection import Connection
send = Connection.send
Connection.send = lambda *arguments: (send(*arguments), time.sleep(0.1))
"""


def test_a_functions_open_files_are_flushed_at_the_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ga.py").write_text(
        STALLS_AFTER_ANSWERING
        + "log = open('log', 'a')\ndef run(size, seed): return bool(log.write('run\\n'))\n"
    )
    popsizer.run("ga.py:run", size=5, runs=3)
    assert (tmp_path / "log").read_text() == "run\n" * 3


def test_a_ga_that_never_fails_gets_a_note():
    assert "Every run succeeded" in popsizer.size(lambda seed, size: size > 40, seed=1).notes[0]


@pytest.mark.parametrize("timeout", [None, 60])
def test_params_are_keywords_and_one_that_is_not_taken_is_named(timeout):
    def ga(size, seed, rate=0, *, kind=""):
        return size is None and kind == "uniform", int(100 * rate)

    options = {"size": 1, "runs": 1, "no_size": True, "timeout": timeout}
    measured = popsizer.run(ga, params={"rate": 0.25, "kind": "uniform"}, **options)
    assert (measured.successes, measured.mean_evaluations) == (1, 25)
    with pytest.raises(UsageError, match=r"sets rte, which ga does not take.* rate, kind"):
        popsizer.run(ga, params={"rte": 1}, **options)


@pytest.mark.parametrize(
    ("returned", "minimize", "outcome"),
    [
        (30, False, Outcome(True, best_fitness=30.0)),
        (np.float32(29.5), False, Outcome(False, best_fitness=29.5)),
        ((np.int64(29), np.int64(7)), True, Outcome(True, 7, None, 29.0)),
        ((np.inf, 7), True, Outcome(False, 7)),
        ((False, 7), True, Outcome(False, 7)),
    ],
)
def test_with_an_optimum_it_may_return_its_best_fitness(tmp_path, returned, minimize, outcome):
    with subject_in(tmp_path, function=lambda *_: returned, optimum=30, minimize=minimize) as ga:
        assert repr(ga.run(1, 1)) == repr(outcome)


@pytest.mark.parametrize("fitness", [np.nan, np.inf])
def test_an_impossible_fitness_is_an_error(fitness):
    with pytest.raises(RunError, match="neither NaN nor infinitely good"):
        popsizer.run(lambda *_: fitness, size=1, optimum=30)


@pytest.mark.parametrize(
    ("number", "raised"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, Interrupted)]
)
@pytest.mark.parametrize("in_worker", [False, True])
def test_a_signal_that_the_ga_handles_leaves_no_failed_run(number, raised, in_worker, tmp_path):
    runs = []

    def ga(size, seed):
        runs.append(seed)
        if len(runs) < 3:
            return True
        before = signal.signal(number, lambda *_: None)
        signal.raise_signal(number)
        signal.signal(number, before)
        return False

    if in_worker:  # The run is done again in a new process.
        assert popsizer.run(ga, size=5, runs=4, timeout=60).successes == 4
        return
    with pytest.raises(raised):
        popsizer.run(ga, size=5, runs=4, session=tmp_path / "s")
    assert [row["success"] for row in popsizer.export(tmp_path / "s")] == [True, True]


@pytest.mark.parametrize(
    ("ga", "options", "message"),
    [
        (lambda size, seed, length: True, {}, "needs `length`"),
        (lambda size, seed, *, rate: True, {}, "needs a value for rate"),
        (lambda size, seed: True, {"length": 5}, "`length` gives the keyword length"),
    ],
)
def test_a_call_that_cannot_work_is_refused_before_any_run(ga, options, message):
    with pytest.raises(UsageError, match=message):
        popsizer.run(ga, size=5, **options)


def test_jobs_share_a_fork_server_but_each_has_its_own_environment(tmp_path, monkeypatch):
    def ga(size, seed):
        return os.environ["SOLVED"] == "yes", os.getppid()

    monkeypatch.setattr(fork_server, "IDLE_SECONDS", 300)
    outcomes = []
    for solved in ("yes", "no"):
        monkeypatch.setenv("SOLVED", solved)
        with subject_in(tmp_path, function=ga, timeout=60) as subject:
            outcomes.append(subject.run(1, 1))
    server = outcomes[0].evaluations
    assert outcomes == [Outcome(True, server), Outcome(False, server)]
    monkeypatch.setattr(fork_server, "IDLE_SECONDS", 0)
    with subject_in(tmp_path, function=ga, timeout=60) as subject:
        subject.run(1, 1)
    wait_until(lambda: not alive([str(server)]))
