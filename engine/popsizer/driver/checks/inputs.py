"""The files and values that a GA may read, apart from its code.

Nobody says which of them are settings and which are logs or counters. So they are watched, and
those that the runs write are left out from then on.
"""

import hashlib
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from popsizer.session.session import Session
from popsizer.subjects.base import DOUBTFUL, FOR_THIS_PYTHON, PYTHON_OBJECT, Subject
from popsizer_sessions.catalogue import STUDY_LOCK, SUFFIX

PROPERTY = "inputs"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
LIBRARY_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
MOST_ENTRIES = 20_000
VALUES_SECONDS = 0.2


class Inputs:
    def __init__(self, session: Session, subject: Subject, saved_by: str) -> None:
        """`saved_by` is the version of Python that took the session's digests, if it is known."""
        self._session, self._subject = session, subject
        self._same_python = saved_by == PYTHON
        self._at_start = subject.inputs()
        self._whole_digest = self._at_start.pop(PYTHON_OBJECT, None)  # as the first release took it
        self._stamps = {name: self._stamp(name) for name in self._at_start}
        self._writes: Counter[str] = Counter()
        self._runs_at_start = len(session.runs)
        self._looked = False
        self._values_due = time.monotonic() + VALUES_SECONDS

    @property
    def saved(self) -> dict[str, str] | None:
        """None for a session from the first release, which saved only a fingerprint."""
        saved = self._session.state.properties.get(PROPERTY)
        return saved if isinstance(saved, dict) else None

    def changed(self) -> dict[str, bool]:
        """Those that are not as the session saved them, each with whether that is doubtful."""
        if self.saved is None:
            return self._changed_since_first_release()
        return {
            name: was.startswith(DOUBTFUL)
            for name, was in self.saved.items()
            if self._differs(name, was.lstrip(DOUBTFUL))
        }

    def _differs(self, name: str, was: str) -> bool:
        now = self._at_start.get(name)
        # Each Python compiles code in its own way, and adds other parts to a class.
        may_be_pythons = now is None or now.endswith(FOR_THIS_PYTHON)
        if may_be_pythons and name.startswith(PYTHON_OBJECT) and not self._same_python:
            return False
        return now is None or now.lstrip(DOUBTFUL) != was

    def _changed_since_first_release(self) -> dict[str, bool]:
        """A file is doubtful if it is newer than the session, unless a run has just written it."""
        changed = {
            name: True
            for name, stamp in self._stamps.items()
            if stamp and stamp > self._session.created * 1e9 and stamp == self._stamp(name)
        }
        for name, was in (self._session.state.fingerprint or {}).items():
            if name.startswith(PYTHON_OBJECT) and not (self._whole_digest or was).endswith(was):
                changed[name] = str(self._whole_digest).startswith(DOUBTFUL)
        return changed

    def save(self, from_scratch: bool) -> None:
        saved = None if from_scratch else self.saved
        now = self._at_start
        kept = now if saved is None else {name: now[name] for name in saved if name in now}
        self._session.set_property(PROPERTY, kept)

    def forget_written(self, is_last: bool = False) -> None:
        """Call after the first run, and now and then. A file that changes just once, and later, may
        have been edited by the user, so that one stays."""
        if not (saved := self.saved) or len(self._session.runs) == self._runs_at_start:
            return
        values = [name for name in saved if not self._stamps.get(name)]
        written = set()
        # Reading the values takes milliseconds, which quick runs would notice.
        if values and (is_last or time.monotonic() > self._values_due):
            now, self._values_due = self._subject.inputs(), time.monotonic() + VALUES_SECONDS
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


def touched_since(moment: float, session: Session) -> bool:
    """Whether any file in the job's folder, or any folder of libraries, has changed since then."""
    folder = session.job.subject.directory
    libraries = [each for name in LIBRARY_PATHS for each in os.getenv(name, "").split(os.pathsep)]
    others = [each for each in [*libraries, *sys.path] if each and each != folder]
    paths = [*islice(_files_under(folder), MOST_ENTRIES), *others]
    for path in paths:
        with suppress(OSError):
            if path != str(session.path) and Path(path).stat().st_ctime > moment:
                return True
    return len(paths) >= MOST_ENTRIES


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        if (
            parent != folder and Path(parent, STUDY_LOCK).exists()
        ):  # A study writes its reports here.
            folders[:] = files = []
        yield from (f"{parent}/{name}" for name in files if not name.endswith(SUFFIX))
