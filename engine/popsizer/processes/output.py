"""Taking in whatever users' code prints, in bounded memory, and showing it safely."""

import os
import re
import selectors
from collections.abc import Callable, Mapping
from itertools import groupby

from popsizer.text import printable

CHUNK = 1 << 16
SHOWN_BYTES = 4000
SHOWN_LINES = 30
TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")

Sink = Callable[[bytes], None]


def _is_binary(line: str) -> bool:
    return sum(letter == "�" or not letter.isprintable() for letter in line.expandtabs()) > 3


class Tail:
    """The end of a stream."""

    def __init__(self) -> None:
        self._kept = b""
        self._total = 0

    def add(self, data: bytes) -> None:
        self._kept = (self._kept + data[-SHOWN_BYTES:])[-SHOWN_BYTES:]
        self._total += len(data)

    def __str__(self) -> str:
        lines = (
            TERMINAL_CODES.sub("", self._kept.decode("utf-8-sig", "replace")).rstrip().splitlines()
        )
        shown: list[str] = []
        for binary, alike in groupby(lines, key=_is_binary):
            shown += ["(binary data)"] if binary else alike
        if self._total > SHOWN_BYTES or len(shown) > SHOWN_LINES:
            shown = [f"(the end of {self._total:,} bytes)", *shown[-SHOWN_LINES:]]
        return printable("\n".join(shown))


class Pipes:
    """Passes what arrives on each pipe to its sink, so that a child never blocks on a full one."""

    def __init__(self, sinks: Mapping[int, Sink | None]) -> None:
        """A pipe with no sink is only watched."""
        self._selector = selectors.PollSelector()
        for pipe, sink in sinks.items():
            self._selector.register(pipe, selectors.EVENT_READ, sink)

    @property
    def open(self) -> bool:
        return bool(self._selector.get_map())

    def pump(self, timeout: float | None) -> bool:
        """Wait for something to read. True if a pipe that is only watched has something."""
        watched = False
        for key, _ in self._selector.select(timeout):
            if key.data is None:
                watched = True
            elif data := os.read(key.fd, CHUNK):
                key.data(data)
            else:
                self._selector.unregister(key.fd)
        return watched
