"""An open, locked log file that is followed when it is renamed and put back when it is deleted."""

import errno
import os
import secrets
from contextlib import suppress
from pathlib import Path

from popsizer_sessions import catalogue, lock
from popsizer_sessions.errors import NoLocks, SessionError, explained

GONE = (errno.ENOENT, errno.ENOTDIR, errno.ESTALE)


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise SessionError(
            f"{path} already exists and is never overwritten. "
            "Carry it on with `popsizer resume`, or choose another `session`."
        )


def _open_locked(file: Path, log: Path, flags: int = 0) -> int:
    descriptor = os.open(file, os.O_RDWR | os.O_APPEND | flags, 0o666)
    try:
        lock.acquire(descriptor, log)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def _create_locked(path: Path, content: bytearray) -> int:
    """Make a file appear whole or not at all, and return its locked descriptor."""
    draft = path.parent / f".{path.name}.draft"
    with explained("create", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = _open_locked(draft, path, os.O_CREAT)
        except NoLocks:
            draft.unlink(missing_ok=True)
            raise
        try:
            refuse_existing(path)
            with open(descriptor, "ab", closefd=False) as file:
                file.truncate(0)
                file.write(content)
            draft.rename(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            os.close(descriptor)
            raise
    return descriptor


class LogFile:
    """`content` is what the file should hold, and `flush` makes it so. Not safe for threads.

    The content stays in memory because, on NFS, a file that another node deletes can't be read.
    """

    def __init__(self, path: Path, content: bytearray | None = None) -> None:
        """Create the file if `content` is given, and else open it."""
        self.path = path
        self._former_paths: list[Path] = []
        if content is None:
            with explained("write", path):
                self.descriptor = _open_locked(path, path)
                with open(self.descriptor, "rb", closefd=False) as file:
                    content = bytearray(file.read())
        else:
            self.descriptor = _create_locked(path, content)
        self.content = content
        self._written = len(content)

    @property
    def saved(self) -> bool:
        return self._written == len(self.content)

    def flush(self) -> None:
        try:
            while not self.saved:
                self._written += os.write(self.descriptor, self.content[self._written :])
        except OSError as error:
            if error.errno != errno.ESTALE:
                raise SessionError(f"Cannot save to {self.path}: {error.strerror}.") from None
            self._restore()

    def cut(self, length: int) -> None:
        """Remove all past `length`, and keep it in a side file, as it may be damage."""
        copy = Path(f"{self.path}.torn")
        with explained("write", copy), copy.open("ab") as kept:
            kept.write(self.content[length:])
        with explained("write", self.path):
            os.ftruncate(self.descriptor, length)
        del self.content[length:]
        self._written = length

    def overwrite_start(self, start: bytes) -> None:
        self.follow()
        with explained("save to", self.path), self.path.open("r+b", buffering=0) as file:
            file.write(start)
            os.fsync(file)
        self.content[: len(start)] = start

    def follow(self) -> None:
        """Make sure that `path` names this file."""
        if self._is_at(self.path):
            return
        candidates: list[Path] = []
        with suppress(OSError):
            candidates.append(Path(f"/proc/self/fd/{self.descriptor}").readlink())
        with suppress(OSError):  # Only Linux has /proc, and it misses a rename by another node.
            candidates += self.path.parent.iterdir()
        for candidate in candidates:
            # NFS gives such a name to a file that is deleted while it is open.
            if not candidate.name.startswith(".nfs") and self._is_at(candidate):
                self._move_to(candidate)
                return
        self._restore()

    def _is_at(self, path: Path) -> bool:
        try:
            return os.path.samestat(path.stat(), os.fstat(self.descriptor))
        except OSError as error:
            # A passing fault of the disk is no reason to think that the file has moved.
            return path == self.path and error.errno not in GONE

    def _restore(self) -> None:
        """Write the log afresh: at its path, else beside what took that, else in the catalogue."""
        name = f"{self.path.stem[:80]}-recovered-{secrets.token_hex(2)}{catalogue.SUFFIX}"
        for path in (self.path, self.path.with_name(name), catalogue.home() / name):
            with suppress(SessionError):
                if not os.path.lexists(path):
                    lost, self.descriptor = self.descriptor, _create_locked(path, self.content)
                    self._written = len(self.content)
                    with suppress(OSError):
                        os.close(lost)
                    self._move_to(path)
                    return
        raise SessionError(f"{self.path} was deleted while in use, and cannot be written again.")

    def _move_to(self, path: Path) -> None:
        if path != self.path:
            catalogue.note_move(self.path, path)
            self._former_paths.append(self.path)
            self.path = path
            lock.remove_redirect(path)
            for former in self._former_paths:
                if former != path and not os.path.lexists(former):
                    lock.redirect_requests(former, path)

    def close(self) -> None:
        try:
            self.follow()
        finally:
            for former in self._former_paths:
                lock.remove_redirect(former)
            lock.withdraw_request(self.path)
            with explained("save to", self.path):
                os.close(self.descriptor)
