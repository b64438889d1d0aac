"""Recognising rows with no seeds that an earlier import has already counted.

Two such rows can be alike and still be two runs, and dropping one would bias the rate. So rows
count as repeats only where a chance match is far-fetched: their figures, such as seconds, are the
same, or their outcomes come in the same order. Where it only looks likely, the user is asked.

The evidence in an order is its number of changes: how often an outcome differs from the one before
at that size. Two unrelated files agree through c changes with a chance of about 3⁻ᶜ at most.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from popsizer.elsewhere.reading import NO_FIGURES, Row
from popsizer.grouping import grouped

CHANGES_ANYWHERE = 14  # for a stretch of rows that could lie anywhere in the other file
CHANGES_AT_AN_END = 5  # for one that ends a file and starts the other
CHANGES_IN_A_COPY = 2  # for a whole file at the start or the end of another
FEWEST_RUNS = 20  # below this, two files may well be equal by chance
TELLING_RATIO = 4  # how many times more matches there must be than chance would give


class RowSequence:
    """Rows in the order of their file. What is worked out is kept, as it meets many others."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = list(rows)
        self.counts = Counter(rows)

    @cached_property
    def changes(self) -> list[int]:
        """The place of each change."""
        latest: dict[int, bool | None] = {}
        places = []
        for place, (size, _, success, *_) in enumerate(self.rows):
            if latest.get(size, success) != success:
                places.append(place)
            latest[size] = success
        return places

    @cached_property
    def text(self) -> str:
        """A character for each row, so that a search for rows is one for text."""
        return "".join([chr(hash(row) % 0x110000) for row in self.rows])

    @cached_property
    def by_size(self) -> dict[int, RowSequence]:
        groups = grouped(self.rows, lambda row: row[0])
        return {size: RowSequence(rows) for size, rows in groups.items()}

    @cached_property
    def has_figures(self) -> bool:
        return any(row[3:] != NO_FIGURES for row in self.counts)

    @cached_property
    def is_sorted_by_outcome(self) -> bool:
        return all(len(each.changes) <= 1 for each in self.by_size.values())

    def first_places(self, wanted: Counter[Row]) -> list[int]:
        left, places = wanted.copy(), []
        for place, row in enumerate(self.rows):
            if left[row]:
                left[row] -= 1
                places.append(place)
        return places


def repeated_places(
    old: RowSequence, new: RowSequence, same_file: bool, files: int
) -> Collection[int] | None:
    """The places in `new` of the runs that are also in `old`, or None if that cannot be told.

    The more earlier `files` there are, the more chances of a false match, and the more is asked.
    """
    if old.counts.keys().isdisjoint(new.counts):
        return ()
    shorter, longer = (old, new) if len(old.rows) <= len(new.rows) else (new, old)
    is_part = all(count <= longer.counts[row] for row, count in shorter.counts.items())
    if is_part and shorter is old and same_file:  # The file has grown, or not changed.
        return _copy_at_an_end(old, new) or new.first_places(old.counts)
    if _figures_identify(old, new):
        return new.first_places(old.counts & new.counts)
    if is_part and len(old.rows) == len(new.rows):
        return range(len(new.rows)) if len(new.rows) >= FEWEST_RUNS else None
    if len(shorter.changes) >= CHANGES_IN_A_COPY and (places := _copy_at_an_end(old, new)):
        return places
    changes = CHANGES_AT_AN_END + files.bit_length()
    if places := _shared_stretch(old, new, changes):
        return places
    # Sorting by size keeps the order within each size.
    sizes = [(each, new.by_size[size]) for size, each in old.by_size.items() if size in new.by_size]
    if _start_alike(sizes, changes):
        return new.first_places(old.counts & new.counts)
    # Sorting by anything else leaves only the counts, which may fit by chance.
    is_resorted = old.is_sorted_by_outcome or new.is_sorted_by_outcome or shorter.has_figures
    if same_file or (is_part and is_resorted):
        return None
    changes += len(sizes).bit_length()
    return None if any(_shared_stretch(*pair, changes) for pair in sizes) else ()


def _figures_identify(old: RowSequence, new: RowSequence) -> bool:
    """Whether evaluations, seconds and the like vary so much that equal rows are the same run."""
    if not (old.has_figures and new.has_figures):
        return False
    both = old.counts, new.counts
    pairs = sum(counts.total() * (counts.total() - 1) / 2 for counts in both)
    alike = sum(count * (count - 1) / 2 for counts in both for count in counts.values())
    by_chance = (alike + 1) / (pairs + 1) * len(old.rows) * len(new.rows)
    shared = old.counts.keys() & new.counts.keys()
    matches = sum(old.counts[row] * new.counts[row] for row in shared)
    # Rows that give no more than a size and an outcome say nothing, however rare they are.
    return matches > TELLING_RATIO * by_chance and all(row[3:] != NO_FIGURES for row in shared)


def _copy_at_an_end(old: RowSequence, new: RowSequence) -> range | None:
    """Where the shorter file is the start or the end of the longer one."""
    length, end = min(len(old.rows), len(new.rows)), len(new.rows)
    if old.rows[:length] == new.rows[:length]:
        return range(length)
    return range(end - length, end) if old.rows[-length:] == new.rows[-length:] else None


def _start_alike(sizes: Sequence[tuple[RowSequence, RowSequence]], changes: int) -> bool:
    """Whether, at each size, the rows of one file are the start of the other's."""
    for old, new in sizes:
        shorter, longer = (old, new) if len(old.rows) <= len(new.rows) else (new, old)
        if not longer.text.startswith(shorter.text):
            return False
        changes -= len(shorter.changes)
    return changes <= 0


def _shared_stretch(old: RowSequence, new: RowSequence, changes: int) -> range | None:
    """Where one file starts inside the other, and agrees with it from there on."""
    if (start := _start_within(old, new, changes)) is not None:
        return range(min(len(old.rows) - start, len(new.rows)))
    if (start := _start_within(new, old, changes)) is not None:
        return range(start, min(start + len(old.rows), len(new.rows)))
    return None


def _start_within(outer: RowSequence, inner: RowSequence, changes: int) -> int | None:
    """A stretch that reaches the end of `outer` needs only this many `changes`."""
    starts = []
    if len(inner.changes) >= max(changes, CHANGES_ANYWHERE):
        opening = inner.text[: inner.changes[max(changes, CHANGES_ANYWHERE) - 1] + 1]
        starts.append(outer.text.find(opening))
    if len(inner.changes) >= changes:
        opening = inner.text[: inner.changes[changes - 1] + 1]
        starts.append(outer.text.rfind(opening, max(len(outer.rows) - len(inner.rows), 0)))
    for start in starts:
        shared = outer.rows[start : start + len(inner.rows)]
        if start >= 0 and shared == inner.rows[: len(shared)]:
            return start
    return None
