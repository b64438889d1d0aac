"""The files and values that a GA may read, apart from its code.

Nobody says which of them are settings and which are logs or counters. So they are watched, and
those that the runs write are left out from then on.
"""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from popsizer.session.session import Session
from popsizer.subjects.base import DOUBTFUL, Subject
from popsizer_sessions.catalogue import SUFFIX

PROPERTY = "inputs"
LIBRARY_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
MOST_ENTRIES = 20_000


class Inputs:
    def __init__(self, session: Session, subject: Subject) -> None:
        self._session, self._subject = session, subject
        self._at_start = subject.inputs()
        self._stamps = {name: self._stamp(name) for name in self._at_start}
        self._writes: Counter[str] = Counter()
        self._runs_at_start = len(session.runs)
        self._looked = False

    @property
    def saved(self) -> dict[str, str] | None:
        """None for a session from the first release, which saved only a fingerprint."""
        saved = self._session.state.properties.get(PROPERTY)
        return saved if isinstance(saved, dict) else None

    def changed(self) -> list[str]:
        """The names of those that are not as the session saved them."""
        if self.saved is not None:
            return [name for name, was in self.saved.items() if self._at_start.get(name) != was]
        saved_at = _saved_at(self._session)
        files = [name for name, stamp in self._stamps.items() if stamp and stamp > saved_at]
        objects = [
            name
            for name, was in (self._session.state.fingerprint or {}).items()
            if name.startswith("<python>:") and was != self._subject.whole_digest()
        ]
        return files + objects

    def are_doubtful(self, names: list[str]) -> bool:
        return all((self.saved or {})[name].startswith(DOUBTFUL) for name in names)

    def save(self, from_scratch: bool) -> None:
        saved = None if from_scratch else self.saved
        now = self._at_start
        kept = now if saved is None else {name: now[name] for name in saved if name in now}
        self._session.set_property(PROPERTY, kept)

    def forget_written(self) -> None:
        """Call after the first run, and now and then. A file that changes just once, and later, may
        have been edited by the user, so that one stays."""
        if not (saved := self.saved) or len(self._session.runs) == self._runs_at_start:
            return
        values = [name for name in saved if not self._stamps.get(name)]
        now = self._subject.inputs() if values else {}
        written = {name for name in values if now.get(name) != saved[name]}
        for name in saved.keys() - values:
            if (stamp := self._stamp(name)) != self._stamps[name]:
                self._stamps[name] = stamp or 1
                self._writes[name] += 1
                if self._writes[name] > 1 or not self._looked:
                    written.add(name)
        self._looked = True
        parts = tuple(f"{name}." for name in written)
        kept = {k: v for k, v in saved.items() if k not in written and not k.startswith(parts)}
        self._session.set_property(PROPERTY, kept)

    def _stamp(self, name: str) -> int | None:
        with suppress(OSError, ValueError):
            return self._subject.spec.path(name).stat().st_mtime_ns
        return None


def environment_digest() -> str:
    return hashlib.sha256(ascii(sorted(os.environ.items())).encode()).hexdigest()[:16]


def touched_since_saved(session: Session) -> bool:
    """Whether any file in the job's folder, or any folder of libraries, is newer than the log."""
    libraries = [each for name in LIBRARY_PATHS for each in os.getenv(name, "").split(os.pathsep)]
    home = session.job.subject.directory
    others = [each for each in [*libraries, *sys.path] if each and each != home]
    paths = [*islice(_files_under(home), MOST_ENTRIES), *others]
    saved_at = _saved_at(session)
    for path in paths:
        with suppress(OSError):
            if Path(path).stat().st_ctime_ns > saved_at:
                return True
    return len(paths) >= MOST_ENTRIES or not saved_at


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        yield from (f"{parent}/{name}" for name in files if not name.endswith(SUFFIX))


def _saved_at(session: Session) -> int:
    with suppress(OSError):
        return session.path.stat().st_mtime_ns if session.path else 0
    return 0
