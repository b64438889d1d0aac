"""The job that carries a saved session on, given the options that came with a command."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from popsizer.errors import UsageError
from popsizer.job import Job, SubjectSpec, parse_seed
from popsizer.job.options import options_of
from popsizer.job.subject import KINDS, OPEN_TO_CHANGE
from popsizer.session.session import Session
from popsizer.text import counted, one_line


def changed_job(session: Session, options: Mapping[str, Any]) -> Job:
    """Options that repeat the session's own change nothing. One with no subject may get one."""
    job, changes = session.job, {k: v for k, v in options.items() if v is not None}
    if parse_seed(changes.pop("seed", job.seed)) != job.seed:
        raise UsageError(f"This session has seed {job.seed}. Another needs a new session.", "seed")
    given = {name: changes.pop(name) for name in options_of(SubjectSpec) if name in changes}
    names_another = given.keys() & set(KINDS) and not _repeats(job.subject, given)
    if names_another and session.state.awaits_subject:
        kept = job.subject.to_options() if job.subject.kind in given else {}
        subject = SubjectSpec.from_options(kept | given, changes.pop("directory", "."))
        _refuse_lower_cap(session, subject)
        return replace(job, subject=subject).changed(**changes)
    changes |= {name: given.pop(name) for name in OPEN_TO_CHANGE if name in given}
    if given and not _repeats(job.subject, given):
        label = one_line(job.subject.label, 80)
        raise UsageError(f"This session is for {label}. Another subject needs a new session.")
    return job.changed(**changes)


def _repeats(subject: SubjectSpec, given: Mapping[str, Any]) -> bool:
    own = subject.to_options()
    same_kind = given.keys() & set(KINDS) <= {subject.kind}
    return same_kind and SubjectSpec.from_options(own | dict(given)).to_options() == own


def _refuse_lower_cap(session: Session, subject: SubjectSpec) -> None:
    if (cap := subject.max_evaluations) is None:
        return
    if over := sum(run.success and (run.evaluations or 0) > cap for run in session.runs):
        raise UsageError(
            f"This session has {counted(over, 'successful run')} with more than {cap:,} "
            "evaluations. To count them as failures, import the runs into a new session that has "
            "this subject.",
            "max_evaluations",
        )
