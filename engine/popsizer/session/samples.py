"""Real runs at one size, in their own order, from a session or from a CSV file of outcomes."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from popsizer.errors import PopsizerError
from popsizer.files import read_table
from popsizer.numerals import MISSING, read_count, read_success
from popsizer.outcome import Outcome
from popsizer.session.session import Session

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
TELLS_RUNS_APART = ("ga", "problem", "length", "stage")  # as in a study's runs.csv
ADAPTIVE_NOTE = (
    "A sizing chose these runs by their outcomes, so the intervals only describe them. "
    "`popsizer run` gives runs whose number is fixed in advance."
)


class Sample(NamedTuple):
    label: str  # may hold the user's text
    size: int | None  # None for a file that names no sizes
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return self.label if self.size is None else f"{self.label}, size {self.size}"

    @property
    def sequence(self) -> list[bool]:
        return [outcome.success for outcome in self.outcomes]

    @property
    def runs(self) -> int:
        return len(self.outcomes)

    @property
    def successes(self) -> int:
        return sum(self.sequence)


def read_samples(source: str) -> list[Sample]:
    """One sample for each size in a CSV file or a saved session; that with the most runs first."""
    path = Path(source)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return _by_size(path.name, _table_outcomes(path))
    return session_samples(Session.read(source))


def session_samples(session: Session) -> list[Sample]:
    # Copied first, as another thread may be adding to it.
    runs = [
        (run.size, Outcome(run.success, generations=run.generations)) for run in session.runs[:]
    ]
    notes = () if session.job.schedule else (ADAPTIVE_NOTE,)
    return _by_size(session.job.subject.label, runs, notes)


def _by_size(
    label: str, runs: Iterable[tuple[int | None, Outcome]], notes: tuple[str, ...] = ()
) -> list[Sample]:
    groups: dict[int | None, list[Outcome]] = defaultdict(list)
    for size, outcome in runs:
        groups[size].append(outcome)
    if not groups:
        raise PopsizerError(f"{label} has no runs.")
    samples = [Sample(label, size, tuple(outcomes), notes) for size, outcomes in groups.items()]
    return sorted(samples, key=lambda sample: (-sample.runs, sample.size))


def _table_outcomes(path: Path) -> Iterable[tuple[int | None, Outcome]]:
    table = read_table(path, ["success"])
    rows = [(line, dict(zip(table.names, cells, strict=True))) for line, cells in table]
    for column in TELLS_RUNS_APART:
        if len(values := sorted({row.get(column, "") for _, row in rows})) > 1:
            raise PopsizerError(
                f"{path} mixes runs with {column} {values[0]!r:.40} and {values[1]!r:.40}, which "
                "need not share a success rate. Keep the rows of one."
            )
    only_signs = {row["success"] for _, row in rows} <= {"+", "-"}
    generations = "generations" if "generations" in table.names else "generation"
    for line, row in rows:
        if row["success"] == "-" and not only_signs:
            raise table.error(line, "success is '-', which may be a failure or a missing value")
        column, counts = "success", {}
        try:
            success = read_success(row[column])
            if "size" in row:
                column = "size"
                counts[column] = read_count(row[column], table.decimal)
            if success and row.get(generations, "").lower() not in MISSING:
                column = generations
                counts[column] = read_count(row[column], table.decimal)
        except ValueError as error:
            raise table.error(line, f"{column} {error}") from None
        yield counts.get("size"), Outcome(success, generations=counts.get(generations))
