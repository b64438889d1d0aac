"""A session: its state in memory and, if it has a path, its log.

One that is read from a file holds no lock and changes nothing until `claim`. A new one makes
no file until `claim`. One thread drives it; `keep_ahead` may be called from any.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from popsizer import __version__
from popsizer.errors import SubjectChanged, UsageError
from popsizer.job import Job, SubjectSpec
from popsizer.job.subject import PATTERNS
from popsizer.outcome import Run
from popsizer.session import trust
from popsizer.session.history import History
from popsizer.session.listing import find_parent
from popsizer.session.plan import Plan, Schedule
from popsizer.session.records import Origin, gc_paused, job_fields, read_job, run_fields
from popsizer.session.replay import Replay
from popsizer.session.result import Result
from popsizer.session.state import State
from popsizer.session.summary import notes_on, progress_fields, summarise
from popsizer.stats.measurement import Measurement, measure
from popsizer_sessions import catalogue
from popsizer_sessions.errors import SessionError
from popsizer_sessions.framing import Record
from popsizer_sessions.logfile import refuse_existing
from popsizer_sessions.reader import LogReader
from popsizer_sessions.writer import LogWriter


class Session:
    def __init__(self, job: Job, path: Path | None = None, listed: bool = True) -> None:
        """A new session. `listed` makes one at a path of the user's choice show in `list`."""
        self._path = path.absolute() if path else None
        self.state = State(History.starting(job))
        self.remarks: list[str] = []  # the subject's, for the result
        self.origin: Origin | None = None  # set for a fork
        self.created = time.time()
        self._consumed_at = time.monotonic()
        self._pending: list[Record] | None = None
        self._listed = listed
        self._approved = trust.what_runs(job.subject)
        self._replay: Replay | None = None
        self._reader: LogReader | None = None
        self._writer: LogWriter | None = None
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
    def replay(self) -> Replay:
        """The replay of every run so far. Built on first use, as `export` has no need of it."""
        history = self.state.history
        if self._replay is None or self._replay.history is not history:
            self._replay = Replay(history)
        self._replay.advance(len(history.runs))
        return self._replay

    @property
    def plan(self) -> Plan:
        schedule, saved = self.job.schedule, self.state.saved_result
        # A saved answer stands, even if today's method would have asked for more runs.
        if schedule or (saved and saved.status == "found"):
            return Schedule(schedule, len(self.runs))
        return self.replay.sizer

    def result(self) -> Result:
        """Where the sizing stands. Not for a session that measures."""
        result = self.state.saved_result or summarise(self.state, self.replay, self.remarks)
        return replace(result, session=str(self.path) if self.has_file else None)

    def measurements(self) -> list[Measurement]:
        """The figures at each size of a session that measures."""
        notes = [*self.remarks, *notes_on(self.state, sum(run.out_of_time for run in self.runs))]
        return [measure(size, self.runs, self.job.seed, notes) for size, _ in self.job.schedule]

    def sizing(self) -> Self:
        """This session, unless it measures."""
        if self.job.schedule:
            raise UsageError(
                f"{self.path} holds measurement runs, not a sizing. "
                "Read it with `popsizer show` or `popsizer export`."
            )
        return self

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

    def consume(self, run: Run) -> None:
        """Record the run that the plan asked for, with the forecast made before it."""
        now, elapsed = time.monotonic(), None
        budget = self.job.goal.budget
        if budget and budget.unit == "seconds":
            elapsed = now - self._consumed_at
        self._consumed_at = now
        run = run._replace(forecast=self.plan.forecast(run.size), elapsed=elapsed)
        self.record(["run", *run_fields(run)])

    def keep_ahead(self, index: int, run: Run) -> None:
        """Record a run that the plan has not asked for yet."""
        self.record(["ahead", index, *run_fields(run)])

    def set_property(self, key: str, value: Any) -> None:
        """Save a small, plain value, or remove it with None. Claim a saved session first."""
        if self.state.properties.get(key) != value:
            self.record(["property", key, value])

    def undo(self) -> None:
        """Withdraw the last manual outcome."""
        if self.job.subject.manual and self.runs and not self.runs[-1].imported:
            self.record(["undo"])

    def change(self, job: Job) -> None:
        """Carry on under another job, as `Job.changed` gives. Claim a saved session first."""
        if job_fields(job) != job_fields(self.job):
            self.record(["job", job_fields(job)])
        # A record names a Python object only by text.
        stages = self.state.history.stages
        stages[-1] = stages[-1]._replace(job=job)

    def check_fingerprint(self, fingerprint: dict[str, str], accept_changes: bool) -> None:
        """Refuse to add runs of a changed subject to those of the old one, unless told to."""
        known = self.state.fingerprint
        if known is None:
            self.record(["fingerprint", fingerprint])
        elif known != fingerprint:
            names = [str(k) for k in known | fingerprint if known.get(k) != fingerprint.get(k)]
            self._mix(names, fingerprint, accept_changes)

    def check_patterns(self, subject: SubjectSpec, accept_changes: bool) -> None:
        """Reading a command's output in another way is such a change too."""
        before = self.job.subject
        names = [f"`{n}`" for n in PATTERNS if getattr(subject, n) != getattr(before, n)]
        if names and self.state.fingerprint is not None and not before.manual:
            self._mix(names, self.state.fingerprint, accept_changes)

    def _mix(self, changed: list[str], fingerprint: dict[str, str], accepted: bool) -> None:
        if self.runs and not accepted:
            raise SubjectChanged(
                f"{', '.join(changed)} changed since this session began, so new runs may not be "
                f"comparable with the {len(self.runs):,} that it has. Start a new session or, "
                "if the change leaves those outcomes valid, resume with `accept_changes=True`."
            )
        self.record(["fingerprint", fingerprint])

    def fork(self, at: int, **changes: Any) -> "Session":
        """A new session with the first `at` runs of this one and a changed goal."""
        if not 0 <= at <= len(self.runs):
            raise UsageError(f"A fork starts at a run from 0 to {len(self.runs):,}, not {at:,}.")
        history = self.state.history.up_to(at)
        job = history.job.changed(**changes)
        fork = Session.catalogued(job) if self.path else Session(job)
        old, new = history.job.goal.to_options(), job.goal.to_options()
        # Options that only came or went with another method are not what the user changed.
        names = [name for name in old | new if name in changes or (name in old and name in new)]
        changed = {n: (old.get(n), new.get(n)) for n in names if old.get(n) != new.get(n)}
        fork.origin = Origin(str(self.path) if self.has_file else None, self.created, at, changed)
        history.change_job(job)
        fork.state = State(history, self.state.fingerprint)
        # Choosing where to rewind to, with later outcomes in view, is hindsight.
        fork.state.guaranteed = self.state.guaranteed and at == len(self.runs)
        fork.state.mixed = self.state.mixed
        fork.state.properties = dict(self.state.properties)
        fork.state.imported_files = [file for file in self.state.imported_files if file.runs <= at]
        fork._approved = self._approved
        return fork

    def parent(self) -> "Session | None":
        """The saved session that this one was forked from, if it still exists."""
        path = find_parent(self.origin) if self.origin else None
        return Session.read(path) if path else None

    def checkpoint(self, error: str | None = None, closing: bool = False) -> None:
        """Note where the session stands, for `list` and `show`, and sync the log."""
        if self._writer is None:
            return
        obstacle = error or self.state.properties.get("not_independent")
        if self.job.schedule:
            self.record(["progress", progress_fields(self.state, None, obstacle)])
        else:
            result = replace(summarise(self.state, self.replay, self.remarks), error=error)
            self.record(["progress", progress_fields(self.state, result, obstacle)])
            if closing:
                self.record(["result", result.to_json()])
        self._writer.sync()

    def close(self) -> None:
        """Give up the lock. To write again, read the session afresh."""
        if self._writer:
            self._writer.close()
