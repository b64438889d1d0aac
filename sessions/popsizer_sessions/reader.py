"""Reading a log. A reader never changes the file and takes no lock."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from popsizer_sessions.errors import SessionError, explained
from popsizer_sessions.framing import (
    FIRST_LINK,
    FORMAT_VERSION,
    LARGEST_FILE,
    LARGEST_RECORD,
    SIGNATURE,
    Record,
    decode,
    intact_records,
    unpack,
)

GLANCE = 2048  # bytes; nearly always enough for a header, or for the newest record of a kind


class LogReader:
    """Reads the header at once, and records as they appear."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.torn_bytes = 0  # after the last intact record
        self.checksum = FIRST_LINK  # of the last record read
        self.linked = False  # whether that record had a link, as those of format 1 do not
        with self._opened() as file:
            self.header, self.end = self._read_header(file)

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        with explained("read", self.path):
            if self.path.is_dir():
                raise SessionError(
                    f"{self.path} is a folder, not a session. For a study, run its "
                    "`popsizer compare` command again."
                )
            # Opening a named pipe would wait for ever.
            if self.path.exists() and not self.path.is_file():
                raise SessionError(f"{self.path} is not a file.")
            with self.path.open("rb") as file:
                yield file

    def _read_header(self, file: BinaryIO) -> tuple[dict[str, Any], int]:
        data = file.read(GLANCE)
        if not data:
            raise SessionError(f"{self.path} is empty, so it is not a popsizer session.")
        if not SIGNATURE.startswith(data[: len(SIGNATURE)]):
            raise SessionError(f"{self.path} is not a popsizer session.")
        start = len(SIGNATURE)
        match decode(data, start) or decode(data + file.read(LARGEST_RECORD), start):
            case ["header", {"format": int(version)} as header], None, _, end if version >= 1:
                if version > FORMAT_VERSION:
                    raise SessionError(
                        f"{self.path} has session format {version}, and this popsizer reads up "
                        f"to {FORMAT_VERSION}. Upgrade to a newer popsizer to open it."
                    )
                return header, end
        raise self.damaged("its header is incomplete or unreadable")

    def damaged(self, cause: str) -> SessionError:
        return SessionError(f"{self.path} is damaged: {cause}. The file was left as it is.")

    def out_of_sequence(self) -> SessionError:
        return self.damaged(
            f"records are repeated or missing at byte {self.end:,}, as after a faulty copy"
        )

    def new_records(self) -> Iterator[Record]:
        """The records not yet read. A torn tail, or one still being written, is passed over."""
        with self._opened() as file:
            size = os.fstat(file.fileno()).st_size
            if size < self.end:
                raise SessionError(f"{self.path} has been replaced or cut since it was read.")
            if size > LARGEST_FILE:
                raise SessionError(f"{self.path} is larger than the limit of 2 GB.")
            file.seek(self.end)
            data = file.read()
        base, offset, previous = self.end, 0, self.checksum
        parts: list[bytes] = []
        while found := decode(data, offset):
            record, link, checksum, offset = found
            if link != previous and (self.linked or link is not None):
                raise self.out_of_sequence()
            previous = checksum
            if record[0] == "part":
                _, part, is_last = record
                parts.append(part)
                if not is_last:
                    continue
                record, parts = unpack(b"".join(parts))[1:], []
            self.linked = link is not None
            yield record
            self.end, self.checksum = base + offset, checksum
        if next(intact_records(data, offset), None):
            raise self.damaged(f"the record at byte {base + offset:,} fails its checksum")
        self.torn_bytes = base + len(data) - self.end

    def newest(self, kind: str) -> Record | None:
        """The last record of a kind, found from the end without checking the rest."""
        with self._opened() as file:
            size = os.fstat(file.fileno()).st_size
            span = GLANCE
            while True:
                file.seek(max(self.end, size - span))
                for record in intact_records(file.read(span), backwards=True):
                    if record[0] == kind:
                        return record
                if span >= min(size, LARGEST_RECORD):
                    return None
                span *= 8
