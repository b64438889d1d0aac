"""The length of the problem in an instance file, read without building the problem if possible."""

import re
from contextlib import suppress
from pathlib import Path

from popsizer.errors import PopsizerError
from popsizer.problems import maxsat, nk, spin_glass
from popsizer.problems.instance_file import LONGEST, InstanceFile, read_instance_text

PROBLEMS_WITH_FILES = ("nk", "spin-glass", "maxsat")
# DIMACS files (`p cnf 50 218`, `p edge 50 100`) and TSPLIB's state their length in a header.
STATED_LENGTH = re.compile(r"(?im)^[ \t]*(?:p[ \t]+\w+[ \t]|dimension[ \t]*:)[ \t]*(\d{1,9})\b")
HEADER_LETTERS = 10_000


def length_of(path: Path, problem: str) -> int | None:
    """None if it cannot be read, as the file may be in the format of the user's own GA.

    A built-in GA reads all its files before any run, and then says what is wrong with them.
    """
    with suppress(PopsizerError):
        if problem in ("nk", "spin-glass"):
            return InstanceFile(path).whole("the length", 1, LONGEST)
        if found := STATED_LENGTH.search(read_instance_text(path)[:HEADER_LETTERS]):
            return int(found[1]) or None
        # Only the whole file shows whether it is in one of the formats that have no header.
        for read in (maxsat.read, nk.read, spin_glass.read):
            with suppress(PopsizerError):
                return read(path).length
    return None
