"""Slow work for a screen, off the UI thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


class SerialExecutor:
    """One thread for a screen's slow work, done in the order in which it is asked for."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "popsizer-classroom")

    def do[Value](self, work: Callable[[], Value]) -> asyncio.Future[Value]:
        return asyncio.wrap_future(self._thread.submit(work))

    def finish_with(self, work: Callable[[], object]) -> None:
        """The process waits for it before it exits."""
        self._thread.submit(work)
        self._thread.shutdown(wait=False)
