import errno
import os
import random
import threading

import pytest

import popsizer
from popsizer.driver.background import BackgroundDriver
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.session import Session
from process_kit import GATED_GA, wait_until

COARSE = {"seed": 1, "tolerance": "30%"}
GARL = {"curve": "logistic:3.8,23.67", "method": "garl", "max_size": 200, "seed": 5}


def coin(size, seed):
    return random.Random(seed).random() < size / 40


@pytest.fixture
def engine_on():
    engines = []

    def start(session):
        engines.append(BackgroundDriver(Driver(session)))
        return engines[-1]

    yield start
    for engine in engines:
        engine.stop()
        assert engine.join(60)


def at_rest(engine):
    assert engine.wait_for_rest(60)
    return engine.snapshot


def test_the_python_call_writes_nothing_and_runs_a_closure_here(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls = []

    def ga(size, seed):
        calls.append((size, seed, threading.current_thread()))
        return size >= 70, 3

    result = popsizer.size(ga, tolerance=2, seed=1, deterministic=True)
    assert (result.status, result.session) == ("found", None)
    assert abs(result.size - 70) <= 2
    assert result.evaluations == 3 * result.runs
    assert 0 <= len(calls) - result.runs <= 3  # The checks redo a few.
    assert {thread for *_, thread in calls} == {threading.current_thread()}
    assert all(1 <= seed < 2**31 for _, seed, _ in calls)
    assert not [*home.iterdir(), *tmp_path.iterdir()]


def test_methods_share_their_runs_and_measurements_have_their_own():
    job = Job.from_options(GARL)
    other = Job.from_options(GARL | {"method": "pb"})
    assert job.run_seed(30, 4) == other.run_seed(30, 4)
    assert job.run_seed(30, 4) != job.measuring([(30, 5)]).run_seed(30, 4)


def test_an_error_is_retried_once_with_the_same_seed():
    seen = set()

    def flaky(size, seed):
        if seed not in seen:
            seen.add(seed)
            raise OSError("a passing fault")
        return coin(size, seed)

    assert popsizer.size(flaky, **COARSE).bars == popsizer.size(coin, **COARSE).bars


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_a_crash_or_ctrl_c_is_no_failed_run_and_resume_goes_on(fault, tmp_path):
    calls = []

    def ga(size, seed):
        calls.append(seed)
        if len(calls) > 25 and not (tmp_path / "fixed").exists():
            raise fault
        return coin(size, seed)

    with pytest.raises((popsizer.RunError, KeyboardInterrupt)):
        popsizer.size(ga, session=tmp_path / "s", **COARSE)
    paused = popsizer.show(tmp_path / "s")
    assert (paused.status, paused.runs) == ("unfinished", 25)
    assert (paused.error is not None) == (fault is ZeroDivisionError)
    (tmp_path / "fixed").touch()
    resumed = popsizer.resume(tmp_path / "s", ga)
    assert (resumed.bars, resumed.error) == (popsizer.size(coin, **COARSE).bars, None)
    assert sum(calls.count(seed) - 1 for seed in calls[:25]) <= 3


def test_a_crash_at_a_tiny_size_suggests_a_minimum():
    def ga(size, seed):
        assert size >= 8
        return True

    with pytest.raises(popsizer.RunError, match="`min_size` and `size_step`"):
        popsizer.size(ga, seed=1)
    assert popsizer.size(ga, min_size=8, seed=1).interval[0] == 8


def test_running_out_of_memory_suggests_a_maximum():
    def ga(size, seed):
        if size > 100:
            raise MemoryError
        return False

    with pytest.raises(popsizer.RunError, match=r"out of memory.*`max_size=\d\d`"):
        popsizer.size(ga, seed=1)


def test_a_run_that_takes_far_longer_is_published(engine_on, monkeypatch):
    monkeypatch.setattr("popsizer.driver.slow_run.LEAST_SECONDS", 0)
    monkeypatch.setattr("popsizer.driver.background.SLOW_RUN_SECONDS", 0.01)
    calls, may_end = [], threading.Event()

    def ga(size, seed):
        calls.append(size)
        return len(calls) < 5 or may_end.wait(60)

    engine = engine_on(Session(Job.from_options({"function": ga}).measuring([(30, 5)])))
    engine.play()
    wait_until(lambda: len(calls) == 5 and engine.snapshot.slow_run)
    shown = str(engine.snapshot.slow_run)
    may_end.set()
    assert "a run at size 30 has taken" in shown
    wait_until(lambda: engine.snapshot.finished and not engine.snapshot.slow_run)


def test_a_timeout_at_a_tiny_size_suggests_no_minimum():
    with pytest.raises(popsizer.RunError, match="timed out") as caught:
        popsizer.size(command="sh -c 'sleep 60' {size} {seed}", timeout=0.05, max_size=8)
    assert "min_size" not in str(caught.value)


def test_a_changed_subject_is_not_mixed_in_unless_told(tmp_path, monkeypatch):
    (tmp_path / "ga.py").write_text(GATED_GA)
    monkeypatch.chdir(tmp_path)
    popsizer.size("ga.py:run", max_runs=5, seed=1, session="s")
    monkeypatch.chdir("/")
    assert popsizer.resume(tmp_path / "s", max_runs=6).runs == 6
    (tmp_path / "ga.py").write_text(GATED_GA.replace("40", "80"))
    with pytest.raises(popsizer.SubjectChanged, match=r"ga\.py.*accept_changes"):
        popsizer.resume(tmp_path / "s", max_runs=7)
    assert popsizer.show(tmp_path / "s").runs == 6
    mixed = popsizer.resume(tmp_path / "s", max_runs=7, accept_changes=True)
    assert mixed.runs == 7
    assert any("mixed" in note for note in mixed.notes)


def test_an_untouched_session_leaves_no_file(engine_on, home):
    engine = engine_on(Session.catalogued(Job.from_options(GARL)))
    engine.warm_up()
    at_rest(engine)
    engine.stop()
    engine.join()
    assert not list(home.iterdir())


def test_step_then_next_hand_over_then_to_the_end(engine_on):
    engine = engine_on(Session(Job.from_options(GARL)))
    engine.step()
    engine.step()
    assert at_rest(engine).runs == 2
    engine.play(until_milestone=True)
    assert at_rest(engine).runs == engine.session.replay.last_milestone
    engine.play(speed=1e4)
    assert at_rest(engine).finished
    assert engine.snapshot.result == popsizer.size(**GARL)


def test_a_pause_keeps_the_run_in_flight(engine_on):
    started, may_end = threading.Event(), threading.Event()
    job = Job.from_options({"function": lambda size, seed: started.set() or may_end.wait(60)})
    engine = engine_on(Session(job))
    engine.play()
    assert started.wait(60)
    engine.pause()
    may_end.set()
    assert (at_rest(engine).runs, engine.snapshot.playing) == (1, False)


def test_a_full_disk_pauses_with_the_cause_and_loses_nothing(engine_on, tmp_path, monkeypatch):
    engine = engine_on(Session(Job.from_options(GARL), tmp_path / "s"))
    engine.step()
    at_rest(engine)
    real_write = os.write

    def write_to_full_disk(descriptor, data):
        if os.path.samestat(os.fstat(descriptor), (tmp_path / "s").stat()):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_write(descriptor, data)

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_to_full_disk)
        for _ in range(2):
            engine.play()
            paused = at_rest(engine)
            assert "No space left" in str(paused.error)
            assert (paused.runs, paused.saved) == (2, False)
    engine.play()
    assert at_rest(engine).saved
    assert popsizer.show(tmp_path / "s").bars == popsizer.size(**GARL).bars


def test_a_second_engine_follows_and_takes_over(engine_on, tmp_path):
    first = engine_on(Session(Job.from_options(GARL), tmp_path / "s"))
    first.step()
    at_rest(first)
    second = engine_on(Session.read(tmp_path / "s"))
    first.step()
    wait_until(lambda: second.snapshot.runs == 2 and second.snapshot.following)
    second.step()
    assert "in use" in str(at_rest(second).error)
    second.take_over()
    second.play()
    assert at_rest(second).result.bars == popsizer.size(**GARL).bars
    assert first.join(60)
