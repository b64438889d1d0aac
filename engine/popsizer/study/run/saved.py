"""Finding a cell's sessions in a study's folder, by what their headers say was run."""

from collections import defaultdict
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from popsizer.job import Job
from popsizer.job.methods import METHODS
from popsizer.session.records import read_job
from popsizer.session.session import Session
from popsizer.study.run.folder import slug
from popsizer.study.spec.cell import Cell
from popsizer_sessions.catalogue import SUFFIX
from popsizer_sessions.errors import SessionError
from popsizer_sessions.reader import LogReader

# A session may be carried on with other values of these, as they change no outcome.
ADJUSTABLE = ("max_runs", "timeout", "deterministic")
# The first release gave a function neither of these, so it judged its own success.
ONCE_UNSEEN = ("optimum", "minimize")


class CellFiles(NamedTuple):
    folder: Path
    name: str

    @property
    def sizing(self) -> Path:
        return self.folder / f"{self.name}-sizing{SUFFIX}"

    @property
    def measuring(self) -> Path:
        return self.folder / f"{self.name}-measuring{SUFFIX}"


class CellSessions:
    """A cell's sizing and its measurement, which are told apart by whether they measure."""

    def __init__(self, files: CellFiles | None, keeps: bool) -> None:
        """With `keeps` they stay in memory when closed, which saves a replay in every round."""
        self.files = files
        self._keeps = keeps or files is None
        self._kept: dict[bool, Session] = {}

    def _path(self, measures: bool) -> Path | None:
        return self.files and (self.files.measuring if measures else self.files.sizing)

    def find(self, measures: bool) -> Session | None:
        """Ready to be claimed. None if it has not begun."""
        if (path := self._path(measures)) is None:
            return self._kept.get(measures)
        if path.exists() and not path.stat().st_size:  # a power cut came before its first sync
            path.unlink()
        if not path.exists():
            return None
        kept = self._kept.get(measures)
        return self._keep(kept.reopened() if kept and kept.has_file else Session.read(path))

    def new(self, job: Job) -> Session:
        return self._keep(Session(job, self._path(bool(job.schedule)), listed=False))

    def _keep(self, session: Session) -> Session:
        if self._keeps:
            self._kept[bool(session.job.schedule)] = session
        return session


def _deciding(job: Job) -> dict[str, Any]:
    """The options that must stay the same. The certified method can go on to any other goal."""
    options = job.subject.to_options() | {"seed": job.seed}
    goal = job.goal.to_options()
    if METHODS[job.goal.method].proves:
        goal = {name: goal[name] for name in ("method", "target", "delta")}
    goal.pop("prior", None)  # it may be the warm start's
    return {name: value for name, value in (options | goal).items() if name not in ADJUSTABLE}


class SavedSessions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_seed: dict[int, list[tuple[Path, dict[str, Any]]]] = defaultdict(list)
        self._names: set[str] = set()
        for path in sorted(folder.glob(f"*-*{SUFFIX}")):
            # A damaged file is reported by the cell whose name it has.
            with suppress(SessionError, LookupError, TypeError):
                header = LogReader(path).header
                self._by_seed[header["job"]["seed"]].append((path, header))
                self._names.add(_name_of(path))

    def of(self, cell: Cell) -> list[CellFiles]:
        """Those made with the cell's options: first with its very goal, then the longest."""
        wanted, found = _deciding(cell.job), []
        for path, header in self._by_seed.get(cell.job.seed, ()):
            with suppress(ValueError):
                job = read_job(header)
                unseen = ONCE_UNSEEN if job.subject.function and cell.size is None else ()
                if _deciding(job) in (wanted, {k: wanted[k] for k in wanted.keys() - unseen}):
                    same_goal = job.goal.tolerance == cell.job.goal.tolerance
                    found.append((not same_goal, -path.stat().st_size, _name_of(path)))
        names = dict.fromkeys(name for *_, name in sorted(found))
        return [CellFiles(self._folder, name) for name in names]

    def new(self, cell: Cell, fingerprint: object) -> CellFiles:
        """Under a name that no other GA's sessions have."""
        words = slug(f"{slug(cell.ga)[:20]} {cell.case}") or "cell"
        identity = [*cell.identity, sorted(_deciding(cell.job).items()), fingerprint]
        digests = (sha256(ascii([identity, n]).encode()).hexdigest()[:12] for n in count())
        names = (f"{words}-{digest}" for digest in digests)
        return CellFiles(self._folder, next(name for name in names if name not in self._names))


def _name_of(path: Path) -> str:
    return path.name.rpartition("-")[0]
