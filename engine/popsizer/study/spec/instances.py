"""Finding a problem's instances, and grouping them by length so that no two lengths are pooled."""

import glob
import os
import re
from numbers import Integral
from pathlib import Path
from typing import Any

from popsizer.errors import UsageError
from popsizer.grouping import grouped, unique
from popsizer.job.options import parse_value, text
from popsizer.problems.lengths import PROBLEMS_WITH_FILES, length_of

LENGTH_MARK = "{length}"

type Families = dict[
    int | None, list[str]
]  # the instances of each length; None where it is unknown


def instance_families(
    written: list[Any], lengths: list[int], problem: str, directory: Path
) -> Families:
    """`written` holds files, patterns or ids. `lengths` may be empty."""
    patterns = [
        str(each) if _is_whole(each) else parse_value("instance", text, each) for each in written
    ]
    if any(LENGTH_MARK in pattern for pattern in patterns):
        return _by_pattern(patterns, lengths, problem, directory)
    names = unique(*_matches(pattern, directory) for pattern in patterns)
    if len(lengths) > 1 and not any((directory / name).exists() for name in names):
        return dict.fromkeys(lengths, names)  # ids, which name an instance at every length
    is_built_in = problem in PROBLEMS_WITH_FILES
    if len(lengths) == 1 and not is_built_in:
        return {lengths[0]: names}  # The user's problem may count its length in its own way.
    families = _by_content(names, problem, directory)
    if not lengths:
        return families
    if None in families or not (is_built_in or families.keys() >= set(lengths)):
        families = _by_name(names, lengths)
    for length in lengths:
        if length not in families:
            found = ", ".join(map(str, list(families)[:10]))
            raise UsageError(f"No instance has the length {length}. They have {found}.")
    # A pattern may match more than was asked for, but a file that is named must not be dropped.
    named = set(patterns)
    for other, files in families.items():
        if other not in lengths and (dropped := [file for file in files if file in named]):
            raise UsageError(f"{dropped[0]} has the length {other}, which lengths does not list.")
    return {length: families[length] for length in lengths}


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _matches(pattern: str, directory: Path, length: int | None = None) -> list[str]:
    filled = pattern.replace(LENGTH_MARK, str(length))
    if "*" not in pattern:
        return [filled]
    found = sorted(glob.glob(filled, root_dir=directory))  # noqa: PTH207  it may be absolute
    if LENGTH_MARK + "*" in pattern or "*" + LENGTH_MARK in pattern:
        found = _with_whole_length(found, pattern, length)
    if not found:
        raise UsageError(f"No file matches {filled!r:.200}.")
    return found


def _with_whole_length(files: list[str], pattern: str, length: int | None) -> list[str]:
    """At length 50, `nk{length}*` must not match nk500, nor `*{length}.txt` nk150.txt."""
    before, _, after = pattern.partition(LENGTH_MARK)
    left, right = re.split(r"[*?\]/]", before)[-1], re.split(r"[*?\[/{]", after)[0]
    start = re.escape(left) if left else r"(?<!\d)0*"
    end = re.escape(right) if right else r"(?!\d)"
    return [file for file in files if re.search(f"{start}{length}{end}", file)]


def _by_pattern(patterns: list[str], lengths: list[int], problem: str, directory: Path) -> Families:
    if not lengths:
        raise UsageError(f"{LENGTH_MARK} in instances needs a list such as lengths = [50, 100].")
    if len(lengths) > 1 and (bare := [each for each in patterns if LENGTH_MARK not in each]):
        raise UsageError(f"{bare[0]!r:.200} has no {LENGTH_MARK}, but the other instances do.")
    families: Families = {}
    for length in lengths:
        files = unique(*_matches(each, directory, length) for each in patterns)
        for file in files if problem in PROBLEMS_WITH_FILES else ():
            if (found := _length_in(file, problem, directory)) not in (None, length):
                raise UsageError(f"{file} is named for the length {length}, but has {found}.")
        families[length] = files
    return families


def _by_name(files: list[str], lengths: list[int]) -> Families:
    """The length is one of the numbers in each path, if only one of them takes all `lengths`."""
    if len(lengths) == 1:
        return {lengths[0]: files}
    numbers = {file: [int(each) for each in re.findall(r"\d+", file)] for file in files}
    columns = {column for column in zip(*numbers.values(), strict=False) if {*column} >= {*lengths}}
    if len(columns) != 1 or len({len(each) for each in numbers.values()}) > 1:
        raise UsageError(
            f"Nothing tells which instances have which length. Put {LENGTH_MARK} in their "
            f'names, as in instances = ["data/{LENGTH_MARK}_*"].'
        )
    return _by_length(dict(zip(files, columns.pop(), strict=True)))


def _by_content(files: list[str], problem: str, directory: Path) -> Families:
    lengths = {}
    for file in files:
        if (length := _length_in(file, problem, directory)) is None:
            return {None: files}
        lengths[file] = length
    return _by_length(lengths)


def _by_length(lengths: dict[str, int]) -> Families:
    families = grouped(lengths, lengths.__getitem__)
    return {length: families[length] for length in sorted(families)}


def _length_in(file: str, problem: str, directory: Path) -> int | None:
    return length_of(directory / os.path.expanduser(file), problem)  # noqa: PTH111  never raises
