"""A real SSH connection on loopback, dropped in the middle of a run."""

import shlex
import shutil
import socket
import subprocess

import pytest

import popsizer
from explorer_terminal import Terminal
from process_kit import GATED_GA, POPSIZER, is_running, saved_runs, wait_until

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")
JOB = ["--function=ga.py:run", "--max-size=200", "--tolerance=8", "--seed=4", "--session=s"]

pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="needs sshd and ssh")


@pytest.fixture
def ssh(tmp_path):
    """The words that log in to a server of this test's own."""
    for name in ("host", "user"):
        subprocess.check_call(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name]
        )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": tmp_path / "host",
        "AuthorizedKeysFile": tmp_path / "user.pub",
        "PasswordAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
    }
    command = [SSHD, "-De", "-f", "/dev/null", *(f"-o{k}={v}" for k, v in settings.items())]
    known = tmp_path / "known"
    known.write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        if "listening" not in (said := server.stderr.readline()):
            server.kill()
            pytest.skip(f"sshd does not start here: {said}")
        login = ["-i", tmp_path / "user", f"-oUserKnownHostsFile={known}", "-oBatchMode=yes"]
        yield ["ssh", "-tt", "-F", "none", "-p", port, *login, "127.0.0.1"]
        server.kill()


@pytest.mark.parametrize("command", ["size", "explore"])
def test_a_job_outlives_its_connection_and_repeats_no_run(command, ssh, tmp_path, home):
    (tmp_path / "ga.py").write_text(GATED_GA)
    (tmp_path / "hold").touch()
    words = ["env", f"POPSIZER_HOME={home}", "LANG=C.UTF-8", *POPSIZER, command, *JOB]
    remote = f"cd {shlex.quote(str(tmp_path))} && echo $PPID > server && {shlex.join(words)}"
    with Terminal([*ssh, remote], (80, 24)) as terminal:
        if command == "explore":
            terminal.wait_for("Press space")
            terminal.press(" ")
        terminal.wait_until((tmp_path / "calls").exists)
        terminal.process.kill()
    connection = (tmp_path / "server").read_text().strip()
    wait_until(lambda: subprocess.run(["sh", "-c", f"kill -0 {connection} 2>&-"]).returncode)
    assert is_running(tmp_path / "s") and not saved_runs(tmp_path / "s")

    (tmp_path / "hold").unlink()
    wait_until(lambda: not is_running(tmp_path / "s"))
    assert popsizer.show(tmp_path / "s").status == "found"
    consumed = [f"{row['size']} {row['seed']}" for row in popsizer.export(tmp_path / "s")]
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls[: len(consumed)] == consumed
    assert len(calls) <= len(consumed) + 3  # The checks may redo that many at the end.
