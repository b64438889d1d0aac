"""Adding the runs in CSV files to a session, all of them or none.

A run that the session planned waits until the method asks for it, as one done by a worker does.
Any other run is evidence at once. Such runs are shuffled within each size, because the evidence is
valid only in an order that does not depend on the outcomes.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from popsizer.elsewhere.planning import consume_done_runs
from popsizer.elsewhere.reading import MOST_IMPORTED, Row, read_runs
from popsizer.elsewhere.sorting import RowSorter
from popsizer.errors import PopsizerError
from popsizer.grouping import grouped
from popsizer.job.goal import DEFAULT_TOLERANCE
from popsizer.outcome import Run
from popsizer.seeds import derive_seed
from popsizer.session.session import Session

MOST_SIZES = 2_000
# Runs bet in blocks that share one forecast. A block is this share of its size's earlier runs, or
# more where there are so many sizes that fitting the curve for each block would be slow.
BLOCK_GROWTH = 0.05
SIZES_PER_GROWTH = 200


class ImportCounts(NamedTuple):
    planned: int  # results of planned runs
    other: int  # runs that the session did not plan
    repeated: int  # rows that were counted before
    not_done: int  # planned rows with a blank outcome


def import_files(session: Session, paths: Sequence[Path], all_new: bool = False) -> ImportCounts:
    """Claim a saved session first."""
    sorter = RowSorter(session, all_new)
    for path in paths:
        # In a job array, a task that has no result yet may have left an empty file.
        if len(paths) == 1 or not (path.is_file() and path.stat().st_size == 0):
            sorter.add(read_runs(path))
    rows = sorter.sorted
    if not (session.has_file or rows.planned or rows.other):
        raise PopsizerError(
            f"{paths[0] if paths else 'The list of files'} holds no runs. "
            "To start a session with none, use `popsizer plan`."
        )
    _check_room(session, rows.other)
    with session.transaction():
        for (_, index), row in sorted(rows.planned.items()):
            session.keep_ahead(index, Run(*row))  # type: ignore[arg-type]  # It has an outcome.
        if rows.planned:
            consume_done_runs(session)
        if rows.other:
            session.record(["imported", list(_with_forecasts(session, rows.other))])
            consume_done_runs(session)
        for name, packed in rows.files:
            session.record(["file", name, len(session.runs), packed])
    if rows.other:
        session.remarks = _price_of_more(session)
    return ImportCounts(len(rows.planned), len(rows.other), rows.repeated, rows.not_done)


def _price_of_more(session: Session) -> list[str]:
    """What the goal's tolerance, and half of it, would still cost."""
    sizer, goal = session.replay.sizer, session.job.goal
    tolerance = DEFAULT_TOLERANCE if goal.only_has_budget else goal.tolerance
    prices = []
    for amount in (tolerance.amount, tolerance.amount / 2, tolerance.amount / 4):
        tighter = str(tolerance._replace(amount=amount))
        if (tolerance.relative or amount >= 1) and (runs := sizer.runs_to_reach(tighter)):
            prices.append(f"{int(float(f'{runs:.2g}')):,} more runs for a tolerance of {tighter}")
    return [f"A tighter interval would take about {', or '.join(prices[:2])}."] if prices else []


def _check_room(session: Session, rows: list[Row]) -> None:
    if not rows:
        return
    if session.job.schedule:
        raise PopsizerError(f"{session.name} measures, and takes only the runs that it planned.")
    if len(session.runs) + len(rows) > MOST_IMPORTED:
        raise PopsizerError(f"A session takes at most {MOST_IMPORTED:,} imported runs.")
    sizes = {row[0] for row in rows} | {run.size for run in session.runs if run.imported}
    if len(sizes) > MOST_SIZES:
        raise PopsizerError(
            f"The runs have {len(sizes):,} different sizes, and the limit is {MOST_SIZES:,}. "
            "Is the size column the population size?"
        )


def _blocks(rows: list[Row], seed: int) -> list[list[Row]]:
    """Each size's runs in random order, cut into blocks, with all sizes advancing in step."""
    by_size = grouped(rows, lambda row: row[0])
    shuffler = random.Random(seed)
    growth = max(BLOCK_GROWTH, len(by_size) / SIZES_PER_GROWTH)
    blocks = []
    for size, runs in sorted(by_size.items()):
        runs.sort(key=lambda row: bool(row[2]))  # The file's order then plays no part.
        shuffler.shuffle(runs)
        start = 0
        while start < len(runs):
            stop = start + max(1, int(growth * start))
            blocks.append(((start + 0.5) / len(runs), size, runs[start:stop]))
            start = stop
    return [block for _, _, block in sorted(blocks, key=lambda entry: entry[:2])]


def _with_forecasts(session: Session, rows: list[Row]) -> Iterator[tuple[object, ...]]:
    """Each row with the forecast that was made before its block was seen."""
    knowledge = session.replay.sizer.knowledge.copy()
    for block in _blocks(rows, derive_seed(session.job.seed, "import", len(session.runs))):
        size, successes = block[0][0], sum(bool(row[2]) for row in block)
        forecast = knowledge.forecast(size)
        knowledge.add_block(size, successes, len(block) - successes, forecast)
        yield from [(*row, forecast) for row in block]
