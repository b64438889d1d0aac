"""Appending to a log. Every record reaches the operating system before `append` returns."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from popsizer_sessions import lock
from popsizer_sessions.errors import SessionError, explained
from popsizer_sessions.framing import (
    FIRST_LINK,
    FORMAT_VERSION,
    LARGEST_FILE,
    SIGNATURE,
    Record,
    encode,
    linked_frames,
)
from popsizer_sessions.logfile import LogFile
from popsizer_sessions.reader import LogReader


def _opening(header: dict[str, Any]) -> bytes:
    rest = {key: value for key, value in header.items() if key != "format"}
    return SIGNATURE + encode(["header", {"format": FORMAT_VERSION, **rest}])


class LogWriter:
    """Holds the lock from construction to `close`. Safe to append to from several threads."""

    def __init__(
        self, path: Path, on_stop: Callable[[], None], content: bytearray | None = None
    ) -> None:
        """`on_stop` is called, in another thread, when another process asks this one to stop."""
        self._file = LogFile(path, content)
        self._link = FIRST_LINK
        self._upgraded_opening = b""
        self._guard = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(
            target=self._watch, args=[on_stop], name="popsizer-log-watch", daemon=True
        ).start()

    @classmethod
    def create(
        cls,
        path: Path,
        on_stop: Callable[[], None],
        header: dict[str, Any],
        records: Iterable[Record] = (),
    ) -> Self:
        """Start a new log, whole or not at all."""
        content, link = bytearray(_opening(header)), FIRST_LINK
        for record in records:
            frames, link = linked_frames(record, link)
            content += frames
        writer = cls(path, on_stop, content)
        writer._link = link
        return writer

    @property
    def path(self) -> Path:
        """Where the file is now."""
        return self._file.path

    @property
    def saved(self) -> bool:
        return self._file.saved

    def follow(self, path: Path) -> None:
        """Take note at once that this process has renamed the file."""
        with self._guard:
            lock.withdraw_request(self.path)
            self._file.path = path

    def continue_after(self, reader: LogReader) -> None:
        """Go on from the reader's last record, and cut any torn tail."""
        self._link = reader.checksum
        if reader.header["format"] < FORMAT_VERSION:
            self._upgraded_opening = _opening(reader.header)
        if reader.torn_bytes:
            with self._guard:
                self._file.cut(reader.end)

    def append(self, record: Record) -> None:
        """If this raises, as on a full disk, the record is kept and goes out with the next."""
        with self._guard:
            self._refuse_closed()
            frames, link = linked_frames(record, self._link)
            if len(self._file.content) + len(frames) > LARGEST_FILE:
                raise SessionError(f"{self.path} would grow past the limit of 2 GB.")
            self._file.content += frames
            self._link = link
            self._flush()

    def _refuse_closed(self) -> None:
        if self._closed.is_set():
            raise SessionError(f"{self.path} is closed.")

    def _flush(self) -> None:
        # The format number rises before any newer record is written, or an older release would
        # see damage. Only that digit and the header's checksum change, in one small write.
        if self._upgraded_opening and not self.saved:
            self._file.overwrite_start(self._upgraded_opening)
            self._upgraded_opening = b""
        self._file.flush()

    def sync(self) -> None:
        """Put everything on the disk itself, so that it outlives a power cut."""
        with explained("save to", self.path):
            with self._guard:
                self._refuse_closed()
                self._file.follow()
                self._flush()
                descriptor = os.dup(self._file.descriptor)
            try:
                os.fsync(descriptor)  # Other threads may append meanwhile.
            finally:
                os.close(descriptor)

    def _watch(self, on_stop: Callable[[], None]) -> None:
        stopping = threading.Thread(target=on_stop, name="popsizer-stop", daemon=True)
        while not self._closed.wait(lock.POLL_SECONDS):
            with self._guard:
                if self._closed.is_set():
                    return
                with suppress(SessionError):  # The next `sync` reports it.
                    self._file.follow()
                if lock.stop_requested(self.path) and stopping.ident is None:
                    stopping.start()

    def close(self) -> None:
        with self._guard:
            if not self._closed.is_set():
                self._closed.set()
                self._file.close()
