"""What a log's records add up to. Records change the state in the same way, read or written."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from popsizer.job.subject import IMPORTED_LABEL
from popsizer.outcome import Run, RunKey
from popsizer.session.history import History
from popsizer.session.records import (
    ImportedFile,
    history_records,
    read_imported,
    read_job,
    read_run,
    run_fields,
)
from popsizer.session.result import Result
from popsizer_sessions.framing import Record

PLANNED = "planned"  # The property that holds, for each size, one past the last index planned.


class State:
    def __init__(self, history: History, fingerprint: dict[str, str] | None = None) -> None:
        self.history = history
        self.consumed = Counter(run.size for run in history.runs if not run.imported)
        self.ahead: dict[RunKey, Run] = {}
        self.fingerprint = fingerprint  # None until the subject has been loaded
        self.mixed = False  # the subject was allowed to change between runs
        self.guaranteed = True  # False for a fork from a rewound point
        self.properties: dict[str, Any] = {}  # small facts that `Session.set_property` saved
        self.imported_files: list[ImportedFile] = []
        self.saved_result: Result | None = None  # only while no later record outdates it

    @property
    def label(self) -> str:
        """What gets run, in a few words. It may hold the user's text."""
        subject, runs = self.history.job.subject, self.history.runs
        is_done_elsewhere = PLANNED in self.properties or (runs and runs[0].imported)
        return IMPORTED_LABEL if subject.manual and is_done_elsewhere else subject.label

    @property
    def doubt(self) -> str | None:
        """Why the checks cannot tell yet whether the runs are independent."""
        return self.properties.get("doubt")

    @property
    def dependence(self) -> str | None:
        """Why the checks found that the runs are not independent."""
        return self.properties.get("not_independent")

    @property
    def is_proven(self) -> bool:
        """Whether the interval for n* has its guarantee."""
        return self.guaranteed and not (self.doubt or self.dependence)

    @property
    def awaits_subject(self) -> bool:
        """Whether every run came from elsewhere, so that a subject may be given or corrected."""
        history = self.history
        if history.job.subject.manual:
            return True
        began = next(stage.start for stage in history.stages if not stage.job.subject.manual)
        has_run = any(not run.imported for run in history.runs[began:])
        return bool(history.runs) and not (has_run or (self.ahead and self.fingerprint is not None))

    def add_run(self, run: Run) -> None:
        index = self.consumed[run.size]
        self.consumed[run.size] = index + 1
        self.ahead.pop((run.size, index), None)
        self.history.runs.append(run)
        self.saved_result = None

    def apply(self, record: Record) -> None:
        """Raises ValueError, TypeError or LookupError for a record that makes no sense."""
        if record[0] == "run":
            self.add_run(read_run(record[1:]))
            return
        if record[0] not in ("property", "file", "together"):
            self.saved_result = None
        match record:
            case ["ahead", int(index), *fields]:
                run = read_run(fields)
                if index >= self.consumed[run.size]:
                    self.ahead[run.size, index] = run
            case ["imported", list(rows)]:
                self.history.runs += read_imported(rows)
            case ["file", str(path), int(runs), bytes(packed)]:
                self.imported_files.append(ImportedFile(path, runs, packed))
            case ["together", list(records)]:
                for each in records:
                    self.apply(each)
            case ["job", dict(fields)]:
                self._change_job(fields)
            case ["fingerprint", dict(fingerprint)]:
                if self.fingerprint is not None:
                    self.ahead.clear()
                    self.mixed |= bool(self.history.runs)
                self.fingerprint = fingerprint
            case ["undo"] if not self.history.runs[-1].imported:
                self.consumed[self.history.runs[-1].size] -= 1
                self.history = self.history.without_last_run()
            case ["result", dict(values)]:
                self.saved_result = Result.from_json(values)
            case ["property", str(key), None]:
                self.properties.pop(key, None)
            case ["property", str(key), value]:
                self.properties[key] = value
            case ["progress", dict()]:
                pass
            case _:
                raise ValueError("a record is of an unknown kind")

    def follows(self, record: Record) -> bool:
        """Whether a record of format 1, which has no link, fits the seeds and counts so far."""
        match record:
            case ["run", int(size), int(seed), *_]:
                return seed == self.history.job.run_seed(size, self.consumed[size])
            case ["progress" | "result", {"runs": int(runs)}]:
                return runs == len(self.history.runs)
        return bool(record[0] != "header")

    def _change_job(self, fields: dict[str, Any]) -> None:
        job, before = read_job(fields), self.history.job
        if (job.goal.target, job.goal.delta) != (before.goal.target, before.goal.delta):
            raise ValueError("the target or δ changes")
        if not job.subject.manual and job.subject != before.subject and self.awaits_subject:
            self.fingerprint = None  # The session has been given a subject.
        self.history.change_job(job)

    def records(self) -> Iterator[Record]:
        """What follows the header in a new log of this state."""
        yield from history_records(self.history)
        yield from (["ahead", index, *run_fields(run)] for (_, index), run in self.ahead.items())
        yield from (["file", *file] for file in self.imported_files)
        yield from (["property", *item] for item in self.properties.items())
