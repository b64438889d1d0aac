"""Rows that a Why panel is laid out from: some are left out of a low panel, some grow in a tall."""

from collections.abc import Sequence
from typing import NamedTuple

from popsizer_tui.widgets.lines import Line, first_that_fits

ALWAYS = 9
THICKEST = 5


class WhyRow(NamedTuple):
    line: Line
    need: int = ALWAYS  # the least needed rows go first
    filler: Line | None = None  # repeated round the row, to make a bar thicker


def gap(need: int) -> WhyRow:
    return WhyRow((), need)


def words(width: int, *choices: str, tone: str = "", need: int = ALWAYS) -> WhyRow:
    """The first wording that fits."""
    return WhyRow([(first_that_fits(width, *choices), tone)], need)


def fitted(rows: Sequence[WhyRow], height: int) -> list[Line]:
    """At most `height` lines, centred."""
    most_needed = sorted(range(len(rows)), key=lambda place: -rows[place].need)[:height]
    kept = [rows[place] for place in sorted(most_needed)]
    growing = sum(row.filler is not None for row in kept)
    extra = min((height - len(kept)) // (growing + 1), THICKEST - 1)
    lines: list[Line] = []
    for line, _, filler in kept:
        if filler is None:
            lines.append(line)
        else:
            lines += [*[filler] * (extra // 2), line, *[filler] * (extra - extra // 2)]
    margin: list[Line] = [()] * ((height - len(lines)) // 2)
    return margin + lines
