"""However a run ends, nothing that it started lives on. The stand-ins all ignore SIGTERM."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from popsizer.errors import Interrupted, RunError
from popsizer.outcome import Outcome
from popsizer.processes import groups
from popsizer.processes.groups import ProcessGroups
from popsizer.subjects.command import cut_short
from user_programs import alive, pids_in, subject_in, wait_until, write

STUBBORN_FUNCTION = """
    import os, signal, subprocess
    def run(size, seed):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", "300"])
        with open("pids", "a") as file:
            print(os.getpid(), child.pid, file=file)
        return child.wait() == 0
"""


@pytest.fixture(params=["command", "function"])
def stubborn(request, tmp_path):
    write(tmp_path / "ga.py", STUBBORN_FUNCTION)
    write(
        tmp_path / "ga.sh", 'trap "" TERM; sleep 300 & echo $2 > folder; echo $$ $! >> pids; wait'
    )
    written = {"command": "sh ga.sh {size} {workdir}", "function": "ga.py:run"}
    return {request.param: written[request.param]}


def test_closing_interrupts_every_run(tmp_path, stubborn):
    with ThreadPoolExecutor(3) as pool, subject_in(tmp_path, **stubborn) as subject:
        runs = [pool.submit(subject.run, 1, seed) for seed in range(3)]
        pids = pids_in(tmp_path / "pids", 6)
    assert [type(run.exception()) for run in runs] == [Interrupted] * 3
    wait_until(lambda: not alive(pids))
    with pytest.raises(Interrupted):
        subject.run(1, 1)


def test_a_timeout_is_an_error(tmp_path, stubborn):
    with subject_in(tmp_path, **stubborn, timeout=0.5) as subject:
        with pytest.raises(RunError, match=r"timed out after 0\.5 s"):
            subject.run(1, 1)
        wait_until(lambda: not alive(pids_in(tmp_path / "pids", 2)))


def test_a_spent_budget_is_a_failure_even_if_the_program_then_claims_success(tmp_path):
    write(tmp_path / "ga.sh", 'trap "echo solved; exit 0" TERM; sleep 300 & wait')
    options = {"success": "solved", "otherwise_failure": True, "time_budget": 0.1}
    with subject_in(tmp_path, command="sh ga.sh {size}", **options) as subject:
        assert subject.run(1, 1) == Outcome(False, out_of_time=True)


def test_a_run_whose_budget_ends_while_popsizer_is_suspended_is_no_failure(tmp_path):
    suspend_once = "mkdir once && { kill -STOP $PPID; (sleep 1.5; kill -CONT $PPID) & }"
    write(tmp_path / "ga.sh", f"""sleep 0.1; {suspend_once}; echo '{{"success": true}}'""")
    program = (
        "import popsizer\n"
        "print(popsizer.run(command='sh ga.sh {size}', size=5, runs=1, time_budget=1).successes)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"1\n"
    assert (tmp_path / "once").exists()


def test_what_a_program_leaves_in_the_background_is_ended(tmp_path):
    write(tmp_path / "ga.sh", """sleep 300 & echo $! > pids; echo '{"success": true}'""")
    with subject_in(tmp_path, command="sh ga.sh {size}") as subject:
        assert subject.run(1, 1).success
        wait_until(lambda: not alive(pids_in(tmp_path / "pids", 1)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and timeout")
@pytest.mark.parametrize("closed_as_it_starts", [False, True])
def test_a_group_that_a_script_starts_is_ended_too(tmp_path, monkeypatch, closed_as_it_starts):
    def adopt_late(children, leader, adopt=ProcessGroups.adopt):
        assert children.closed.wait(40)
        adopt(children, leader)

    if closed_as_it_starts:
        monkeypatch.setattr(ProcessGroups, "adopt", adopt_late)
    write(tmp_path / "ga.sh", "timeout 300 sh -c 'echo $$ > pids; exec sleep 300'; true")
    with ThreadPoolExecutor(1) as pool, subject_in(tmp_path, command="sh ga.sh {size}") as subject:
        pool.submit(subject.run, 1, 1)
        pids = pids_in(tmp_path / "pids", 1)
    wait_until(lambda: not alive(pids))


def test_nothing_outlives_a_killed_popsizer(tmp_path, stubborn):
    program = (
        "from popsizer.job import SubjectSpec; from popsizer.subjects import build_subject\n"
        f"subject = build_subject(SubjectSpec.from_options({stubborn}))\n"
        "subject.prepare(); subject.run(1, 1)"
    )
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path) as popsizer:
        pids = pids_in(tmp_path / "pids", 2)
        family = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True)
        pairs = map(str.split, family.splitlines())
        pids += [pid for pid, parent in pairs if parent == str(popsizer.pid)]
        popsizer.kill()
    wait_until(lambda: not alive(pids))
    if "command" in stubborn:
        assert not Path((tmp_path / "folder").read_text().strip()).exists()


def test_a_file_that_was_set_aside_comes_back_after_a_kill(tmp_path):
    precious = write(tmp_path / "out.txt", "precious")
    write(tmp_path / "ga.sh", "echo half > out.txt; kill -KILL $PPID; sleep 300")
    program = "import popsizer; popsizer.run(command='sh ga.sh {size}', read='out.txt', size=5)"
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -9
    wait_until(lambda: precious.read_text() == "precious")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, timeout and setsid")
def test_helpers_in_other_groups_and_sessions_are_ended_after_a_normal_run(tmp_path):
    script = """
        timeout 300 sleep 300 >/dev/null 2>&1 & echo $! > grouped
        setsid sh -c 'echo $$ > daemon; exec sleep 300' >/dev/null 2>&1 &
        until [ -s daemon ]; do sleep 0.01; done; echo '{"success": true}'
    """
    write(tmp_path / "ga.sh", script)
    with subject_in(tmp_path, command="sh ga.sh {size}") as subject:
        assert subject.run(1, 1).success
        wait_until(lambda: not alive(pids_in(tmp_path / "grouped", 1)))
    wait_until(lambda: not alive(pids_in(tmp_path / "daemon", 1)))


def test_a_run_that_a_batch_system_cut_short_is_done_again(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "SIGNALLING_SECONDS", 0.01)
    script = """
        give_up() { echo '{"success": false}'; exit 0; }; trap give_up TERM
        [ -e pids ] || { echo $$ > pids; sleep 300 & wait; }
        echo '{"success": true}'
    """
    write(tmp_path / "ga.sh", script)
    with ThreadPoolExecutor(1) as pool, subject_in(tmp_path, command="sh ga.sh {size}") as subject:
        running = pool.submit(subject.run, 1, 1)
        (ga,) = pids_in(tmp_path / "pids", 1)
        groups.WATCHDOG._process.terminate()
        os.kill(int(ga), signal.SIGTERM)
        assert running.result().success


def test_an_early_failure_waits_for_a_signal_that_reaches_the_rest_later(tmp_path, monkeypatch):
    monkeypatch.setattr(cut_short, "EARLY_SECONDS", 300)
    monkeypatch.setattr(cut_short, "EARLY_SHARE", 1000)
    monkeypatch.setattr(cut_short, "LEAST_SECONDS", 0)
    script = """
        give_up() { echo '{"success": false}'; exit 0; }; trap give_up TERM
        [ $2 = 1 ] || { echo $$ > pids; kill $$; }
        echo '{"success": true}'
    """
    write(tmp_path / "ga.sh", script)
    command = "sh ga.sh {size} {seed}"
    with ThreadPoolExecutor(1) as pool, subject_in(tmp_path, command=command) as subject:
        assert subject.run(1, 1).success
        running = pool.submit(subject.run, 1, 2)
        wait_until(lambda: not alive(pids_in(tmp_path / "pids", 1)))
        assert not wait([running], timeout=0.2).done
    assert type(running.exception()) is Interrupted
