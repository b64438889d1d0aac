"""Opening the session that a plan or an import is for, or starting it."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.job import Job
from popsizer.job.keywords import FilePath
from popsizer.job.subject import IMPORTED_LABEL, KINDS
from popsizer.session.changes import changed_job
from popsizer.session.records import gc_paused
from popsizer.session.session import Session
from popsizer_sessions import catalogue


@contextmanager
def editing(
    path: FilePath | None, name: str | None, options: Mapping[str, Any], always_save: bool = False
) -> Iterator[Session]:
    """What the block records is saved at its end, all of it or none. No GA is loaded or run.

    With neither `path` nor `name`, it is saved only if `always_save`, under a made-up name.
    """
    found = None
    if path is not None and name is None:
        found = catalogue.existing(path)
    elif name is not None and path is None:
        found = catalogue.existing(catalogue.home() / name.strip())
    session = Session.read(found) if found else _new_session(path, name, options, always_save)
    with closing(session), gc_paused():
        if found:
            session.claim(on_stop=lambda: None)  # The block is too short to be worth stopping.
        with session.transaction():
            if session.state.dependence:
                raise PopsizerError(session.state.dependence)
            if found:
                job = changed_job(session, options)
                session.check_patterns(job.subject, accept_changes=False)
                session.change(job)
            yield session
        session.claim(on_stop=lambda: None)  # A new session's file appears only now.
        if session.state.saved_result is None:
            session.checkpoint(closing=True)


def _new_session(
    path: FilePath | None, name: str | None, options: Mapping[str, Any], always_save: bool
) -> Session:
    has_subject = any(options.get(kind) for kind in KINDS)
    job = Job.from_options(options if has_subject else {**options, "manual": True})
    if always_save and path is None and name is None:
        label = job.subject.label if has_subject else IMPORTED_LABEL
        return Session(job, catalogue.new_path(label))
    return Session.saved_if_named(job, path, name)
