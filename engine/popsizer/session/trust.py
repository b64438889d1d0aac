"""Which of the commands and functions named in sessions this user has agreed to run.

The marks live in the user's own folder, where a session file from someone else can't put one.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from popsizer.job import SubjectSpec
from popsizer_sessions.catalogue import home


def what_runs(spec: SubjectSpec) -> str | None:
    """A digest of all that decides what is executed, or None if it is all built in."""
    if spec.users_code is None:
        return None
    parts = (spec.kind, spec.users_code, spec.directory, spec.instance, spec.read, *spec.params)
    return sha256(ascii(parts).encode()).hexdigest()


def _mark(digest: str) -> Path:
    return home() / "trusted" / digest


def is_trusted(digest: str) -> bool:
    return os.access(_mark(digest), os.F_OK)


def trust(digest: str) -> None:
    # Without the mark, as in a read-only home, the explorer merely asks again.
    with suppress(OSError):
        _mark(digest).parent.mkdir(parents=True, exist_ok=True)
        _mark(digest).touch()
