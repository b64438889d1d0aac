"""Keeping runs within the machine's memory, alone and together."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Condition

from popsizer.errors import Interrupted

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
SHARE_FOR_RUNS = 0.75
POLL_SECONDS = 0.1

_held: list[int] = []
_freed = Condition()


@cache
def memory_for_runs() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for name in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or one without a limit
            limits.append(int(Path(name).read_text()))
    return int(SHARE_FOR_RUNS * min(limits))


def shortfall(needed: int) -> str:
    allowed = memory_for_runs()
    return f"needs {needed / 1e9:,.1f} GB of memory, and runs may use {allowed / 1e9:,.1f} GB here"


@contextmanager
def holding(needed: int, stop_flag: bytearray) -> Iterator[None]:
    """Wait until this much fits beside the large runs in other threads."""
    with _freed:
        while sum(_held) + needed > memory_for_runs():
            if stop_flag[0]:
                raise Interrupted
            _freed.wait(POLL_SECONDS)
        _held.append(needed)
    try:
        yield
    finally:
        with _freed:
            _held.remove(needed)
            _freed.notify_all()
