"""Finding a problem's instances, and grouping them by length so that no two lengths are pooled."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError
from popsizer.job.options import parse_value, text
from popsizer.problems import maxsat
from popsizer.problems.instance_file import LONGEST, InstanceFile

LENGTH_MARK = "{length}"
PROBLEMS_WITH_FILES = ("nk", "spin-glass", "maxsat")

Families = dict[int | None, list[str]]  # the instances of each length; None where it is unknown


def instance_families(
    written: list[Any], lengths: list[int], problem: str, directory: Path
) -> Families:
    """`written` holds files, patterns or ids. `lengths` may be empty."""
    patterns = [
        str(each) if _is_whole(each) else parse_value("instance", text, each) for each in written
    ]
    if any(LENGTH_MARK in pattern for pattern in patterns):
        return _by_pattern(patterns, lengths, problem, directory)
    names = _unique(name for pattern in patterns for name in _matches(pattern, directory))
    if len(lengths) > 1 and not any((directory / name).exists() for name in names):
        return dict.fromkeys(lengths, names)  # ids, which name an instance at every length
    families = _by_content(names, problem, directory)
    if not lengths:
        return families
    if None in families:
        if len(lengths) > 1:
            raise UsageError(
                f"Nothing tells which instances have which length. Put {LENGTH_MARK} in their "
                f'names, as in instances = ["data/{LENGTH_MARK}_*"].'
            )
        return {lengths[0]: names}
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


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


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
        files = _unique(file for each in patterns for file in _matches(each, directory, length))
        for file in files:
            if (found := _length_of(problem, directory / file)) not in (None, length):
                raise UsageError(f"{file} is named for the length {length}, but has {found}.")
        families[length] = files
    return families


def _by_content(files: list[str], problem: str, directory: Path) -> Families:
    families: dict[int, list[str]] = defaultdict(list)
    for file in files:
        length = _length_of(problem, directory / file)
        if length is None:
            return {None: files}
        families[length].append(file)
    return {length: families[length] for length in sorted(families)}


def _length_of(problem: str, path: Path) -> int | None:
    """None if popsizer cannot read it. The file may be in the format of the user's own GA.

    A built-in GA reads all its files before any run, and then says what is wrong with them.
    """
    if problem not in PROBLEMS_WITH_FILES:
        return None
    try:
        file = InstanceFile(path.expanduser())
        if problem == "maxsat":
            if file.word("p").lower() != "p":  # newer WCNF files have no header
                return maxsat.read(file.path).length
            file.word("cnf")
        return file.whole("the length", 1, LONGEST)
    except (PopsizerError, RuntimeError):  # expanduser raises the second for an unknown user
        return None
