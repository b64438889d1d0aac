from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


# It is defined here because this package imports nothing from `popsizer`, which exports it.
class PopsizerError(Exception):
    """The base of popsizer's errors. The message names the cause."""

    exit_status = 1


class SessionError(PopsizerError):
    """A session file cannot be used. The message names the file and the cause."""


class SessionBusy(SessionError):
    """Another process is writing the session."""


class NoSuchSession(SessionError):
    """No session has this path or name."""


class NoLocks(SessionError):
    """The file system does not support `flock`."""


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn the operating system's refusal into a message."""
    try:
        yield
    except OSError as error:
        raise SessionError(f"Cannot {verb} {path}: {error.strerror}.") from None
