"""Appending to a log. Every record reaches the operating system before `append` returns."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from popsizer_sessions import lock
from popsizer_sessions.errors import SessionError, explained
from popsizer_sessions.framing import (
    FIRST_LINK,
    FORMAT_VERSION,
    SIGNATURE,
    Record,
    checksum_of,
    encode,
)
from popsizer_sessions.reader import LogReader


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise SessionError(
            f"{path} already exists and is never overwritten. "
            "Carry it on with `popsizer resume`, or choose another `session`."
        )


class LogWriter:
    """Holds the lock from construction to `close`. Safe to append to from several threads."""

    def __init__(self, path: Path, on_stop: Callable[[], None]) -> None:
        """`on_stop` is called, in another thread, when another process asks this one to stop."""
        self.path = path
        self._unwritten = b""
        self._link = FIRST_LINK
        self._old_header: dict[str, Any] | None = None
        self._guard = threading.Lock()
        self._closed = threading.Event()
        with explained("write", path):
            self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
            try:
                lock.acquire(self._descriptor, path)
            except BaseException:
                os.close(self._descriptor)
                raise
        lock.watch_for_stop(path, on_stop, self._closed)

    @classmethod
    def create(
        cls,
        path: Path,
        on_stop: Callable[[], None],
        header: dict[str, Any],
        records: Iterable[Record] = (),
    ) -> Self:
        """Start a new log, whole or not at all."""
        opening = encode(["header", {"format": FORMAT_VERSION, **header}])
        content, link = bytearray(SIGNATURE + opening), FIRST_LINK
        for record in records:
            frame = encode(record, link)
            content += frame
            link = checksum_of(frame)
        draft = path.parent / f".{path.name}.draft"
        with explained("create", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("ab") as file:
                lock.acquire(file.fileno(), path)  # of two processes, the second finds it taken
                try:
                    refuse_existing(path)
                    file.truncate(0)
                    file.write(content)
                    file.flush()
                    draft.rename(path)
                finally:
                    draft.unlink(missing_ok=True)
        writer = cls(path, on_stop)
        writer._link = link
        return writer

    def cut_torn_tail(self, reader: LogReader) -> None:
        """Cut what follows the reader's last record, keeping a copy: it may be damage."""
        self._link = reader.checksum
        if reader.header["format"] < FORMAT_VERSION:
            self._old_header = reader.header
        if reader.torn_bytes:
            copy = Path(f"{self.path}.torn")
            with explained("write", copy), self.path.open("rb") as log, copy.open("ab") as kept:
                log.seek(reader.end)
                kept.write(log.read())
            with explained("write", self.path):
                os.ftruncate(self._descriptor, reader.end)

    def append(self, record: Record) -> None:
        """If this raises, as on a full disk, the record is kept and goes out with the next."""
        self._write(record)

    def _write(self, record: Record | None) -> None:
        with self._guard:
            if self._closed.is_set():
                raise SessionError(f"{self.path} is closed.")
            if record:
                frame = encode(record, self._link)
                self._unwritten += frame
                self._link = checksum_of(frame)
            try:
                if self._old_header and self._unwritten:
                    header = self._old_header | {"format": FORMAT_VERSION}
                    with self.path.open("r+b") as file:
                        file.write(SIGNATURE + encode(["header", header]))
                    self._old_header = None
                while self._unwritten:
                    written = os.write(self._descriptor, self._unwritten)
                    self._unwritten = self._unwritten[written:]
            except OSError as error:
                raise SessionError(f"Cannot save to {self.path}: {error.strerror}.") from None

    @property
    def saved(self) -> bool:
        return not self._unwritten

    def sync(self) -> None:
        """Put everything on the disk itself, so that it outlives a power cut."""
        self._write(None)
        with explained("save to", self.path):
            os.fsync(self._descriptor)

    def close(self) -> None:
        with self._guard:
            if not self._closed.is_set():
                self._closed.set()
                with explained("save to", self.path):
                    os.close(self._descriptor)
