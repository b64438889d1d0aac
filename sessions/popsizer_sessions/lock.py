"""One writer at a time, and a way to ask that writer to stop.

The lock is the kernel's, on the log itself, so it ends with its process however that dies.
A request to stop is a file beside the log, which also works across a cluster's shared disk.
"""

import fcntl
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from popsizer_sessions.errors import SessionBusy, explained

POLL_SECONDS = 0.2
ACQUIRE_TRIES = 25  # a reader's probe holds the lock for an instant


def _request_path(path: Path) -> Path:
    return Path(f"{path.resolve()}.stop")


def _withdraw_request(path: Path) -> None:
    with suppress(OSError):
        _request_path(path).unlink()


def acquire(descriptor: int, path: Path) -> None:
    for _ in range(ACQUIRE_TRIES):
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _withdraw_request(path)
            return
        time.sleep(0.01)
    raise SessionBusy(
        f"{path} is in use by another process. "
        "Follow it with `popsizer open`, or halt it with `popsizer stop`."
    )


def is_locked(path: Path) -> bool:
    with explained("read", path), path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def stop_writer(path: Path, patience: float = 30) -> bool:
    """Ask the writer to stop, and wait until it has. False if there was none."""
    if not is_locked(path):
        return False
    deadline = time.monotonic() + patience
    try:
        with explained("ask the writer to stop through", _request_path(path)):
            os.close(os.open(_request_path(path), os.O_CREAT | os.O_WRONLY, 0o666))
        while is_locked(path):
            if time.monotonic() > deadline:
                raise SessionBusy(f"The process running {path} did not stop in {patience:g} s.")
            time.sleep(0.05)
    finally:
        _withdraw_request(path)
    return True


def watch_for_stop(path: Path, on_stop: Callable[[], None], until: threading.Event) -> None:
    request = _request_path(path)

    def watch() -> None:
        while not until.wait(POLL_SECONDS):
            if os.access(request, os.F_OK):
                on_stop()
                return

    threading.Thread(target=watch, name="popsizer-stop-watch", daemon=True).start()
