"""The user's folder of sessions: naming, finding and listing them."""

import os
import re
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from popsizer_sessions.errors import SessionError, explained
from popsizer_sessions.lock import is_locked

SUFFIX = ".popsizer"
STUDY_LOCK = "sessions/lock"  # within a folder of sessions that one process runs together


def home() -> Path:
    if chosen := os.environ.get("POPSIZER_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("popsizer")


def new_path(description: str) -> Path:
    """A place in the catalogue for a new session. Nothing is created."""
    words = "-".join(re.findall(r"[a-z0-9]+", description.lower()))[:24].strip("-")
    return home() / f"{words}-{time.strftime('%m%d')}-{secrets.token_hex(3)}{SUFFIX}"


def name_of(path: Path) -> str:
    """The shortest text that `find` turns back into this path."""
    return path.stem if path.parent == home() and path.suffix == SUFFIX else str(path)


def find(name: str | os.PathLike[str]) -> Path:
    """The session at this path, or else the one with this name in the catalogue."""
    given = Path(name)
    for candidate in (given, home() / f"{given}{SUFFIX}", home() / given):
        if os.access(candidate, os.F_OK):
            return candidate.absolute()
    raise SessionError(f"There is no session {os.fspath(name)!r}. `popsizer list` names them.")


def newest() -> Path:
    """The session that was last written to."""
    with explained("list", home()):
        path = max(paths(), key=os.path.getmtime, default=None)
    if path is None:
        raise SessionError(f"There are no sessions in {home()} yet.")
    return path


def _link_to(path: Path, shelf: str) -> None:
    """A home that is read-only costs only a place in the list."""
    link = home() / shelf / sha256(os.fsencode(path)).hexdigest()[:16]
    with suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)


def _linked(shelf: str) -> list[Path]:
    targets = [link.readlink() for link in home().glob(f"{shelf}/*") if link.is_symlink()]
    return [path for path in targets if os.access(path, os.F_OK)]


def register(path: Path) -> None:
    """List a session that lives outside the folder."""
    if path.parent != home() or path.suffix != SUFFIX:
        _link_to(path, "elsewhere")


def register_study(folder: Path) -> None:
    _link_to(folder, "studies")


def paths() -> list[Path]:
    """The sessions in the folder, and those registered elsewhere that still exist."""
    with explained("list", home()):
        return [*home().glob(f"*{SUFFIX}"), *_linked("elsewhere")]


def running_studies() -> dict[Path, str]:
    """Their folders, each with the progress that its process last posted."""
    running = {}
    with explained("list", home()):
        for folder in sorted(_linked("studies")):
            with suppress(OSError, SessionError):  # what is left of it is no longer a study
                if is_locked(folder / STUDY_LOCK):
                    running[folder] = (folder / STUDY_LOCK).read_text("utf-8", "replace")
    return running
