"""Printing. Results go to stdout and all else to stderr, always without control characters."""

import json
import shutil
import sys
import textwrap
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from popsizer.text import one_line, printable

NO_ANSWER = 3
INTERRUPTED = 130


def say(text: str = "") -> None:
    print(printable(text))


def screen_width() -> int:
    """A file or a pipe takes lines of any length."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def wrapped(paragraph: str, width: int) -> str:
    """A terminal would break it in mid-word."""
    return textwrap.fill(paragraph, width, break_long_words=False, break_on_hyphens=False)


def say_wrapped(paragraph: str) -> None:
    say(wrapped(paragraph, screen_width()))


def say_facts(headline: str, facts: Mapping[str, object]) -> None:
    """A line for each fact that is known, under the headline."""
    say(headline)
    width = max(map(len, facts)) + 2
    for name, fact in facts.items():
        if fact:
            say(f"  {name:<{width}}{fact}")


def warn(text: str) -> None:
    # A job outlives the terminal or the pipe that its messages went to.
    with suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def table(
    headings: Sequence[str], rows: Sequence[Sequence[object]], left: Collection[int] = ()
) -> str:
    """Aligned columns: to the right, but for those whose index is in `left`. None is blank."""
    cells = [headings, *([one_line("" if c is None else str(c)) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index in left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
