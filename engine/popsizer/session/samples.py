"""Real runs at one size, in their own order, from a session or from a CSV file of outcomes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from popsizer.errors import PopsizerError
from popsizer.files import read_table
from popsizer.outcome import Outcome
from popsizer.session.session import Session

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
SUCCESS_WORDS = {
    **dict.fromkeys(["1", "1.0", "true", "t", "yes", "y", "success", "+"], True),
    **dict.fromkeys(["0", "0.0", "false", "f", "no", "n", "failure", "fail", "-"], False),
}
TELLS_RUNS_APART = ("ga", "problem", "length", "stage")  # as in a study's runs.csv
MISSING = ("", "na", "n/a", "nan", "null", "none", "-")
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
    rows = read_table(path, ["success"])
    for column in TELLS_RUNS_APART:
        if len(values := sorted({row.get(column, "") for _, row in rows})) > 1:
            raise PopsizerError(
                f"{path} mixes runs with {column} {values[0]!r:.40} and {values[1]!r:.40}, which "
                "need not share a success rate. Keep the rows of one."
            )
    words = {row["success"] for _, row in rows}
    for line, row in rows:
        try:
            if row["success"] == "-" and not words <= {"+", "-"}:
                raise ValueError("success is '-', which may be a failure or a missing value")
            yield _outcome(row)
        except ValueError as error:
            raise PopsizerError(f"{path}, line {line}: {error}.") from None


def _outcome(row: dict[str, str]) -> tuple[int | None, Outcome]:
    success = SUCCESS_WORDS.get(row["success"].lower())
    if success is None:
        # A blank is more likely a crashed run than a failed one.
        raise ValueError(f"success must be 1 or 0, true or false, not {row['success']!r:.40}")
    name = "generations" if "generations" in row else "generation"
    known = success and row.get(name, "").lower() not in MISSING
    outcome = Outcome(success, generations=_whole_cell(row, name) if known else None)
    return _whole_cell(row, "size") if "size" in row else None, outcome


def _whole_cell(row: dict[str, str], name: str) -> int:
    # 12.0 is how data frames write a column with gaps; 1.000 may be one or a thousand.
    if match := re.fullmatch(r"\+?([0-9]{1,12})(\.00?)?", row[name]):
        return int(match[1])
    raise ValueError(f"{name} must be a whole number in plain digits, not {row[name]!r:.40}")
