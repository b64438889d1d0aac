"""A study's output folder: its lock, its seed, its sessions and its reports."""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from popsizer.errors import PopsizerError, UsageError
from popsizer.files import read_text
from popsizer.job import parse_seed
from popsizer_sessions import catalogue, lock
from popsizer_sessions.catalogue import STUDY_LOCK
from popsizer_sessions.errors import SessionBusy, explained

REPORT_FILE = re.compile(
    r"(cells|runs|comparisons|sweep|sweep-runs)\.csv|(report|sweep)\.(json|md|tex)"
    r"|(evaluations|generations|seconds|sizes|fits|grid|ranking|sweep-[a-z]+)-\d[-a-z0-9]*"
    r"\.(pdf|png)|(tables|figures)/[-a-z0-9]+\.tex|methods\.tex|references\.bib"
)
POST_SECONDS = 1.0


def slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:48].strip("-")


class Folder:
    """Held by one process from construction to `close`."""

    def __init__(self, path: str | Path, seed: int | None, on_stop: Callable[[], None]) -> None:
        """With no `seed`, it is the one last used here, or else a fresh one."""
        self.path = Path(path).absolute()
        self.sessions = self.path / "sessions"
        with explained("use the folder", self.path):
            self._refuse_foreign_reports()
            self.sessions.mkdir(parents=True, exist_ok=True)
            self._lock = (self.path / STUDY_LOCK).open("ab", buffering=0)
        self._held = False
        self._closed = threading.Event()
        self._post_due = 0.0
        try:
            self._acquire()
            self._held = True
            lock.watch_for_stop(self.path / STUDY_LOCK, on_stop, self._closed)
            self.seed = self._keep_seed(seed)
            self.post_progress(lambda: "")
            catalogue.register_study(self.path)
        except BaseException:
            self.close()
            raise

    def _refuse_foreign_reports(self) -> None:
        if self.path.exists() and not (self.sessions / "seed").exists():
            for file in [*self.path.iterdir(), *self.path.glob("*/*.tex")]:
                if REPORT_FILE.fullmatch(file.relative_to(self.path).as_posix()):
                    raise PopsizerError(
                        f"{file} is not from a study and could be overwritten. "
                        "Choose another `out`."
                    )

    def _acquire(self) -> None:
        with explained("lock", self.path):
            try:
                lock.acquire(self._lock.fileno(), self.path / STUDY_LOCK)
            except SessionBusy:
                raise PopsizerError(
                    f"A study is already running in {self.path}. "
                    "Wait for it, or halt it with `popsizer stop` on that folder."
                ) from None

    def _keep_seed(self, seed: int | None) -> int:
        file = self.sessions / "seed"
        if seed is None and file.exists():
            try:
                return parse_seed(read_text(file, 1_000))
            except UsageError:
                raise PopsizerError(f"{file} holds no seed. Give the study's `seed`.") from None
        seed = parse_seed(seed)
        with self.replacing("sessions/seed", []) as draft:
            draft.write_text(f"{seed}\n")
        return seed

    def post_progress(self, words: Callable[[], str]) -> None:
        """For `list`, which reads it from the lock file. A full disk is the sessions' to report."""
        if (now := time.monotonic()) >= self._post_due:
            self._post_due = now + POST_SECONDS
            with suppress(OSError):
                self._lock.truncate(0)
                self._lock.write(words().encode(errors="replace"))

    @contextmanager
    def replacing(self, name: str, written: list[Path]) -> Iterator[Path]:
        """A path to write to, which then becomes the named file, whole or not at all."""
        final = self.path / name
        draft = self.sessions / f"draft{final.suffix}"
        with explained("write", final):
            try:
                yield draft
                final.parent.mkdir(exist_ok=True)
                draft.replace(final)
            finally:
                draft.unlink(missing_ok=True)
        written.append(final)

    def retire_others(self, report: str, written: Collection[Path]) -> None:
        """Remove what this report wrote last time and not now, as it would show old results."""
        listing = self.sessions / f"{report}-files"
        before = read_text(listing).split() if listing.exists() else []
        names = [file.relative_to(self.path).as_posix() for file in written]
        with explained("tidy", self.path):
            for name in set(before) - set(names):
                if REPORT_FILE.fullmatch(name):
                    (self.path / name).unlink(missing_ok=True)
        with self.replacing(f"sessions/{listing.name}", []) as draft:
            draft.write_text("".join(f"{name}\n" for name in names))

    def close(self) -> None:
        self._closed.set()
        if self._held:
            self._held = False
            lock.withdraw_request(self.path / STUDY_LOCK)
        self._lock.close()
