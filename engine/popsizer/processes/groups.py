"""Keeping track of the processes that run users' code.

Each child leads a session of its own, so a terminal's Ctrl+C or hang-up never reaches it. It is
ended when its run is over, when its time is up, when its subject closes, or by the watchdog.
"""

import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from popsizer.errors import Interrupted
from popsizer.processes import watchdog

MOST_LATE = 0.25  # a time limit that is noticed this many seconds late was not being watched
SIGNALLING_SECONDS = 1.0  # how long a batch system may take to reach every process of a job

WatchedItem = tuple[str | int, ...]  # a kind that watchdog.py knows, then its details


class NoOutcome(Exception):
    """Why a run gave no outcome, as a sentence that can follow a colon."""


class OutOfTime(Exception):
    """A child passed its time limit and was ended."""


class SuspendedPastLimit(OutOfTime):
    """popsizer was suspended when the limit passed, so whether the child kept it is unknown."""


class RunDisturbed(NoOutcome):
    """The job's processes were signalled from outside, so the run may have been cut short."""


class WatchdogLink:
    """The pipes to this process's watchdog, which starts on first use and again if it is killed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._items: set[WatchedItem] = set()
        self._signalled_at = -math.inf
        self._unanswered = 0

    def watch(self, *item: str | int) -> None:
        with self._lock:
            self._items.add(item)
            self._send(f"+{json.dumps(item)}")

    def forget(self, *item: str | int) -> None:
        with self._lock:
            self._items.discard(item)
            self._send(f"-{json.dumps(item)}")

    def last_signal(self) -> float:
        """When the job was last found to have been signalled, on the monotonic clock."""
        with self._lock:
            answers = self._send("?").stdout
            assert answers is not None
            # Ctrl+C may have left earlier questions unanswered, and their answers come first.
            self._unanswered += 1
            while self._unanswered:
                if answers.read(1) != b"0":
                    self._signalled_at = time.monotonic()
                self._unanswered -= 1
            return self._signalled_at

    def disown(self) -> None:
        """After a fork. A copy of the pipe would keep the watchdog waiting once its owner died."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._lock, self._process, self._items = threading.Lock(), None, set()

    def _send(self, line: str) -> subprocess.Popen[bytes]:
        lines = [line]
        if self._process is None or self._process.poll() is not None:
            if self._process:  # whatever killed it may have reached the runs too
                self._signalled_at = time.monotonic()
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", watchdog.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
            self._unanswered = 0
            lines = [*(f"+{json.dumps(item)}" for item in self._items), line]
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # the next line starts another watchdog
            self._process.stdin.write("".join(f"{each}\n" for each in lines).encode())
        return self._process


WATCHDOG = WatchdogLink()
os.register_at_fork(after_in_child=WATCHDOG.disown)


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="popsizer-")
    WATCHDOG.watch("folder", folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        WATCHDOG.forget("folder", folder)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


class ProcessGroups:
    """The living children of one subject."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._leaders: set[int] = set()
        self._has_had_children = False
        self.closed = threading.Event()
        self.marker = os.urandom(8).hex()
        self.environment = {watchdog.MARKER_VARIABLE: self.marker}  # to be added to each child's

    def check_open(self) -> None:
        if self.closed.is_set():
            raise Interrupted

    def mark(self) -> None:
        """From now on the watchdog would find a child, even one that is not adopted yet."""
        if not self._has_had_children:
            self._has_had_children = True
            WATCHDOG.watch("marker", self.marker)

    def adopt(self, leader: int) -> None:
        self.mark()
        WATCHDOG.watch("process", leader)
        with self._lock:
            self._leaders.add(leader)
        if self.closed.is_set():  # too soon for `close` to know of it
            watchdog.end_process_trees([leader])

    def dismiss(self, leader: int) -> None:
        """Kill whatever is left of a child's session."""
        for group in watchdog.live_groups([leader]):
            watchdog.signal_group(group, signal.SIGKILL)
        with self._lock:
            self._leaders.discard(leader)
        WATCHDOG.forget("process", leader)

    @contextmanager
    def limited(self, leader: int, seconds: float | None) -> Iterator[None]:
        """Wait on a child inside this. Its answer never counts if it was told to end."""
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
        self.check_undisturbed(started)
        if seconds and min([ended_at, *expired_at]) > started + seconds + MOST_LATE:
            raise SuspendedPastLimit
        if expired_at:
            raise OutOfTime

    def check_undisturbed(self, started: float) -> None:
        """A GA may catch a batch system's signal and report its best so far as a normal end."""
        self.check_open()
        if WATCHDOG.last_signal() > started - SIGNALLING_SECONDS:
            self.closed.wait(SIGNALLING_SECONDS)  # popsizer's own signal is probably on its way
            self.check_open()
            raise RunDisturbed("signals from outside kept reaching the job's processes.")

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            leaders = set(self._leaders)
        if self._has_had_children:
            watchdog.end_process_trees(leaders)
            watchdog.end_process_trees(watchdog.marked_sessions(self.marker))
            WATCHDOG.forget("marker", self.marker)
