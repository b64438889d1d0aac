"""The user's folder of sessions: naming, finding, listing and deleting them."""

import os
import re
import secrets
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

lazy from platformdirs import user_data_path

from popsizer_sessions.errors import NoSuchSession, SessionBusy, SessionError, explained
from popsizer_sessions.framing import SIGNATURE
from popsizer_sessions.lock import is_locked, request_path

SUFFIX = ".popsizer"
STUDY_LOCK = "sessions/lock"  # within a folder of sessions that one process runs together
LONGEST_NAME = 200
MOST_NAMED = 5


def home() -> Path:
    if chosen := os.environ.get("POPSIZER_HOME"):
        return Path(chosen).expanduser().absolute()
    return user_data_path("popsizer")


def new_path(description: str) -> Path:
    """A place in the catalogue for a new session. Nothing is created."""
    words = "-".join(re.findall(r"[a-z0-9]+", description.lower()))[:24].strip("-")
    return home() / f"{words}-{time.strftime('%m%d')}-{secrets.token_hex(3)}{SUFFIX}"


def name_of(path: Path) -> str:
    """The shortest text that `find` turns back into this path."""
    return path.stem if path.parent == home() and path.suffix == SUFFIX else str(path)


def named_path(name: str, folder: Path | None = None) -> Path:
    """The place for a session that the user names. The name must be free."""
    name = name.strip().removesuffix(SUFFIX)
    if not name or not name.isprintable() or "/" in name or name[0] in ".-":
        raise SessionError(
            f"{name!r:.80} cannot be a session's name. A name has no /, and starts with no . or -."
        )
    if len(name.encode()) > LONGEST_NAME:
        raise SessionError(f"That name is too long: the limit is {LONGEST_NAME} bytes.")
    path = (folder or home()) / f"{name}{SUFFIX}"
    if os.path.lexists(path):
        raise SessionError(f"There is already a session {name_of(path)!r}. Choose another name.")
    return path


def existing(name: str | os.PathLike[str]) -> Path | None:
    """The file at this path, or else the session with exactly this name in the user's folder."""
    given = Path(name)
    places = (given, home() / f"{given}{SUFFIX}", home() / given)
    present = [path.absolute() for path in places if path.exists()]
    return min(present, key=Path.is_dir, default=None)


def find(name: str | os.PathLike[str], by_prefix: bool = True) -> Path:
    """The session with this path or name, or else the only one whose name starts so."""
    if path := existing(name):
        return path
    text, listed = os.fspath(name), paths()
    starting = sorted(path for path in listed if path.stem.startswith(text))
    exact = [path for path in starting if path.stem == text]
    if len(matches := exact or starting) == 1 and (exact or by_prefix):
        return matches[0]
    if not matches:
        raise NoSuchSession(f"There is no session {text!r}. `popsizer list` names them.")
    names = ", ".join(map(name_of, matches[:MOST_NAMED]))
    if len(matches) > MOST_NAMED:
        names += f" and {len(matches) - MOST_NAMED:,} more"
    advice = "Give more of the name" if by_prefix else "Give the whole name"
    raise SessionError(f"{text!r} could mean {names}. {advice}.")


def _refuse_other_files(path: Path) -> None:
    """A damaged session passes, so that it can be put aside or deleted."""
    with explained("read", path):
        if not path.is_file():
            raise SessionError(f"{path} is not a session file.")
        with path.open("rb") as file:
            if file.read(len(SIGNATURE)) != SIGNATURE and path.suffix != SUFFIX:
                raise SessionError(f"{path} is not a popsizer session.")


def rename(path: Path, name: str) -> Path:
    """Give a session another name in the folder where it is. It may be running."""
    _refuse_other_files(path)
    if path.name == f"{name.strip().removesuffix(SUFFIX)}{SUFFIX}":
        return path
    renamed = named_path(name, path.parent)
    with explained("rename", path):
        path.rename(renamed)
    with suppress(OSError):
        Path(f"{path}.torn").rename(f"{renamed}.torn")
    register(renamed)
    return renamed


def delete(*sessions: Path) -> None:
    """Delete sessions and their side files. If one is running, none is deleted."""
    for path in sessions:
        _refuse_other_files(path)
        if is_locked(path):
            raise SessionBusy(f"{name_of(path)} is running. Halt it first with `popsizer stop`.")
    for path in sessions:
        with explained("delete", path):
            path.unlink()
        for side_file in (Path(f"{path}.torn"), request_path(path), _link("elsewhere", path)):
            with suppress(OSError):
                side_file.unlink()


def newest() -> Path:
    """The session that was last written to."""
    with explained("list", home()):
        path = max(paths(), key=os.path.getmtime, default=None)
    if path is None:
        raise SessionError(f"There are no sessions in {home()} yet.")
    return path


def _link(kind: str, path: Path) -> Path:
    return home() / kind / sha256(os.fsencode(path)).hexdigest()[:16]


def _link_to(path: Path, kind: str) -> None:
    """If the user's folder is read-only, the path is merely not listed."""
    link = _link(kind, path)
    with suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)


def _linked(kind: str) -> list[Path]:
    targets = [link.readlink() for link in home().glob(f"{kind}/*") if link.is_symlink()]
    return [path for path in targets if path.exists()]


def register(path: Path) -> None:
    """List a session that lives outside the folder."""
    if path.parent != home() or path.suffix != SUFFIX:
        _link_to(path, "elsewhere")


def note_move(old: Path, new: Path) -> None:
    """Keep a listed session listed."""
    if old.parent == home() or os.path.lexists(_link("elsewhere", old)):
        register(new)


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
            with suppress(OSError, SessionError):  # The folder may no longer be a study.
                if is_locked(folder / STUDY_LOCK):
                    running[folder] = (folder / STUDY_LOCK).read_text(errors="replace")
    return running
