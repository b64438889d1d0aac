"""Runs in other processes: local children, executors, and a real Dask cluster on loopback."""

import json
import multiprocessing
import os
import pickle
import random
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import popsizer
from popsizer.driver.driver import Driver
from popsizer.errors import Interrupted, PopsizerError
from popsizer.job import Job
from popsizer.session.session import Session
from popsizer.workers import dask as cluster
from popsizer.workers.bundle import SubjectBundle, close_remote, do_batch
from popsizer.workers.workers import Workers
from user_programs import alive, pids_in, subject_in, wait_until, write

GOAL = {"seed": 3, "tolerance": "25%"}
GA = """
    import os, pathlib, random, time
    def run(size, seed):
        hold = pathlib.Path(__file__).with_name("hold")
        if hold.exists():
            with hold.open("a") as file:
                print(os.getpid(), file=file)
        while hold.exists():
            time.sleep(0.01)
        return random.random() < size / 40, seed % 100
"""


def test_children_and_executors_give_the_answer_of_one_worker():
    scale = 40

    def ga(size, seed):
        return random.random() < size / scale, seed % 100

    def answer(**where):
        result = popsizer.size(ga, **GOAL, **where)
        return result.size, result.bars, result.evaluations

    spawn = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2, spawn) as processes:
        others = [answer(workers=3), answer(executor=threads), answer(executor=processes)]
    assert others == [answer()] * 3


def test_a_python_fitness_function_gives_the_same_runs_in_children(tmp_path):
    def fitness(bits):
        (tmp_path / f"{os.getpid()}.pid").touch()
        return bits.sum()

    job = {"ga": "sga", "problem": fitness, "length": 12, "optimum": 12, "size": 8, "runs": 9}
    together = popsizer.run(**job, seed=1, workers=2)
    assert not (tmp_path / f"{os.getpid()}.pid").exists()
    alone = popsizer.run(**job, seed=1)
    assert together.successes == alone.successes
    assert together.mean_evaluations == alone.mean_evaluations


def test_a_broken_executor_is_one_message():
    with ThreadPoolExecutor(1) as executor:
        pass
    with pytest.raises(PopsizerError, match="workers could not do a run"):
        popsizer.size(curve="logistic:3,30", executor=executor)


@pytest.mark.parametrize("kind", ["function", "command"])
def test_a_bundle_runs_where_its_files_are_missing(tmp_path, kind):
    home = tmp_path / "home"
    source = """
        import part
        def run(size, seed, instance):
            return True, part.X + int(open(instance).read())
    """
    write(home / "code/ga.py", source)
    write(home / "code/part.py", "X = 40")
    write(home / "ga", """#!/bin/sh\necho '{"success": true, "evaluations": 4'$(cat $2)}""")
    (home / "ga").chmod(0o755)
    instance = write(home / "data/two.txt", "2")
    code = {"function": f"{home}/code/ga.py:run", "command": "./ga {size} {instance}"}[kind]
    with subject_in(home, **{kind: code}, instance=instance) as subject:
        bundle = pickle.loads(pickle.dumps(SubjectBundle.of(subject)))
    shutil.rmtree(home)
    assert do_batch("token", None, [(5, 6)]) is None
    try:
        (first,), (second,) = do_batch("token", bundle, [(5, 6)]), do_batch("token", None, [(7, 8)])
    finally:
        close_remote("token")
    assert (first[:4], second[:4]) == ((5, 6, True, 42), (7, 8, True, 42))


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler, and the processes of its two workers."""
    pytest.importorskip("distributed")
    found = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--scheduler-file", found, "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *shared]
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
            process = subprocess.Popen(command, cwd="/", env=environment, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "2", "--no-nanny") for _ in range(2)]
        wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        yield json.loads(found.read_text())["address"], workers


def test_dask_survives_a_killed_worker_and_stops_on_request(tmp_path, dask):
    address, (doomed, _) = dask
    hold = write(tmp_path / "ga.py", GA).with_name("hold")
    job = Job.from_options(
        {"function": "ga.py:run", "method": "garl", "max_size": 80, "tolerance": 5, "seed": 1},
        tmp_path,
    )
    with Driver(alone := Session(job)) as driver:
        driver.run()

    with ThreadPoolExecutor(1) as thread, Workers(scheduler=address) as workers:
        hold.touch()
        with closing(Driver(Session(job), workers)) as driver:
            running = thread.submit(driver.run)
            held = pids_in(hold, 4)
            assert workers.count == 4
            driver.interrupt()
            assert isinstance(running.exception(), Interrupted)
        wait_until(lambda: not alive(held))

        hold.write_text("")
        with closing(Driver(session := Session(job), workers)) as driver:
            running = thread.submit(driver.run)
            held = pids_in(hold, 4)
            doomed.send_signal(signal.SIGKILL)
            wait_until(lambda: len(alive(held)) == 2)
            hold.unlink()
            running.result()
    assert [run[:4] for run in session.runs] == [run[:4] for run in alone.runs]
    assert session.result().size == alone.result().size


def test_a_scheduler_that_does_not_answer_is_one_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PopsizerError, match="No Dask scheduler answers"):
            popsizer.size(curve="logistic:3,30", scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
