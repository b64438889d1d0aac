"""Keeping runs within the memory that this process may use, alone and together."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Condition

from popsizer.errors import Interrupted
from popsizer.limits import available_memory

SHARE_FOR_RUNS = 0.75
POLL_SECONDS = 0.1

_held: list[int] = []
_freed = Condition()


@cache
def memory_for_runs() -> int:
    return int(SHARE_FOR_RUNS * available_memory())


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
