"""Recognising rows with no seeds that an earlier import has already counted.

Two such rows can be alike and still be two runs, and dropping one would bias the rate. So rows
count as repeats only where a chance match is far-fetched.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from popsizer.elsewhere.reading import Row

# The order of outcomes identifies a stretch of rows once it changes this often within sizes.
TELLING_CHANGES = 14
FEWEST_CHANGES = 2  # for a whole file at the start or the end of another
FEWEST_RUNS = 20  # below this, two files may well be equal by chance
TELLING_RATIO = 4  # how many times more matches there must be than chance would give


def repeated_places(
    old: Sequence[Row], new: Sequence[Row], same_file: bool
) -> Collection[int] | None:
    """The places in `new` of the runs that are also in `old`, or None if that cannot be told."""
    old_counts, new_counts = Counter(old), Counter(new)
    common = old_counts & new_counts
    if not common:
        return ()
    if common == old_counts and same_file:  # The file has grown, or not changed.
        return _stretch_at_an_end(old, new) or _first_places(new, common)
    if old_counts == new_counts:
        is_telling = len(new) >= FEWEST_RUNS or _figures_identify(old_counts, new_counts)
        return range(len(new)) if is_telling else None
    if _figures_identify(old_counts, new_counts):
        return _first_places(new, common)
    if _length_with_changes(min(old, new, key=len), FEWEST_CHANGES) and (
        places := _stretch_at_an_end(old, new)
    ):
        return places
    return _shared_stretch(old, new) or (None if same_file else ())


def _first_places(rows: Sequence[Row], wanted: Counter[Row]) -> list[int]:
    left, places = wanted.copy(), []
    for place, row in enumerate(rows):
        if left[row]:
            left[row] -= 1
            places.append(place)
    return places


def _figures_identify(old: Counter[Row], new: Counter[Row]) -> bool:
    """Whether evaluations, seconds and the like vary so much that equal rows are the same run."""
    pairs = sum(counts.total() * (counts.total() - 1) / 2 for counts in (old, new))
    alike = sum(count * (count - 1) / 2 for counts in (old, new) for count in counts.values())
    by_chance = (alike + 1) / (pairs + 1) * old.total() * new.total()
    shared = old.keys() & new.keys()
    matches = sum(old[row] * new[row] for row in shared)
    # Rows that give no more than a size and an outcome say nothing, however rare they are.
    has_figures = all(row[3:] != (None, None, None, False, 0.0) for row in shared)
    return has_figures and matches > TELLING_RATIO * by_chance


def _stretch_at_an_end(old: Sequence[Row], new: Sequence[Row]) -> range | None:
    """Where the shorter file is the start or the end of the longer one."""
    length = min(len(old), len(new))
    if old[:length] == new[:length]:
        return range(length)
    return range(len(new) - length, len(new)) if old[-length:] == new[-length:] else None


def _length_with_changes(rows: Sequence[Row], changes: int) -> int | None:
    """How many first rows it takes for the outcome to change so often within sizes."""
    latest: dict[int, bool | None] = {}
    for length, (size, _, success, *_) in enumerate(rows, start=1):
        changes -= latest.get(size, success) != success
        latest[size] = success
        if not changes:
            return length
    return None


def _shared_stretch(old: Sequence[Row], new: Sequence[Row]) -> range | None:
    """Where one file starts inside the other, and agrees with it from there on."""
    if (start := _start_within(old, new)) is not None:
        return range(min(len(old) - start, len(new)))
    if (start := _start_within(new, old)) is not None:
        return range(start, min(start + len(old), len(new)))
    return None


def _start_within(outer: Sequence[Row], inner: Sequence[Row]) -> int | None:
    if (length := _length_with_changes(inner, TELLING_CHANGES)) is None:
        return None
    # Each kind of row becomes one character, so that the search is the one for text.
    opening = inner[:length]
    letters = {row: chr(code % 0x110000) for code, row in enumerate(set(opening), start=1)}
    text, wanted = ("".join([letters.get(row, "\0") for row in rows]) for rows in (outer, opening))
    start = text.find(wanted)
    if start >= 0 and outer[start : start + len(inner)] == inner[: len(outer) - start]:
        return start
    return None
