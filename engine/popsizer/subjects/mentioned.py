"""Finding the files that a command or a piece of code mentions by name, as it may open them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.files import LARGEST_FILE, file_digest
from popsizer.job.subject import SubjectSpec
from popsizer.subjects.base import DOUBTFUL
from popsizer_sessions.catalogue import SUFFIX

SCRIPTS = {".py", ".sh", ".bash", ".r", ".jl", ".m", ".pl", ".rb", ".js", ".lua", ".awk", ".jar"}
SYSTEM_FOLDERS: tuple[str, ...] = ("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/")
SYSTEM_FOLDERS += ("/lib/", "/lib64/", "/etc/", "/dev/", "/proc/", "/sys/")
WORD = re.compile(r"[\w.+~/-]{1,300}")
LARGEST_SEARCHED = 2_000_000  # bytes; a larger program is usually an interpreter
MOST_FILES = 200


def mentioned_files(spec: SubjectSpec, text: str = "", names: Iterable[str] = ()) -> dict[str, str]:
    """Digests of the files in `names`, of those that `text` mentions, and of those that the
    scripts and programs among all these mention in turn."""
    home = Path(spec.directory)
    named = [spec.path(name) for name in names]
    waiting = [*named, *_files_in(text, [home])]
    digests: dict[str, str] = {}
    while waiting and len(digests) < MOST_FILES:
        mark = "" if waiting[0] in named else DOUBTFUL
        path = os.path.normpath(waiting.pop(0))
        file, name = Path(path), path.removeprefix(f"{home}/")
        is_system = path.startswith(SYSTEM_FOLDERS) and name == path
        if name in digests or is_system or file.suffix == SUFFIX:
            continue
        with suppress(OSError, ValueError, PopsizerError):  # A word may be no file's name.
            if not file.is_file():
                continue
            status = file.stat()
            is_large = status.st_size > LARGEST_FILE
            digest = f"{status.st_size} {status.st_mtime}" if is_large else file_digest(file)
            digests[name] = mark + digest
            is_code = file.suffix.lower() in SCRIPTS or os.access(file, os.X_OK)
            if is_code and status.st_size <= LARGEST_SEARCHED:
                waiting += _files_in(file.read_text(errors="replace"), [home, file.parent])
    return digests


def _files_in(text: str, folders: list[Path]) -> list[Path]:
    """A word may be a path from one of the folders, from one that the text also names, or
    from a folder of shared libraries."""
    words = sorted(set(WORD.findall(text)))
    # Any plain word could match a file by chance, so these need a dot or a slash.
    paths = [word for word in words if "." in word or "/" in word]
    absolute = [Path(os.path.expanduser(word)) for word in paths if word[0] in "/~"]  # noqa: PTH111
    named = [path for path in [*_paths_from(folders, words), *absolute] if path.is_dir()]
    libraries = [Path(each) for each in os.getenv("LD_LIBRARY_PATH", "").split(os.pathsep) if each]
    return _paths_from([*folders, *named, *libraries], paths) + absolute


def _paths_from(folders: list[Path], words: list[str]) -> list[Path]:
    # A leading slash may follow a variable, as in "$HERE/ga".
    relative = [word.removeprefix("./").lstrip("/") for word in words if word.strip("./")]
    found = []
    for folder in dict.fromkeys(folders):
        with suppress(OSError):
            entries = {"..", *(entry.name for entry in folder.iterdir())}
            found += [folder / word for word in relative if word.partition("/")[0] in entries]
    return found
