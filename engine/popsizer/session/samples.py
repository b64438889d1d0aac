"""Real runs at one size, in their own order, from a session or from a CSV file of outcomes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.files import LARGEST_FILE, read_table
from popsizer.numerals import read_success
from popsizer.session.run_table import EXPERIMENT_NAMES, RunTable
from popsizer.session.session import Session

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MOST_SIZES = 100_000
MOST_GENERATIONS = 300_000  # different ones at which runs of one size succeeded
ADAPTIVE_NOTE = (
    "A sizing chose these runs by their outcomes, so the intervals only describe them. "
    "`popsizer run` gives runs whose number is fixed in advance."
)

type SampledRun = tuple[int | None, bool, int | None]  # size, success, generations


@dataclass(slots=True)
class RunSample:
    """The runs at one size. It takes a byte for each, as a file may hold many millions."""

    label: str  # may hold the user's text
    size: int | None  # None for a file that names no sizes
    notes: list[str] = field(default_factory=list)
    sequence: bytearray = field(default_factory=bytearray)  # 1 for a success, 0 for a failure
    successes_by_generation: Counter[int | None] = field(default_factory=Counter)
    last_generation: int = 0

    def add(self, success: bool, generations: int | None) -> None:
        self.sequence.append(success)
        if generations and generations > self.last_generation:
            self.last_generation = generations
        if success:
            self.successes_by_generation[generations] += 1
            if len(self.successes_by_generation) > MOST_GENERATIONS:
                raise PopsizerError(
                    f"{self.title} has more than {MOST_GENERATIONS:,} different generations."
                )

    @property
    def title(self) -> str:
        return self.label if self.size is None else f"{self.label}, size {self.size}"

    @property
    def runs(self) -> int:
        return len(self.sequence)

    @property
    def successes(self) -> int:
        return self.sequence.count(1)


def read_samples(source: str) -> list[RunSample]:
    """One sample for each size in a CSV file or a saved session; that with the most runs first."""
    path = Path(source)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return _by_size(path.name, _table_runs(path))
    return session_samples(Session.read(source))


def session_samples(session: Session) -> list[RunSample]:
    # The list is copied first, as another thread may be adding to it.
    runs = ((run.size, run.success, run.generations) for run in session.runs[:])
    notes = () if session.job.schedule else (ADAPTIVE_NOTE,)
    return _by_size(session.state.label, runs, notes)


def _by_size(label: str, runs: Iterable[SampledRun], notes: Iterable[str] = ()) -> list[RunSample]:
    samples: dict[int | None, RunSample] = {}
    for size, success, generations in runs:
        if size not in samples:
            if len(samples) == MOST_SIZES:
                raise PopsizerError(f"{label} has more than {MOST_SIZES:,} different sizes.")
            samples[size] = RunSample(label, size, list(notes))
        samples[size].add(success, generations)
    if not samples:
        raise PopsizerError(f"{label} has no runs.")
    return sorted(samples.values(), key=lambda sample: (-sample.runs, sample.size))


def _table_runs(path: Path) -> Iterator[SampledRun]:
    # The stage of a study's runs.csv tells runs that a sizing chose from those that measure.
    table = RunTable(read_table(path, ["success"], LARGEST_FILE), (*EXPERIMENT_NAMES, "stage"))
    first_lines: dict[str, int] = {}  # of each way to write an outcome
    for lines in table:
        successes = table.column("success", read_success)
        for word in set(table.cells["success"]):
            first_lines.setdefault(word, lines[table.cells["success"].index(word)])
        if written := table.cells.get("generations"):  # A failure's cell may hold anything.
            pairs = zip(written, successes, strict=True)
            table.cells["generations"] = [cell if success else "" for cell, success in pairs]
        sizes = table.column("size", table.count) if "size" in table.names else [None] * len(lines)
        yield from zip(sizes, successes, table.optional("generations", table.count), strict=True)
    if "-" in first_lines and first_lines.keys() - {"+", "-"}:
        cause = "success is '-', which may be a failure or a missing value"
        raise table.error(first_lines["-"], cause)
