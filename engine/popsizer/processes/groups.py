"""Keeping hold of the processes that run users' code.

Each child leads a session of its own, so a terminal's Ctrl+C or hang-up never reaches it. It ends
when its run does, when its time is up, when its subject closes, or at the hands of the watchdog.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from popsizer.errors import Interrupted
from popsizer.processes import watchdog

MOST_LATE = 0.25  # seconds after which a limit that is noticed was not being watched


class OutOfTime(Exception):
    """A child passed its time limit and was ended."""


class SuspendedPastLimit(OutOfTime):
    """popsizer was suspended when the limit passed, so whether the child kept it is unknown."""


class WatchdogLink:
    """The pipe to this process's watchdog, which starts on first use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", watchdog.__file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    start_new_session=True,
                )
            return self._process

    def disown(self) -> None:
        """After a fork. A copy of the pipe would keep the watchdog waiting once its owner died."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._lock, self._process = threading.Lock(), None

    def send(self, sign: str, item: int | str | list[str]) -> None:
        pipe = self.start().stdin
        assert pipe is not None
        pipe.write(f"{sign}{json.dumps(item)}\n".encode())


WARDEN = WatchdogLink()
os.register_at_fork(after_in_child=WARDEN.disown)


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="popsizer-")
    WARDEN.send("+", folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        WARDEN.send("-", folder)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


class ProcessGroups:
    """The living children of one subject."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._leaders: set[int] = set()
        self.closed = False

    def check_open(self) -> None:
        if self.closed:
            raise Interrupted

    def adopt(self, leader: int) -> None:
        WARDEN.send("+", leader)
        with self._lock:
            self._leaders.add(leader)
        if self.closed:  # too soon for `close` to know of it
            watchdog.end_process_trees([leader])

    def dismiss(self, leader: int) -> None:
        """Kill whatever is left of a child's process group."""
        watchdog.signal_group(leader, signal.SIGKILL)
        with self._lock:
            self._leaders.discard(leader)
        WARDEN.send("-", leader)

    @contextmanager
    def limited(self, leader: int, seconds: float | None) -> Iterator[None]:
        """Wait on a child inside this. What one says after it was told to end never counts."""
        started, expired_at = time.monotonic(), []

        def expire() -> None:
            expired_at.append(time.monotonic())
            watchdog.end_process_trees([leader])

        timer = None
        if seconds:
            timer = threading.Timer(seconds, expire)
            timer.daemon = True
            timer.start()
        try:
            yield
        finally:
            ended_at = time.monotonic()
            if timer:
                timer.cancel()
                timer.join()
        self.check_open()
        if seconds and min([ended_at, *expired_at]) > started + seconds + MOST_LATE:
            raise SuspendedPastLimit
        if expired_at:
            raise OutOfTime

    def close(self) -> None:
        with self._lock:
            self.closed = True
            leaders = set(self._leaders)
        watchdog.end_process_trees(leaders)
