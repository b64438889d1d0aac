"""The real program in a real pseudo-terminal."""

import re
import signal

import pytest

from explorer_kit import GARL, saved_session
from explorer_terminal import POPSIZER, Terminal
from popsizer.session.session import Session
from popsizer_sessions.lock import is_locked, stop_writer

FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in GARL.items()]
SMALL = (80, 24)


def outcomes(path):
    return [run[:3] for run in Session.read(path).runs]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "job.popsizer"


def exploring(path, *flags, **environment):
    return Terminal([*POPSIZER, "explore", "--session", path, *flags], SMALL, **environment)


def test_a_killed_explorer_resumes_to_the_uninterrupted_answer(path):
    expected = saved_session(GARL)
    with exploring(path, *FLAGS) as terminal:
        terminal.wait_for("Press space")
        terminal.press(" ")
        terminal.wait_until(lambda: path.exists() and len(outcomes(path)) > 5)
        terminal.process.kill()
    assert len(outcomes(path)) < len(outcomes(expected))
    with Terminal([*POPSIZER, "open"], SMALL) as terminal:
        terminal.wait_for("Best guess:")
        terminal.press("e")
        terminal.wait_for("finished")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0
        assert (
            f"Population size: {Session.read(expected).result().size}".encode() in terminal.output
        )
    assert outcomes(path) == outcomes(expected)


def test_the_untouched_demo_is_plain_on_request_and_leaves_no_file(home):
    with Terminal([*POPSIZER, "--ascii", "--seed", "7"], NO_COLOR="1") as terminal:
        terminal.wait_for("* smoothed p~")
        assert "GARL - sGA - onemax 50" in terminal.text
        assert "seed 7" in terminal.text
        terminal.press("\x03")
        assert terminal.wait_for_exit() == 0
    assert terminal.output.isascii()
    codes = {
        code
        for each in re.findall(rb"\x1b\[([\d;]*)m", terminal.output)
        for code in each.split(b";")
    }
    assert codes <= {b"", b"0", b"1", b"2", b"4", b"7", b"39", b"49"}
    assert not list(home.iterdir())


def test_a_hang_up_while_playing_keeps_the_run_in_flight(path, tmp_path):
    script, calls, gate = tmp_path / "ga.sh", tmp_path / "calls", tmp_path / "gate"
    waiting = f"until [ -e {gate} ]; do sleep 0.05; done"
    script.write_text(f"echo $2 >> {calls}; {waiting}; echo '{{\"success\": false}}'")
    flags = ["--command", f"sh {script} {{size}} {{seed}}", "--max-runs=4"]
    with exploring(path, *flags) as terminal:
        terminal.wait_for("Press space")
        terminal.press(" ")
        terminal.wait_until(calls.exists)
        terminal.hang_up()
        gate.touch()
        terminal.process.wait(60)
    assert calls.read_text().split() == [str(seed) for _, seed, _ in outcomes(path)]
    assert Session.read(path).result().status == "undecided"


@pytest.mark.parametrize("ending", ["hang-up", "SIGTERM"])
def test_a_paused_explorer_saves_and_exits(path, ending):
    with exploring(path, "--curve=logistic:3,25") as terminal:
        terminal.wait_for("Press space")
        terminal.press("\x1b[C")
        terminal.wait_for("Run 1:")
        if ending == "hang-up":
            terminal.hang_up()
            terminal.process.wait(60)
        else:
            terminal.process.send_signal(signal.SIGTERM)
            assert terminal.wait_for_exit() == 130
            assert b"popsizer open" in terminal.output
    assert len(outcomes(path)) == 1
    assert not is_locked(path)


def test_the_detach_key_leaves_the_job_running(path):
    with exploring(path, "--command", "sh -c 'sleep 600' {size} {seed}") as terminal:
        terminal.wait_for("Press space")
        terminal.press("d")
        try:
            assert terminal.wait_for_exit() == 0
            assert b"Running in the background" in terminal.output
        finally:
            was_running = stop_writer(path)
    assert was_running


def test_without_a_terminal_it_points_to_size(cli, home):
    printed = cli()
    assert printed.status == 2
    assert "popsizer size" in printed.err
    assert not list(home.iterdir())


def test_keys_that_arrive_together_keep_their_order():
    with Terminal([*POPSIZER, "explore", *FLAGS], SMALL) as terminal:
        terminal.wait_for("Press space")
        terminal.press("n")
        terminal.wait_for("[curve]")
        terminal.wait_for("←/→ choose")
        terminal.press("\x1b[D\x1b[Becho {size}")
        terminal.wait_for("command echo {size}")


def test_a_session_that_an_error_paused_opens_with_that_error(cli, path):
    cli("size", "--command", "false {size} {seed}", "--session", path)
    with Terminal([*POPSIZER, "open", path], SMALL) as terminal:
        terminal.wait_for("exited with status 1")
        terminal.wait_for("y try again")
