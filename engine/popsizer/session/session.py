"""A session: the next run that it wants, the runs that it takes in, its result and its forks.

One thread drives it; `keep_ahead` may be called from any.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from popsizer.errors import SubjectChanged, UsageError
from popsizer.job import Job, SubjectSpec
from popsizer.job.subject import PATTERNS
from popsizer.outcome import Run
from popsizer.session.listing import find_parent
from popsizer.session.plan import Plan, Schedule
from popsizer.session.records import Origin, job_fields, run_fields
from popsizer.session.replay import Replay
from popsizer.session.result import SIMULATED, Result
from popsizer.session.state import State
from popsizer.session.stored import StoredSession
from popsizer.session.summary import notes_on, progress_fields, summarise
from popsizer.stats.measurement import Measurement, measure


class Session(StoredSession):
    remarks: Sequence[str] = ()  # the subject's, for the result
    _replay: Replay | None = None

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
        if self.job.subject.curve and not result.simulated:  # The first release did not say so.
            result = replace(result, simulated=True, notes=(SIMULATED, *result.notes))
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

    def consume(self, run: Run) -> None:
        """Record the run that the plan asked for, with the forecast made before it."""
        now, elapsed = time.monotonic(), None
        budget = self.job.goal.budget
        if budget and budget.unit == "seconds":
            elapsed = run.seconds if self._consumed_at is None else now - self._consumed_at
        self._consumed_at = now
        run = run._replace(forecast=self.plan.forecast(run.size), elapsed=elapsed)
        self.record(["run", *run_fields(run)])

    def keep_ahead(self, index: int, run: Run) -> None:
        """Record a run that the plan has not asked for yet."""
        self.record(["ahead", index, *run_fields(run)])

    def undo(self) -> None:
        """Withdraw the last manual outcome."""
        if self.job.subject.manual and self.runs and not self.runs[-1].imported:
            self.record(["undo"])

    def change(self, job: Job) -> None:
        """Carry on under another job, as `Job.changed` gives. Claim a saved session first."""
        names_own_code = self.state.awaits_subject and not self.needs_approval
        if job_fields(job) != job_fields(self.job):
            self.record(["job", job_fields(job)])
        # A record names a Python object only by text.
        stages = self.state.history.stages
        stages[-1] = stages[-1]._replace(job=job)
        if names_own_code:
            self.approve()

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
        if names and self.state.fingerprint is not None and not self.state.awaits_subject:
            self._mix(names, self.state.fingerprint, accept_changes)

    def _mix(self, changed: list[str], fingerprint: dict[str, str], accepted: bool) -> None:
        if self.runs and not accepted:
            raise SubjectChanged(
                f"{', '.join(changed)} changed since this session began, so new runs may not be "
                f"comparable with the {len(self.runs):,} that it has. Start a new session or, "
                "if the change leaves those outcomes valid, resume with `accept_changes=True`."
            )
        self.record(["fingerprint", fingerprint])

    def fork(self, at: int | None, **changes: Any) -> Session:
        """A new session with a changed goal and the first `at` runs of this one, or all of them."""
        newest = len(self.runs)  # It is read once, as the job may be running.
        at = newest if at is None else at
        if not 0 <= at <= newest:
            raise UsageError(f"A fork starts at a run from 0 to {newest:,}, not {at:,}.")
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
        fork.state.guaranteed = self.state.guaranteed and at == newest
        fork.state.mixed = self.state.mixed
        fork.state.properties = dict(self.state.properties)
        fork.state.imported_files = [file for file in self.state.imported_files if file.runs <= at]
        fork._approved = self._approved
        return fork

    def parent(self) -> Session | None:
        """The saved session that this one was forked from, if it still exists."""
        path = find_parent(self.origin) if self.origin else None
        return Session.read(path) if path else None

    def checkpoint(self, error: str | None = None, closing: bool = False) -> None:
        """Note where the session stands, for `list` and `show`, and sync the log."""
        if closing:
            self._consumed_at = None  # A pause is not charged to a time budget.
        if self._writer is None:
            return
        result = None
        if not self.job.schedule:
            result = replace(summarise(self.state, self.replay, self.remarks), error=error)
        self.record(["progress", progress_fields(self.state, result, error)])
        if result and closing:
            self.record(["result", result.to_json()])
        self._writer.sync()
