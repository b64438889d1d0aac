"""A small process that outlives popsizer just long enough to clean up after it.

It reads `+ITEM` and `-ITEM` lines, where an item is a kind and its details in JSON. The pipe closes
however popsizer ends, even by SIGKILL, and the watchdog then deals with the items that are left.

It also notices a batch system signalling every process of the job. A `?` line asks whether such a
signal has come since the last one, and is answered by one byte.

It runs as a script without site-packages, so this file imports only the standard library.
"""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

GRACE = 0.5  # seconds between SIGTERM and SIGKILL
MARKER_VARIABLE = "POPSIZER_CHILD_OF"  # set for users' code, so that its daemons can be found
JOB_SIGNALS = {
    signal.SIGTERM,
    signal.SIGINT,
    signal.SIGHUP,
    signal.SIGQUIT,
    signal.SIGUSR1,
    signal.SIGUSR2,
}


def signal_group(group: int, number: int) -> bool:
    """False if no process was there to take the signal."""
    try:
        os.killpg(group, number)
    except ProcessLookupError, PermissionError:  # macOS refuses to signal zombies
        return False
    return True


def end_process_trees(leaders: Collection[int]) -> None:
    """Ask these session leaders and all that they started to end, then kill what has not."""
    for group in live_groups(leaders):
        signal_group(group, signal.SIGTERM)
    deadline = time.monotonic() + GRACE
    while (groups := live_groups(leaders)) and time.monotonic() < deadline:
        time.sleep(0.005)
    for group in groups:
        signal_group(group, signal.SIGKILL)


def live_groups(leaders: Collection[int]) -> set[int]:
    """Linux also shows the groups that `timeout` or `mpirun` make within a leader's session."""
    if sys.platform != "linux" or not leaders:
        return {leader for leader in leaders if signal_group(leader, 0)}
    groups = set()
    for process in session_members(leaders):
        with suppress(OSError, ValueError):  # it has just ended
            stat = Path(f"/proc/{process}/stat").read_bytes()
            state, _, group = stat.rpartition(b")")[2].split()[:3]
            if state != b"Z":
                groups.add(int(group))
    return groups


def session_members(leaders: Collection[int]) -> Iterator[int]:
    for process in _all_processes():
        try:
            if os.getsid(process) in leaders:
                yield process
        except OSError:  # it has just ended
            continue


def marked_sessions(marker: str) -> set[int]:
    """The sessions of the processes that have this marker in their environment."""
    wanted, sessions = f"{MARKER_VARIABLE}={marker}\0".encode(), set()
    for process in _all_processes():
        with suppress(OSError):  # it has just ended, or is another user's
            if wanted in Path(f"/proc/{process}/environ").read_bytes():
                sessions.add(os.getsid(process))
    return sessions - {os.getsid(0)}


def _all_processes() -> list[int]:
    """Empty on systems other than Linux."""
    names = os.listdir("/proc") if sys.platform == "linux" else []  # noqa: PTH208  for speed
    return [int(name) for name in names if name.isdigit()]


def _take_signals() -> bool:
    pending = signal.sigpending() & JOB_SIGNALS
    for number in pending:
        signal.sigwait([number])
    return bool(pending)


def main() -> None:
    # A blocked signal stays pending, so it is on record from the moment that it is sent.
    signal.pthread_sigmask(signal.SIG_BLOCK, JOB_SIGNALS)
    left: set[str] = set()
    for line in sys.stdin:
        if line[0] == "?":
            with suppress(OSError):  # popsizer has just been killed
                os.write(1, b"1" if _take_signals() else b"0")
        else:
            (left.add if line[0] == "+" else left.discard)(line[1:])
    items = [json.loads(each) for each in left]
    leaders = {item[1] for item in items if item[0] == "process"}
    marked = [marked_sessions(item[1]) for item in items if item[0] == "marker"]
    end_process_trees(leaders.union(*marked))
    for kind, *paths in items:
        if kind == "folder":
            shutil.rmtree(paths[0], ignore_errors=True)
        elif kind == "moved":
            with suppress(OSError):  # it was not moved yet, or is back already
                Path(paths[0]).replace(paths[1])


if __name__ == "__main__":
    main()
