"""Keeping a run that a signal cut short from counting as a failure.

A program may catch SIGTERM and print its best so far, and no other process is told of that. So its
failure is held back for a while, to see whether the rest of the job is signalled too.
"""

import math
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

from popsizer.processes import watchdog
from popsizer.processes.groups import ProcessGroups

LEAST_SECONDS, MOST_SECONDS = 0.1, 5.0
SHARE_HELD = 0.05  # of the run's own time
EARLY_SHARE = 0.8  # A run is early if it takes less than this share of the quickest at its size.
EARLY_SECONDS, MOST_EARLY_RUNS = 2.0, 3
HANDLER_LOOKS = 20  # how often a command's processes are checked for a SIGTERM handler


class SignalWatch:
    def __init__(self, children: ProcessGroups) -> None:
        self._children = children
        self.is_caught = False
        self._looks = self._early_runs = 0
        self._quickest: dict[int, float] = {}  # seconds, by size

    def look_for_handler(self, leader: int) -> None:
        """Only Linux tells. bash always has a handler, so ShellWatch answers for scripts."""
        if self.is_caught or self._looks >= HANDLER_LOOKS:
            return
        self._looks += 1
        for process in watchdog.session_members([leader]):
            with suppress(OSError):  # It has just ended.
                status = Path(f"/proc/{process}/status").read_bytes()
                caught = re.search(rb"SigCgt:\s*(\w+)", status)
                if caught and int(caught[1], 16) >> (signal.SIGTERM - 1) & 1:
                    self.is_caught |= not re.match(rb"Name:\s*(bash|.*\.sh)\n", status)

    def confirm(self, size: int, success: bool, started: float) -> None:
        """Raises Interrupted or RunDisturbed if the run that just ended may have been cut short."""
        seconds = time.monotonic() - started
        if self.is_caught and not success:
            held = min(max(LEAST_SECONDS, SHARE_HELD * seconds), MOST_SECONDS)
            is_early = seconds < EARLY_SHARE * self._quickest.get(size, 0)
            if is_early and self._early_runs < MOST_EARLY_RUNS:
                self._early_runs += 1
                held = max(held, EARLY_SECONDS)
            self._children.closed.wait(held)
            self._children.check_undisturbed(started)
        self._quickest[size] = min(seconds, self._quickest.get(size, math.inf))
