"""A small process that outlives popsizer just long enough to clean up after it.

It reads `+ITEM` and `-ITEM` lines, where an item is a child's process id, a temporary folder, or
the present and the proper path of a file that was set aside. The pipe closes however popsizer ends,
even by SIGKILL, and the watchdog then deals with what is left.
It runs as a script without site-packages, so this file imports only the standard library.
"""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

GRACE = 0.5  # seconds between SIGTERM and SIGKILL


def signal_group(group: int, number: int) -> bool:
    """False if no process was there to take the signal."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):  # macOS refuses to signal zombies
        return False
    return True


def end_process_trees(leaders: Collection[int]) -> None:
    """Ask these session leaders and all that they started to end, then kill what has not."""
    for group in _live_groups(leaders):
        signal_group(group, signal.SIGTERM)
    deadline = time.monotonic() + GRACE
    while (groups := _live_groups(leaders)) and time.monotonic() < deadline:
        time.sleep(0.005)
    for group in groups:
        signal_group(group, signal.SIGKILL)


def _live_groups(leaders: Collection[int]) -> set[int]:
    """Linux also shows the groups that `timeout` or `mpirun` make within a leader's session."""
    if sys.platform != "linux" or not leaders:
        return {leader for leader in leaders if signal_group(leader, 0)}
    groups = set()
    for process in Path("/proc").iterdir():
        with suppress(OSError):  # it has just ended
            if process.name.isdigit() and os.getsid(int(process.name)) in leaders:
                state, _, group = (process / "stat").read_bytes().rpartition(b")")[2].split()[:3]
                if state != b"Z":
                    groups.add(int(group))
    return groups


def main() -> None:
    # A batch system signals every process of a job at once, and this one has to go last.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    left: set[str] = set()
    for line in sys.stdin:
        (left.add if line[0] == "+" else left.discard)(line[1:])
    items = [json.loads(each) for each in left]
    end_process_trees({item for item in items if isinstance(item, int)})
    for item in items:
        if isinstance(item, str):
            shutil.rmtree(item, ignore_errors=True)
        elif isinstance(item, list):
            with suppress(OSError):  # it was not moved yet, or is back already
                Path(item[0]).replace(item[1])


if __name__ == "__main__":
    main()
