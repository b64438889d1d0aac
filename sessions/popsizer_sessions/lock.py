"""One writer at a time, and a way to ask that writer to stop.

The lock is the kernel's, on the log itself, so it ends with its process however that dies.

A request to stop is a word in a hidden file beside the log. The writer keeps that file in being and
opens it afresh to look, because NFS checks a file when it is opened, but may go on saying for a
minute that a missing name is missing.
"""

import errno
import fcntl
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from popsizer_sessions.errors import NoLocks, SessionBusy, explained

POLL_SECONDS = 0.2
ACQUIRE_TRIES = 25  # A reader's probe holds the lock for an instant.
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


def _try_lock(descriptor: int, kind: int, path: Path) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
        raise NoLocks(
            f"The file system that holds {path} has no file locks ({error.strerror}), and "
            "popsizer needs one to keep two processes from writing a session. Use another disk, "
            "such as your home folder, or ask for this one to be mounted with flock."
        ) from None
    return True


def acquire(descriptor: int, path: Path) -> None:
    for _ in range(ACQUIRE_TRIES):
        if _try_lock(descriptor, fcntl.LOCK_EX, path):
            withdraw_request(path)  # It was meant for an earlier writer.
            return
        time.sleep(0.01)
    raise SessionBusy(
        f"{path} is in use by another process. "
        "Follow it with `popsizer open`, or halt it with `popsizer stop`."
    )


def _has_writer(path: Path) -> bool:
    with explained("read", path), path.open("rb") as file:
        return not _try_lock(file.fileno(), fcntl.LOCK_SH, path)


def is_locked(path: Path) -> bool:
    """False where there are no locks, so that a session can still be read there."""
    try:
        return _has_writer(path)
    except NoLocks:
        return False


def request_path(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.parent / f".{real.name}.stop"


def _open_request(path: Path, mode: int) -> int:
    return os.open(request_path(path), mode | os.O_CREAT | os.O_NOFOLLOW, 0o666)


def withdraw_request(path: Path) -> None:
    with suppress(OSError):
        request_path(path).unlink()


def redirect_requests(old: Path, new: Path) -> None:
    """Let `stop` find a running log by the name that it had before."""
    withdraw_request(old)
    with suppress(OSError):
        request_path(old).symlink_to(new)


def remove_redirect(path: Path) -> None:
    if request_path(path).is_symlink():
        withdraw_request(path)


def follow_moved(path: Path) -> Path | None:
    """Where a running log is now, if it was just deleted or renamed from `path`."""
    request = request_path(path)
    if not os.path.lexists(request):
        return None
    for _ in range(10):  # The writer notices within one poll.
        with suppress(OSError):
            if path.is_file():
                return path
            return request.readlink()
        time.sleep(POLL_SECONDS)
    return None


def stop_requested(path: Path) -> bool:
    try:
        with open(_open_request(path, os.O_RDONLY), "rb") as request:
            return bool(request.read(1))
    except OSError:
        return False


def stop_writer(path: Path, patience: float = 30) -> bool:
    """Ask the writer to stop, and wait until it has. False if there was none."""
    if not _has_writer(path):
        return False
    deadline = time.monotonic() + patience
    try:
        while True:
            with (
                explained("ask the writer to stop through", request_path(path)),
                open(_open_request(path, os.O_WRONLY), "wb") as request,
            ):
                request.write(b"stop\n")
            time.sleep(0.05)
            if not _has_writer(path):
                return True
            if time.monotonic() > deadline:
                raise SessionBusy(f"The process running {path} did not stop in {patience:g} s.")
    finally:
        withdraw_request(path)


def watch_for_stop(path: Path, on_stop: Callable[[], None], until: threading.Event) -> None:
    """Call `on_stop` in another thread, once, if a request comes before `until` is set."""

    def watch() -> None:
        while not until.wait(POLL_SECONDS):
            if stop_requested(path):
                on_stop()
                return
        withdraw_request(path)

    threading.Thread(target=watch, name="popsizer-stop-watch", daemon=True).start()
