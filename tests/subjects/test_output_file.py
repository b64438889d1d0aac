"""The file that `read` names, under kills and on file systems with poor locks."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from popsizer.errors import PopsizerError
from user_programs import alive, pids_in, subject_in, wait_until, write

JOB = {"command": "sh ga.sh {size}", "read": "out.txt"}
REPORT = """echo '{"success": true, "evaluations": '$1'}' > out.txt"""


def kill_in_mid_run(folder, job):
    """SIGKILL for popsizer and its watchdog, while the GA lives on."""
    write(folder / "ga.sh", "echo half > ${2:-out.txt}; echo $$ > pids; exec sleep 300")
    program = f"import popsizer; popsizer.run(size=5, runs=1, seed=1, **{job})"
    with subprocess.Popen([sys.executable, "-c", program], cwd=folder) as popsizer:
        ga = pids_in(folder / "pids", 1)
        popsizer.send_signal(signal.SIGSTOP)
        children = subprocess.check_output(["pgrep", "-P", str(popsizer.pid)], text=True).split()
        for child in set(children) - set(ga):
            os.kill(int(child), signal.SIGKILL)
        popsizer.kill()
    (folder / "pids").unlink()
    return ga


@pytest.mark.parametrize("rewritten", [False, True])
def test_the_users_file_is_back_after_a_kill_of_everything(tmp_path, rewritten):
    precious = write(tmp_path / "out.txt", "precious")
    ga = kill_in_mid_run(tmp_path, JOB)
    if rewritten:
        write(precious, "written after the kill")
        os.utime(precious, (time.time() + 60,) * 2)
    write(tmp_path / "ga.sh", REPORT)
    with subject_in(tmp_path, **JOB) as subject:
        subject.prepare()
        assert precious.read_text() == "precious"
        assert subject.run(7, 1).evaluations == 7
    assert not alive(ga)
    left = {file.name: file.read_text() for file in tmp_path.glob("*") if file.name != "ga.sh"}
    newer = {"out.txt.newer-1": "written after the kill"} if rewritten else {}
    assert left == {"out.txt": "precious"} | newer


def test_a_file_that_an_earlier_version_left_aside_is_put_back(tmp_path):
    write(tmp_path / f"out.txt.kept-{os.getpid()}", "precious")
    write(tmp_path / "ga.sh", REPORT)
    with subject_in(tmp_path, **JOB) as subject:
        subject.run(7, 1)
    assert (tmp_path / "out.txt").read_text() == "precious"


def test_a_file_system_with_no_locks_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", refuse)
    write(tmp_path / "ga.sh", REPORT.replace("out.txt", "out$2.txt"))
    with subject_in(tmp_path, **JOB) as subject, pytest.raises(PopsizerError, match="no locks"):
        subject.run(7, 1)
    assert [file.name for file in tmp_path.iterdir()] == ["ga.sh"]
    with subject_in(tmp_path, command="sh ga.sh {size} {seed}", read="out{seed}.txt") as subject:
        assert subject.run(7, 1).evaluations == 7


def test_locks_that_hold_on_one_machine_only_give_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)
    write(tmp_path / "ga.sh", f"{REPORT}; touch started; until [ -e go ]; do sleep 0.02; done")
    with ThreadPoolExecutor(1) as pool, subject_in(tmp_path, **JOB) as first:
        running = pool.submit(first.run, 1, 1)
        wait_until((tmp_path / "started").exists)
        with subject_in(tmp_path, **JOB) as second, pytest.raises(PopsizerError, match="share"):
            second.run(2, 2)
        (tmp_path / "go").touch()
        assert running.result().evaluations == 1
