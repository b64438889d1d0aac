"""The file that `read` names: only one run uses it at a time, and the user's copy is never lost.

A run holds a lock file, renames any earlier FILE to FILE.kept-…, and puts it back afterwards. If
popsizer is killed, the watchdog puts it back. If that is killed too, the lock file stays behind,
and whoever next takes the lock finishes the job.

The lock is a regular file because NFS does not share a lock on a folder between machines.
"""

import fcntl
import glob
import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.processes import watchdog
from popsizer.processes.groups import WATCHDOG, ProcessGroups

LOCK_PREFIX = ".popsizer-read-"
RETRY_SECONDS = 0.02
# A run touches its lock file several times in this many seconds, which shows when it was alive.
HEARTBEAT_GAP = 0.3
OWN_FOLDER_ADVICE = "Have each run write into {workdir}, which needs no lock."


class OutputFiles:
    def __init__(self, job_folder: Path, children: ProcessGroups, is_shared: bool) -> None:
        """`is_shared` is false where the file's name holds the seed, so that a lock is optional."""
        self._job_folder = job_folder
        self._children = children
        self._is_shared = is_shared
        self.notes: list[str] = []

    def recover(self, like: Path) -> None:
        """Put back what killed runs left aside. `like` is any name that the file may have."""
        for lock in self._lock_for(like).parent.glob(f"{LOCK_PREFIX}*"):
            with suppress(OSError, ValueError, LookupError):  # it is being taken or given up
                file = lock.parent / json.loads(lock.read_bytes())["file"]
                with self._locked(file, wait=False):
                    pass

    @contextmanager
    def reserved(self, file: Path) -> Iterator[Callable[[], None]]:
        """Hide an earlier file for one run. Call the heartbeat that this gives while it goes on."""
        with self._locked(file, wait=True) as lock:
            kept = file.with_name(f"{file.name}.kept-{os.getpid()}{time.time_ns() % 10**9}")
            WATCHDOG.watch("moved", str(kept), str(file))
            try:
                if file.is_file():
                    file.rename(kept)
                yield lambda: os.utime(lock)
            finally:
                with suppress(FileNotFoundError):
                    kept.replace(file)
                WATCHDOG.forget("moved", str(kept), str(file))

    def _lock_for(self, file: Path) -> Path:
        """In the job's folder if that holds the file, as a GA may make or remove its subfolders."""
        real, folder = file.parent.resolve() / file.name, self._job_folder.resolve()
        if not real.is_relative_to(folder):
            folder = next(parent for parent in real.parents if parent.is_dir())
        digest = hashlib.sha256(bytes(real.relative_to(folder))).hexdigest()
        return folder / f"{LOCK_PREFIX}{digest[:16]}"

    @contextmanager
    def _locked(self, file: Path, wait: bool) -> Iterator[int]:
        path = self._lock_for(file)
        while (lock := self._try_lock(path, file)) is None:
            if not wait:
                raise BlockingIOError
            self._children.check_open()
            time.sleep(RETRY_SECONDS)
        try:
            self._clean_up_after_kill(lock, file)
            name = os.path.relpath(file.parent.resolve() / file.name, path.parent)
            claim = json.dumps({"file": name, "marker": self._children.marker}).encode()
            os.write(lock, claim)
            self._check_claim(path, claim, file)
            try:
                yield lock
                self._check_claim(path, claim, file)
            finally:
                path.unlink(missing_ok=True)
        finally:
            os.close(lock)

    def _try_lock(self, path: Path, file: Path) -> int | None:
        lock = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Its last holder may have removed it. Opening, unlike stat, bypasses NFS's cache.
            with path.open("rb") as current:
                if os.path.sameopenfile(lock, current.fileno()):
                    return lock
        except BlockingIOError, FileNotFoundError:
            pass
        except OSError as error:
            if not self._is_shared:
                return lock
            if not os.fstat(lock).st_size:
                path.unlink(missing_ok=True)
            os.close(lock)
            raise PopsizerError(
                f"The file system of {file} has no locks ({error.strerror}), so runs could read "
                f"one another's outcome. {OWN_FOLDER_ADVICE}"
            ) from None
        os.close(lock)
        return None

    def _check_claim(self, path: Path, claim: bytes, file: Path) -> None:
        with suppress(FileNotFoundError):  # the GA may have emptied its folder
            if path.read_bytes() != claim:
                raise _locks_not_shared(file)

    def _clean_up_after_kill(self, lock: int, file: Path) -> None:
        last_alive = None
        if earlier_claim := os.pread(lock, 10_000, 0):
            last_alive = os.fstat(lock).st_mtime
            time.sleep(HEARTBEAT_GAP)
            status = os.fstat(lock)
            if status.st_mtime != last_alive or not status.st_nlink:
                raise _locks_not_shared(file)
            with suppress(ValueError, LookupError, TypeError):  # the kill tore it
                marker = json.loads(earlier_claim)["marker"]
                watchdog.end_process_trees(watchdog.marked_sessions(marker))
            os.ftruncate(lock, 0)
        elif not self._is_shared:
            return  # listing a folder with a file for each seed would take longer with each run
        for kept in file.parent.glob(f"{glob.escape(file.name)}.kept-*"):
            if re.fullmatch(r"\.kept-\d+", kept.suffix):
                with suppress(FileNotFoundError):  # the watchdog was quicker
                    self._put_back(kept, file, last_alive)

    def _put_back(self, kept: Path, file: Path, last_alive: float | None) -> None:
        """A file from after the kill may be the user's own work, so it is kept too."""
        if file.exists() and file.stat().st_mtime > (last_alive or 0) + HEARTBEAT_GAP:
            names = (file.with_name(f"{file.name}.newer-{number}") for number in count(1))
            newer = file.rename(next(name for name in names if not name.exists()))
            self.notes.append(
                f"A killed run had set {file} aside, and it is back in place. "
                f"The file that was there instead is now {newer.name}."
            )
        kept.replace(file)


def _locks_not_shared(file: Path) -> PopsizerError:
    return PopsizerError(
        f"Another run used {file} at the same time, as its file system does not share locks "
        f"between machines. {OWN_FOLDER_ADVICE}"
    )
