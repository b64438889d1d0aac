"""Sending a subject to another process or machine, and running it there.

A bundle carries the subject's description and its files. The receiver uses the files in place if
it sees the same ones at the same paths, and otherwise unpacks them into a temporary folder.
"""

import os
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from popsizer.errors import Interrupted, PopsizerError
from popsizer.files import LARGEST_FILE, file_digest
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Run
from popsizer.processes.groups import scratch_folder
from popsizer.subjects import build_subject
from popsizer.subjects.base import Subject
from popsizer.subjects.python.isolation import isolated
from popsizer.subjects.python.pickling import pickled
from popsizer.workers.backend import RunRequest, do_requests

BATCH_SECONDS = 0.1
IDLE_SECONDS = 30
WATCH_SECONDS = 0.2


class BundledFile(NamedTuple):
    path: Path
    digest: str | None  # None for an input, which the runs may write
    mode: int
    content: bytes


class SubjectBundle(NamedTuple):
    pickled_spec: bytes
    files: tuple[BundledFile, ...]

    @classmethod
    def of(cls, subject: Subject) -> Self:
        """Files too large to send are left to a shared file system."""
        files = []
        inputs = dict.fromkeys(name for name in subject.inputs() if not Path(name).is_absolute())
        for name, digest in (inputs | subject.fingerprint()).items():
            path = subject.spec.path(name)
            is_file = os.path.isfile(path)  # noqa: PTH113  pathlib raises on a very long name
            if is_file and (status := path.stat()).st_size <= LARGEST_FILE:
                files.append(BundledFile(path, digest, status.st_mode, path.read_bytes()))
        return cls(pickled(subject.spec, for_another_machine=True), tuple(files))

    def unpack(self, cleanup: ExitStack) -> SubjectSpec:
        spec: SubjectSpec = pickle.loads(self.pickled_spec)
        if Path(spec.directory).is_dir() and all(map(_is_here, self.files)):
            return spec
        root = cleanup.enter_context(scratch_folder())
        Path(root + spec.directory).mkdir(parents=True, exist_ok=True)
        for file in self.files:
            copy = Path(_moved(file.path, root))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)
            copy.write_bytes(file.content)
            copy.chmod(file.mode)
        return self._rebase(spec, root)

    def _rebase(self, spec: SubjectSpec, root: str) -> SubjectSpec:
        sent = {file.path for file in self.files}

        def move(name: str) -> str:
            return _moved(spec.path(name), root) if spec.path(name) in sent else name

        changes: dict[str, Any] = {"curve": spec.curve and move(spec.curve)}
        for role in ("function", "problem"):
            if isinstance(code := getattr(spec, role), str) and ":" in code:
                place, _, name = code.rpartition(":")
                changes[role] = f"{move(place)}:{name}"
        if files := spec.instance_files:
            changes["instance"] = tuple(move(str(spec.path(name))) for name in files)
        return replace(spec, directory=root + spec.directory, **changes)


def _is_here(file: BundledFile) -> bool:
    return file.path.is_file() and (not file.digest or file_digest(file.path) == file.digest)


def _moved(path: Path, root: str) -> str:
    return root + os.path.normpath(path)


class RemoteSubject:
    """A subject that this process runs for a session elsewhere, until no more is asked of it."""

    def __init__(self, token: str, bundle: SubjectBundle) -> None:
        self.token, self.bundle = token, bundle
        self.batches: list[Callable[[], bool]] = []  # for each under way: is it abandoned?
        self.used_at = time.monotonic()
        self._cleanup = ExitStack()
        self._building = threading.Lock()
        self._subject: Subject | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="popsizer-remote", daemon=True).start()

    def subject(self) -> Subject:
        with self._building:
            if self._closed.is_set():
                raise Interrupted
            if self._subject is None:
                subject = isolated(build_subject(self.bundle.unpack(self._cleanup)))
                self._cleanup.callback(subject.close)
                subject.fingerprint()
                subject.prepare()
                self._subject = subject
            return self._subject

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            idle = not self.batches and time.monotonic() > self.used_at + IDLE_SECONDS
            if idle or any(abandoned() for abandoned in self.batches.copy()):
                self.close()

    def close(self) -> None:
        self._closed.set()
        with _SUBJECTS_LOCK:
            if _SUBJECTS.get(self.token) is self:
                del _SUBJECTS[self.token]
        self._cleanup.close()


_SUBJECTS: dict[str, RemoteSubject] = {}
_SUBJECTS_LOCK = threading.Lock()


def do_batch(
    token: str,
    bundle: SubjectBundle | None,
    requests: Sequence[RunRequest],
    abandoned: Callable[[], bool] = lambda: False,
) -> list[Run | PopsizerError] | None:
    """The task that a worker runs. None asks for the batch again, this time with the bundle."""
    with _SUBJECTS_LOCK:
        if bundle and token not in _SUBJECTS:
            _SUBJECTS[token] = RemoteSubject(token, bundle)
        if (remote := _SUBJECTS.get(token)) is None:
            return None
        remote.batches.append(abandoned)
    try:
        with suppress(Interrupted):
            subject = remote.subject()
            return list(do_requests(subject, requests, BATCH_SECONDS))
        remote.close()
        return None
    finally:
        remote.used_at = time.monotonic()
        remote.batches.remove(abandoned)


def close_remote(token: str) -> None:
    """End a session's runs and children in this process."""
    if remote := _SUBJECTS.get(token):
        remote.close()
