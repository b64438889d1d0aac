"""A study's output folder: its lock, its seed, its sessions and its reports."""

import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from popsizer.errors import PopsizerError, UsageError
from popsizer.files import read_text
from popsizer.job import parse_seed
from popsizer.study.spec.cell import Cell
from popsizer_sessions import catalogue, lock
from popsizer_sessions.catalogue import STUDY_LOCK, SUFFIX
from popsizer_sessions.errors import SessionBusy, explained

REPORT_FILE = re.compile(
    r"(cells|runs|comparisons|sweep|sweep-runs)\.csv|(report|sweep)\.(json|md|tex)"
    r"|(evaluations|sizes|fits|sweep-rates|sweep-evaluations)-\d[-a-z0-9]*\.(pdf|png)"
)
# A session may be carried on with other values of these, as they change no outcome.
ADJUSTABLE = ("max_runs", "timeout")
POST_SECONDS = 1.0


def slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:48].strip("-")


class Folder:
    """Held by one process from construction to `close`."""

    def __init__(self, path: str | Path, seed: int | None, on_stop: Callable[[], None]) -> None:
        """With no `seed`, it is the one last used here, or else a fresh one."""
        self.path = Path(path).absolute()
        self._sessions = self.path / "sessions"
        with explained("use the folder", self.path):
            self._refuse_foreign_reports()
            self._sessions.mkdir(parents=True, exist_ok=True)
            self._lock = (self.path / STUDY_LOCK).open("ab", buffering=0)
        self._closed = threading.Event()
        self._post_due = 0.0
        try:
            self._acquire()
            lock.watch_for_stop(self.path / STUDY_LOCK, on_stop, self._closed)
            self.seed = self._keep_seed(seed)
            self.post_progress(lambda: "")
            catalogue.register_study(self.path)
        except BaseException:
            self.close()
            raise

    def _refuse_foreign_reports(self) -> None:
        if self.path.exists() and not (self._sessions / "seed").exists():
            for file in self.path.iterdir():
                if REPORT_FILE.fullmatch(file.name):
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
        file = self._sessions / "seed"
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

    def session_path(self, cell: Cell, fingerprint: Mapping[str, str], stage: str) -> Path:
        """Named for all that decides the cell's runs, so a changed cell gets files of its own."""
        options = {k: v for k, v in cell.job.to_options().items() if k not in ADJUSTABLE}
        identity = ascii(
            [cell.ga, *cell.case, sorted(options.items()), sorted(fingerprint.items())]
        )
        digest = sha256(identity.encode()).hexdigest()[:12]
        words = f"{slug(cell.ga)[:20]} {cell.case}"
        return self._sessions / f"{slug(words) or 'cell'}-{digest}-{stage}{SUFFIX}"

    @contextmanager
    def replacing(self, name: str, written: list[Path]) -> Iterator[Path]:
        """A path to write to, which then becomes the named file, whole or not at all."""
        final = self.path / name
        draft = self._sessions / f"draft{final.suffix}"
        with explained("write", final):
            try:
                yield draft
                draft.replace(final)
            finally:
                draft.unlink(missing_ok=True)
        written.append(final)

    def retire_others(self, report: str, written: Collection[Path]) -> None:
        """Remove what this report wrote last time and not now, as it would show old results."""
        listing = self._sessions / f"{report}-files"
        before = read_text(listing).split() if listing.exists() else []
        with explained("tidy", self.path):
            for name in set(before) - {file.name for file in written}:
                if REPORT_FILE.fullmatch(name):
                    (self.path / name).unlink(missing_ok=True)
        with self.replacing(f"sessions/{listing.name}", []) as draft:
            draft.write_text("".join(f"{file.name}\n" for file in written))

    def close(self) -> None:
        self._closed.set()
        self._lock.close()
