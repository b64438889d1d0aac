"""Sorting a file's rows into planned runs, runs from elsewhere, and runs already counted."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgpack

from popsizer.elsewhere.overlap import RowSequence, repeated_places
from popsizer.elsewhere.planning import planned_counts
from popsizer.elsewhere.reading import Row, RunFile
from popsizer.errors import PopsizerError
from popsizer.outcome import RunKey
from popsizer.session.session import Session

SEED_SEARCH = 2_000  # runs past those known at a size, for a plan made from a copy of the session
SEED_SEARCH_IN_ALL = 100_000
LEAST_PLANNED_SHARE = 0.01
NO_OUTCOME = (
    "success is missing. A run that crashed is not a failure, and leaving it out could bias the "
    "rate, so do it again"
)

type Identity = tuple[int, int, str]  # size, seed and instance; "" stands for any instance


@dataclass
class SortedRows:
    planned: dict[RunKey, Row] = field(default_factory=dict)
    other: list[Row] = field(default_factory=list)
    repeated: int = 0
    not_done: int = 0  # planned runs whose outcome is blank
    files: list[tuple[str, bytes]] = field(default_factory=list)  # for `ImportedFile`


class RowSorter:
    """Reads the session and never changes it, so that a bad row leaves nothing half imported."""

    def __init__(self, session: Session, all_new: bool) -> None:
        """`all_new` says that no row without a seed has been imported before."""
        self.sorted = SortedRows()
        self._session = session
        self._all_new = all_new
        state = session.state
        own = [run for run in session.runs if not run.imported] + list(state.ahead.values())
        self._own = {(run.size, run.seed): run.success for run in own}
        self._own_counts = Counter(size for size, _ in self._own)
        self._planned_counts = planned_counts(session)
        self._indices: dict[int, dict[int, int]] = {}  # by size and seed, of the unconsumed runs
        self._searched = state.consumed.copy()  # at each size, the first index not in those
        self._outcomes: dict[Identity, bool | None] = {}
        self._with_instance: dict[tuple[int, int], Identity] = {}
        self._earlier: list[tuple[str, RowSequence]] = []
        for file in state.imported_files:
            try:
                seeded, unseeded = msgpack.unpackb(file.rows, use_list=False)
                for size, seed, instance, success in seeded:
                    self._remember((size, seed, instance), success)
                if unseeded:
                    self._earlier.append((file.path, RowSequence(unseeded)))
            except ValueError, TypeError:
                raise PopsizerError(
                    f"{session.path} is damaged: an import makes no sense."
                ) from None

    def add(self, file: RunFile) -> None:
        limit = self._session.job.subject.max_evaluations
        if limit is not None:
            file.rows = [
                (row[0], row[1], False, *row[3:]) if row[2] and (row[3] or 0) > limit else row
                for row in file.rows
            ]
        path = str(file.path.resolve())
        seeded, unseeded = self._add_seeded(file), self._add_unseeded(file, path)
        if seeded or unseeded:
            self.sorted.files.append((path, msgpack.packb([seeded, unseeded])))

    def _open_seeds(self, file: RunFile) -> dict[tuple[int, int | None], int]:
        """The index of each of the file's runs that the session has yet to consume."""
        rows_at = Counter(row[0] for row in file.rows if row[1] is not None)
        margin = min(SEED_SEARCH, SEED_SEARCH_IN_ALL // max(len(rows_at), 1))
        planned, job = self._planned_counts, self._session.job
        for size in rows_at:
            indices = self._indices.setdefault(size, {})
            stop = max(planned[size], self._own_counts[size]) + margin
            indices.update((job.run_seed(size, at), at) for at in range(self._searched[size], stop))
            self._searched[size] = max(stop, self._searched[size])
        found: list[tuple[tuple[int, int | None], int]] = [
            ((row[0], row[1]), self._indices[row[0]][row[1]])
            for row in file.rows
            if row[1] is not None and row[1] in self._indices[row[0]]
        ]
        # In a large file, a few rows have one of these seeds by pure chance.
        if len(found) < LEAST_PLANNED_SHARE * rows_at.total():
            return {key: index for key, index in found if index < planned[key[0]]}
        return dict(found)

    def _add_seeded(self, file: RunFile) -> list[tuple[int, int, str, bool]]:
        """Return what identifies the runs from elsewhere that are new."""
        open_seeds, added = self._open_seeds(file), []
        for place, row, instance in zip(count(), file.rows, file.instances):
            size, seed, success = row[:3]
            if success is None:
                if (size, seed) not in open_seeds and (size, seed) not in self._own:
                    raise file.error(place, NO_OUTCOME)
                self.sorted.not_done += 1
                continue
            if seed is None:
                continue
            before = self._own.get((size, seed))
            if before is None and (size, seed) in open_seeds:
                self._own[size, seed] = success
                self._own_counts[size] += 1
                self.sorted.planned[size, open_seeds[size, seed]] = row
            elif before is None and (before := self._outcome_of(size, seed, instance)) is None:
                self._remember((size, seed, instance), success)
                self.sorted.other.append(row)
                added.append((size, seed, instance, success))
            elif before == success:
                self.sorted.repeated += 1
            else:
                raise file.error(
                    place,
                    f"the run of size {size} with seed {seed} is already there with the other "
                    "outcome. If the GA has changed, start a new session. If these are two runs "
                    "of the same GA, their seeds do not tell them apart: delete that column",
                )
        return added

    def _remember(self, identity: Identity, success: bool) -> None:
        self._outcomes[identity] = success
        if identity[2]:
            self._with_instance[identity[:2]] = identity

    def _outcome_of(self, size: int, seed: int, instance: str) -> bool | None:
        if instance:
            return self._outcomes.get((size, seed, instance), self._outcomes.get((size, seed, "")))
        return self._outcomes.get(self._with_instance.get((size, seed), (size, seed, "")))

    def _add_unseeded(self, file: RunFile, path: str) -> list[Row]:
        """Return all the file's rows that have no seed, if any of them is new."""
        rows = [row for row in file.rows if row[1] is None]
        if not rows:
            return []
        sequence = RowSequence(rows)
        repeated = set() if self._all_new else self._repeated(file.path, path, sequence)
        self.sorted.repeated += len(repeated)
        new = [row for place, row in enumerate(rows) if place not in repeated]
        if not new:
            return []
        self._refuse_planned(file, new)
        self.sorted.other += new
        self._earlier.append((path, sequence))
        return rows

    def _repeated(self, shown: Path, path: str, new: RowSequence) -> set[int]:
        repeated: set[int] = set()
        doubtful = None
        latest = dict(self._earlier)
        for earlier_path, old in self._earlier:
            if old is not latest[earlier_path] and old.counts <= latest[earlier_path].counts:
                continue  # That file has grown since, and its latest rows stand for these.
            places = repeated_places(old, new, old is latest.get(path), len(self._earlier))
            if places is None:
                doubtful = earlier_path
            else:
                repeated.update(places)
        if doubtful and len(repeated) < len(new.rows):
            raise PopsizerError(
                f"{shown} has rows like those imported earlier from {doubtful}, and no seeds to "
                "tell whether they are the same runs. If all its runs are new, give "
                "`all_new=True`. Otherwise import only the new runs, or start a new session "
                "with each run in one file."
            )
        return repeated

    def _refuse_planned(self, file: RunFile, rows: list[Row]) -> None:
        """A planned run that came back with no seed would be planned again, and count twice."""
        awaited = self._planned_counts - self._own_counts
        if not self._all_new and all(row[0] in awaited for row in rows):
            raise PopsizerError(
                f"{file.path} has rows with no seed, at sizes where planned runs are awaited. Keep "
                "the plan's seed column in the results. If these are other runs, give "
                "`all_new=True`."
            )
