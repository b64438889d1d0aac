"""Noticing Ctrl+C or SIGTERM during a run, even if the user's function handles it."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from popsizer.errors import Interrupted


@cache
def _pipe(process: int) -> tuple[int, int]:
    """One for each process, as a forked child must not read its parent's signals."""
    ends = os.pipe()
    for end in ends:
        os.set_blocking(end, False)
    return ends


@contextmanager
def refusing_signalled_runs() -> Iterator[None]:
    """Raise on exit if either signal came, as the GA may then have returned its best so far.

    Python writes each signal's number to the wake-up descriptor, whichever handler is set.
    """
    if threading.current_thread() is not threading.main_thread():
        yield  # Handlers run only in the main thread.
        return
    reading, writing = _pipe(os.getpid())
    previous = signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        received = b""
        with suppress(OSError):
            received = os.read(reading, 1 << 16)
            if previous != -1:
                os.write(previous, received)  # asyncio learns of signals in this way too.
        if signal.SIGINT in received:
            raise KeyboardInterrupt
        if signal.SIGTERM in received:
            raise Interrupted
