"""A real Slurm on this machine. Run as root, with Debian's Slurm packages: `pytest -m slurm`."""

import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import popsizer
from user_programs import write

pytestmark = [pytest.mark.slurm, pytest.mark.timeout(600)]

POPSIZER = [sys.executable, "-m", "popsizer_tui.cli.main"]
JOB = ["--function", "ga.py:run", "--seed", "1", "--tolerance", "12%"]
ON_SLURM = ["--scheduler", "slurm", "--slurm", "interface=lo"]
# Runs wait while a file named "slow" exists, so a test decides when the sizing can end.
GA = """
    import os, random, time
    def run(size, seed):
        with open("jobs", "a") as file:
            print(os.environ.get("SLURM_JOB_ID"), file=file)
        if os.path.exists("slow"):
            time.sleep(3)
        return random.random() < size / 40, size * random.randint(50, 150)
"""
CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
SlurmUser=root
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/ctld.pid
SlurmdPidFile={folder}/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
KillWait=5
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 State=UNKNOWN
PartitionName=main Nodes=localhost Default=YES State=UP
"""


def call(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def queue():
    return call("squeue", "--noheader", "--format=%i").split()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def daemons():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        ports = free_port(), free_port()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, ports=ports))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))

        def start(*command):
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)

        files = {
            "key-file": "key",
            "socket": "munge.sock",
            "pid-file": "m.pid",
            "seed-file": "seed",
        }
        start("munged", "-F", "-f", *(f"--{flag}={folder / name}" for flag, name in files.items()))
        wait_until((folder / "munge.sock").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        wait_until(lambda: "idle" in call("sinfo"))
        yield


@pytest.fixture(autouse=True)
def slurm(daemons, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "ga.py", GA)
    yield
    if Path("s").exists():
        call(*POPSIZER, "stop", "s")  # after a failure it would go on replacing its jobs
    call("scancel", "--partition=main")
    call("scontrol", "update", "PartitionName=main", "State=UP")
    wait_until(lambda: not queue())


def jobs_that_ran():
    return set(Path("jobs").read_text().split()) - {"None"} if Path("jobs").exists() else set()


def assert_same_as_on_one_core(session):
    call(*POPSIZER, "size", *JOB, "--session", "alone")
    assert popsizer.show(session).status == "found"
    assert popsizer.show(session).interval == popsizer.show("alone").interval
    assert popsizer.export(session) == popsizer.export("alone")


def start_slow_sizing(*options):
    Path("slow").touch()
    command = [*POPSIZER, "size", *JOB, "--session", "s", *ON_SLURM, *options]
    with Path("log").open("w") as log:
        return subprocess.Popen(command, stdout=log, stderr=log)


def test_jobs_that_reach_their_walltime_are_replaced():
    sizing = start_slow_sizing("--workers", "4", "--slurm", "cores=2", "--slurm", "time=1")
    wait_until(lambda: len(jobs_that_ran()) >= 4)
    Path("slow").unlink()
    assert sizing.wait() == 0, Path("log").read_text()
    wait_until(lambda: not queue(), 20)
    assert_same_as_on_one_core("s")


def test_it_shows_its_wait_and_stop_cancels_the_jobs():
    call("scontrol", "update", "PartitionName=main", "State=DOWN")
    sizing = start_slow_sizing("--workers", "3")
    wait_until(lambda: "Slurm queue (3 jobs: PartitionDown)" in Path("log").read_text(), 60)
    call(*POPSIZER, "stop", "s")
    assert sizing.wait() == 130
    assert not queue()


def test_jobs_left_by_a_kill_end_by_themselves():
    # The node has room for only two of the three jobs, so one starts after the kill.
    sizing = start_slow_sizing("--workers", "12", "--slurm=cores=4", "--slurm=death_timeout=10")
    wait_until(jobs_that_ran)
    sizing.send_signal(signal.SIGKILL)
    sizing.wait()
    assert len(queue()) == 3
    wait_until(lambda: not queue(), 100)


def test_popsizers_own_job_is_cancelled_and_resumed():
    Path("slow").touch()
    command = shlex.join([*POPSIZER, "size", *JOB, "--session", "s", "--workers", "auto"])
    job = call("sbatch", "--parsable", "--cpus-per-task=2", f"--wrap={command}").strip()
    wait_until(lambda: Path("s").exists() and len(popsizer.export("s")) >= 2)
    call("scancel", job)
    wait_until(lambda: not queue())
    Path("slow").unlink()
    assert popsizer.show("s").status == "unfinished"
    call(*POPSIZER, "resume", "s", *ON_SLURM, "--workers", "2")
    assert_same_as_on_one_core("s")


def test_the_manuals_job_array_gives_the_answer_of_one_core():
    page = (Path(__file__).parents[2] / "docs/runs-elsewhere.md").read_text()
    task, loop = re.findall(r"^```bash\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    Path("task.sh").write_text(task)
    # The first run of all crashes, so one result of the first wave is missing.
    program = """#!/bin/sh
        mkdir crashed 2> /dev/null && exit 1
        echo $(($2 % 40 < $1))
    """
    Path("my_ga").write_text(program)
    Path("my_ga").chmod(0o755)
    loop = loop.replace("--runs 100", "--runs 24 --seed 1 --tolerance 25%")
    call("bash", "-c", f'popsizer() {{ {shlex.join(POPSIZER)} "$@"; }}\n{loop}')
    alone = popsizer.size(lambda size, seed: seed % 40 < size, seed=1, tolerance="25%")
    planned = popsizer.show("s.popsizer")
    assert planned.status == "found"
    assert (planned.size, planned.bars) == (alone.size, alone.bars)


def test_a_study_gives_the_cells_of_one_core():
    gas = [{"function": "ga.py:run", "name": name} for name in "ab"]
    study = {"gas": gas, "seed": 1, "tolerance": "30%"}
    slurm = {"interface": "lo", "cores": 2}
    there = popsizer.compare(study, scheduler="slurm", workers=4, slurm=slurm)
    assert jobs_that_ran()
    here = popsizer.compare(study)
    assert [(c.size, c.status) for c in there.cells] == [(c.size, c.status) for c in here.cells]
    wait_until(lambda: not queue(), 20)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("partition=nowhere", "nvalid partition"), ("python=/bin/false", "without finishing a run")],
)
def test_jobs_that_cannot_work_are_one_message(setting, cause):
    assert start_slow_sizing("--slurm", setting).wait() == 1
    assert cause in Path("log").read_text()
    assert "Traceback" not in Path("log").read_text()
