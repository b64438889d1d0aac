"""The storage of a session: its state in memory and, if it has a path, its log.

One that is read from a file holds no lock and changes nothing until `claim`. A new one makes
no file until `claim`. Every change is a record, which is applied to the state and then logged.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from popsizer import __version__
from popsizer.errors import UsageError
from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session import trust
from popsizer.session.history import History
from popsizer.session.records import Origin, gc_paused, job_fields, read_job
from popsizer.session.state import State
from popsizer_sessions import catalogue
from popsizer_sessions.errors import SessionError
from popsizer_sessions.framing import Record
from popsizer_sessions.logfile import refuse_existing
from popsizer_sessions.reader import LogReader
from popsizer_sessions.writer import LogWriter


class StoredSession:
    def __init__(self, job: Job, path: Path | None = None, listed: bool = True) -> None:
        """A new session. `listed` makes one at a path of the user's choice show in `list`."""
        self._path = path.absolute() if path else None
        self.state = State(History.starting(job))
        self.origin: Origin | None = None  # set for a fork
        self.created = time.time()
        self._consumed_at: float | None = time.monotonic()
        self._pending: list[Record] | None = None
        self._listed = listed
        self._approved = trust.what_runs(job.subject)
        self._reader: LogReader | None = None
        self._writer: LogWriter | None = None
        self._closed_size: int | None = None  # of the file, when this gave up its lock
        self._guard = threading.Lock()

    @classmethod
    def catalogued(cls, job: Job, path: str | Path | None = None, name: str | None = None) -> Self:
        """A new session at `path`, or else in the user's folder, under `name` if there is one."""
        if name is not None:
            if path is not None:
                raise UsageError("Give `name` or `session`, not both.", "name")
            try:
                return cls(job, catalogue.named_path(name))
            except SessionError as error:
                raise UsageError(str(error), "name") from None
        if path is None:
            purpose = "runs" if job.schedule else job.goal.method
            return cls(job, catalogue.new_path(f"{job.subject.label[:40]} {purpose}"))
        refuse_existing(Path(path))
        return cls(job, Path(path))

    @classmethod
    def saved_if_named(cls, job: Job, path: str | Path | None, name: str | None) -> Self:
        """A new session that is kept only in memory, unless it has a path or a name."""
        return cls(job) if path is None and name is None else cls.catalogued(job, path, name)

    @classmethod
    def read(cls, name: str | Path) -> Self:
        """The saved session with this path or name."""
        reader = LogReader(catalogue.find(name))
        try:
            session = cls(read_job(reader.header), reader.path)
            session.origin = Origin.from_header(reader.header)
            session.created = float(reader.header["created"])
            if (fingerprint := reader.header["fingerprint"]) is not None:
                session.state.fingerprint = dict(fingerprint)
            session.state.guaranteed = bool(reader.header["guaranteed"])
            session.state.mixed = bool(reader.header["mixed"])
        except (ValueError, TypeError, LookupError) as error:
            raise reader.damaged(f"its header makes no sense ({error})") from None
        session._reader, session._approved = reader, None
        session.refresh()
        return session

    def refresh(self) -> None:
        """Take in what another process has appended."""
        if self._reader and not self._writer:
            self._read_on(self._reader)

    @gc_paused()
    def _read_on(self, reader: LogReader) -> None:
        try:
            for record in reader.new_records():
                if not reader.linked and not self.state.follows(record):
                    raise reader.out_of_sequence()
                self.state.apply(record)
        except (ValueError, TypeError, LookupError) as error:
            cause = f"the record at byte {reader.end:,} makes no sense ({error})"
            raise reader.damaged(cause) from None

    @property
    def path(self) -> Path | None:
        """Where the file is, which may change while it is being written."""
        return self._writer.path if self._writer else self._path

    @property
    def name(self) -> str | None:
        return catalogue.name_of(self.path) if self.path else None

    def rename(self, name: str) -> None:
        """Rename a saved session, and go on reading or writing it."""
        if self.path and self.has_file:
            self._path = catalogue.rename(self.path, name)
            if self._reader:
                self._reader.path = self._path
            if self._writer:
                self._writer.follow(self._path)

    @property
    def job(self) -> Job:
        return self.state.history.job

    @property
    def runs(self) -> list[Run]:
        return self.state.history.runs

    @property
    def has_file(self) -> bool:
        return bool(self._reader or self._writer)

    @property
    def is_writer(self) -> bool:
        return self._writer is not None

    @property
    def saved(self) -> bool:
        """Whether the file holds every run."""
        return self._writer.saved if self._writer else self.has_file

    @property
    def needs_approval(self) -> bool:
        """Whether it names code that this user has never agreed to run."""
        digest = trust.what_runs(self.job.subject)
        return digest is not None and digest != self._approved and not trust.is_trusted(digest)

    def approve(self) -> None:
        self._approved = trust.what_runs(self.job.subject)
        if self._approved:
            trust.trust(self._approved)

    def claim(self, on_stop: Callable[[], None]) -> None:
        """Become the one writer. A new session's file is created here."""
        if self.path is None or self._writer:
            return
        self._consumed_at = time.monotonic()
        if self._reader is None:
            self._create(self.path, on_stop)
            return
        writer = LogWriter(self.path, on_stop)
        try:
            self._read_on(self._reader)
            writer.continue_after(self._reader)
        except BaseException:
            writer.close()
            raise
        self._writer = writer

    def _create(self, path: Path, on_stop: Callable[[], None]) -> None:
        header = job_fields(self.state.history.stages[0].job) | {
            "popsizer": __version__,
            "created": self.created,
            "fingerprint": self.state.fingerprint,
            "guaranteed": self.state.guaranteed,
            "mixed": self.state.mixed,
            "fork": self.origin,
        }
        try:
            self._writer = LogWriter.create(path, on_stop, header, self.state.records())
        except SessionError as error:
            if path.parent != catalogue.home():
                raise
            raise SessionError(f"{error} Give `session`, or set POPSIZER_HOME.") from None
        if not self.needs_approval:
            self.approve()
        if self._listed:
            catalogue.register(path)

    def record(self, record: Record) -> None:
        """Apply a record to the state, and append it to the log."""
        with self._guard:
            self.state.apply(record)
            if self._pending is not None:
                self._pending.append(record)
            elif self._writer:
                self._writer.append(record)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Save the block's records all together or not at all. After an error, read afresh."""
        records: list[Record] = []
        self._pending = records
        try:
            yield
        finally:
            self._pending = None
        if self._writer and records:
            self._writer.append(["together", records])

    def set_property(self, key: str, value: Any) -> None:
        """Save a small, plain value, or remove it with None. Claim a saved session first."""
        if self.state.properties.get(key) != value:
            self.record(["property", key, value])

    def close(self) -> None:
        """Give up the lock. To write again, use `reopened`."""
        if self._writer:
            if self._closed_size is None and self._writer.saved:
                with suppress(OSError):
                    self._closed_size = self._writer.path.stat().st_size
            self._writer.close()

    def reopened(self) -> Self:
        """A closed session, ready to be claimed again. It is read afresh only if it has changed."""
        if self._writer is None:
            self.refresh()
            return self
        path = self._writer.path
        with suppress(SessionError):
            reader = self._reader or LogReader(path)
            reader.path = path
            deque(reader.new_records(), maxlen=0)  # The state has these already.
            if reader.end == self._closed_size:
                self._path, self._reader = path, reader
                self._writer = self._closed_size = None
                return self
        return self.read(path)
