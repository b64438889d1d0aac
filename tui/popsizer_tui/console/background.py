"""Life away from the terminal: signals, hang-ups and detached jobs."""

import os
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from popsizer.workers.options import WorkerOptions
from popsizer_sessions.lock import is_locked
from popsizer_tui.console.output import warn
from popsizer_tui.console.results import session_word


def leave_terminal() -> None:
    """After a hang-up, point what was the terminal at nothing. Files and pipes stay."""
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123
        for descriptor in (0, 1, 2):
            # A terminal that has hung up no longer answers to isatty.
            if stat.S_ISCHR(os.fstat(descriptor).st_mode):
                os.dup2(nothing.fileno(), descriptor)


@contextmanager
def stopping_on_signals(stop: Callable[[], object]) -> Iterator[None]:
    """Ctrl+C and SIGTERM call `stop`, in another thread; a hang-up leaves the job running.

    It must not wait for a poll. A batch system signals the runs too, and what a run says as it is
    being ended must not be saved as its outcome.
    """

    def stop_now(*_: object) -> None:
        threading.Thread(target=stop, daemon=True).start()

    handlers = {
        signal.SIGINT: stop_now,
        signal.SIGTERM: stop_now,
        signal.SIGHUP: lambda *_: leave_terminal(),
    }
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def run_in_background(arguments: Sequence[str], lock: Path) -> bool:
    """Start `popsizer ARGUMENTS` in a process that outlives the terminal.

    Waits until it holds `lock`, so that a `list` or `stop` typed next finds it running. False if it
    ended first.
    """
    command = [sys.executable, "-P", "-m", "popsizer_tui.cli.main", *arguments]
    # It needs no output: its result, or the error that paused it, goes into the session.
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
    )
    while not is_locked(lock):
        if child.poll() is not None:
            return False
        time.sleep(0.05)
    return True


def detach(path: Path, options: WorkerOptions) -> None:
    """Resume a saved session, which this process has closed, in the background."""
    run_in_background(["resume", str(path), *options.flags()], path)
    word = session_word(path)
    warn(
        "Running in the background.\n"
        f"  watch it:   popsizer open {word}\n"
        f"  its result: popsizer show {word}\n"
        f"  halt it:    popsizer stop {word}"
    )
