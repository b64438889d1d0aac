import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from popsizer.curves import Logistic
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, RunError, UsageError
from popsizer.job import Job, SubjectSpec
from popsizer.job.methods import METHODS
from popsizer.outcome import Outcome, Run
from popsizer.session.session import Session
from popsizer.subjects.base import Subject
from popsizer.workers import workers as workers_module
from popsizer.workers.lookahead import Lookahead
from popsizer.workers.workers import Workers
from popsizer_sessions.errors import SessionError
from user_programs import wait_until

CURVE = Logistic.parse("logistic:3,30")
CHECK_RUNS = 3  # The checks of a GA may redo this many.


class StandIn(Subject):
    """A user's GA without the processes. Its failures take longer than its successes."""

    def __init__(self):
        super().__init__(SubjectSpec(function="ga.py:run"))
        self.calls = []
        self.before = lambda size, seed: None
        self.under_way = []
        self.most_at_once = 0

    def run(self, size, seed):
        self.calls.append((size, seed))
        self.under_way.append(seed)
        self.most_at_once = max(self.most_at_once, len(self.under_way))
        try:
            self.before(size, seed)
            success = random.Random(seed).random() < CURVE.rate(size)
            time.sleep(0.0012 if success else 0.003)
            return Outcome(success, seed % 1000)
        finally:
            self.under_way.remove(seed)


@pytest.fixture
def ga(monkeypatch):
    stand_in = StandIn()
    monkeypatch.setattr(workers_module, "build_subject", lambda spec: stand_in)
    return stand_in


def job(seed=1, **goal):
    return Job.from_options({"function": "ga.py:run", "seed": seed, "max_runs": 200} | goal)


def drive(session, count):
    with Workers(count) as workers:
        with Driver(session, workers) as driver:
            driver.run()
        wait_until(lambda: is_idle(workers))  # closing does not end the stand-in's runs
    return session


def is_idle(workers):
    return workers._pool.free == workers.count


def consumed(session):
    return [run._replace(seconds=0) for run in session.runs]


@pytest.mark.parametrize("method", METHODS)
def test_any_number_of_workers_consumes_the_same_runs(ga, method):
    sizing = job(method=method, max_size=100, tolerance=5)
    alone = drive(Session(sizing), 1)
    assert not alone.state.ahead
    for count in (2, 64):
        ga.calls.clear()
        together = drive(Session(sizing), count)
        assert consumed(together) == consumed(alone)
        assert together.result().size == alone.result().size
        assert len(ga.calls) - len(set(ga.calls)) <= CHECK_RUNS
    assert ga.most_at_once > 2


def test_measuring_does_no_run_to_spare(ga):
    session = drive(Session(job().measuring([(30, 40), (50, 25)])), 16)
    assert set(ga.calls) == {(run.size, run.seed) for run in session.runs}
    assert 65 <= len(ga.calls) <= 65 + CHECK_RUNS


def test_an_error_matters_only_when_its_run_is_consumed(ga):
    alone = drive(Session(job()), 1)
    needed = {run.seed for run in alone.runs}

    def crash_unless_needed(size, seed):
        if seed not in needed:
            raise RunError(f"seed {seed}")

    ga.before = crash_unless_needed
    assert consumed(drive(Session(job()), 16)) == consumed(alone)
    assert {seed for _, seed in ga.calls} > needed

    broken = alone.runs[40]
    needed.remove(broken.seed)
    ga.calls.clear()
    session = Session(job())
    with pytest.raises(RunError, match=f"seed {broken.seed}"):
        drive(session, 16)
    assert consumed(session) == consumed(alone)[:40]
    assert ga.calls.count((broken.size, broken.seed)) == 2


def test_runs_that_end_during_a_pause_are_saved_and_never_done_again(ga, tmp_path):
    measuring = job().measuring([(30, 20)])
    gate = threading.Event()
    first = measuring.run_seed(30, 0)
    ga.before = lambda size, seed: time.sleep(0.01) if seed == first else gate.wait()
    path = tmp_path / "session"
    with Workers(4) as workers, Driver(Session(measuring, path, listed=False), workers) as driver:
        driver.step()
        driver.rest()
        gate.set()
        wait_until(lambda: is_idle(workers))
        assert 3 <= len(Session.read(path).state.ahead) == len(set(ga.calls)) - 1 <= 4
    assert len(drive(Session.read(path), 1).runs) == len(set(ga.calls)) == 20
    assert len(ga.calls) <= 20 + 2  # Only the checks redo a run.


def test_guesses_stay_near_the_sizes_that_runs_have_earned():
    session = Session(job())
    for earned in (range(16, 33), range(16, 65)):
        lookahead = Lookahead(session, horizon=60)
        for _ in range(10):
            lookahead.roll()
        sizes = [run.key[0] for run in lookahead.ranked()]
        assert len(sizes) > 1
        assert all(size in earned for size in sizes)
        session.consume(Run(16, 1, *Outcome(False), 0.1))
    assert max(sizes) > 32


@pytest.mark.parametrize(("count", "most"), [(None, 1), (1, 1), (5, 5)])
def test_sessions_share_the_workers(ga, count, most):
    sessions = [Session(job(seed).measuring([(30, 20)])) for seed in range(3)]
    ga.before = lambda size, seed: wait_until(lambda: ga.most_at_once >= most)
    with Workers(count) as workers, ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda session: Driver(session, workers).run(), sessions))
    assert ga.most_at_once == most
    assert [len(session.runs) for session in sessions] == [20] * 3


def test_an_interrupt_frees_a_waiting_driver_and_nothing_is_logged_after_it(ga):
    gate = threading.Event()
    ga.before = lambda size, seed: gate.wait()
    session = Session(job())
    with Workers(3) as workers, ThreadPoolExecutor(1) as thread:
        driver = Driver(session, workers)
        running = thread.submit(driver.run)
        wait_until(lambda: ga.calls)
        driver.interrupt()
        assert isinstance(running.exception(), Interrupted)
        gate.set()
        wait_until(lambda: is_idle(workers))
    assert not session.state.ahead


def test_a_full_disk_reaches_the_driver(ga, monkeypatch):
    def refuse(*arguments):
        raise SessionError("the disk is full")

    monkeypatch.setattr(Session, "keep_ahead", refuse)
    with pytest.raises(SessionError, match="full"):
        drive(Session(job()), 3)


@pytest.mark.parametrize("count", [0, -1, 1.5, "many", 10**6, True])
def test_a_senseless_count_is_refused(count):
    with pytest.raises(UsageError, match="`workers` must be auto or a whole number"):
        Workers(count)
