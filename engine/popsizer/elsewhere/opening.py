"""Opening the session that a plan or an import is for, or starting it."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.job import Job
from popsizer.job.keywords import FilePath
from popsizer.job.subject import KINDS
from popsizer.session.changes import changed_job
from popsizer.session.session import Session
from popsizer_sessions import catalogue


@contextmanager
def editing(
    path: FilePath | None, name: str | None, options: Mapping[str, Any], save: bool = True
) -> Iterator[Session]:
    """What the block records is saved at its end, all of it or none. No GA is loaded or run."""
    if path is not None and name is None:
        found = catalogue.existing(path)
    elif name is not None and path is None:
        found = catalogue.existing(catalogue.home() / name.strip())
    else:
        found = None
    if found:
        session = Session.read(found)
    else:
        has_subject = any(options.get(kind) for kind in KINDS)
        job = Job.from_options(options if has_subject else {**options, "manual": True})
        session = Session.catalogued(job, path, name) if save else Session(job)
    with closing(session):
        if found:
            session.claim(on_stop=lambda: None)  # The block is too short to be worth stopping.
        with session.transaction():
            if cause := session.state.properties.get("not_independent"):
                raise PopsizerError(str(cause))
            if found:
                job = changed_job(session, options)
                session.check_patterns(job.subject, accept_changes=False)
                session.change(job)
            yield session
        session.claim(on_stop=lambda: None)  # A new session's file appears only now.
        if session.state.saved_result is None:
            session.checkpoint(closing=True)
