"""What a plot shows, as plain values, for the terminal and for printed figures alike.

Any numbers will do: what can't be drawn is left out. A mark with a name appears in the legend, and
marks that share a name are one series. A tone names a colour: primary, secondary, accent, success,
error, muted or faint.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

type Points = Sequence[tuple[float, float]]
BRAILLE = "braille"  # the marker with eight dots to a cell


class Curve(NamedTuple):
    name: str
    points: Points
    tone: str = "primary"
    dotted: bool = False


class Dots(NamedTuple):
    name: str
    points: Points
    tone: str = "primary"
    marker: str = "●"


class Spans(NamedTuple):
    """Upright strokes, each (x, low, high), such as intervals."""

    name: str
    spans: Sequence[tuple[float, float, float]]
    tone: str = "muted"
    marker: str = "│"


class Columns(NamedTuple):
    """Filled columns that stand on zero, each (left, right, height), such as a histogram."""

    name: str
    columns: Sequence[tuple[float, float, float]]
    tone: str = "primary"
    marker: str = "█"


class Rule(NamedTuple):
    """A dashed line right across the plot, at one y or, if upright, at one x."""

    name: str
    at: float
    tone: str = "accent"
    upright: bool = False


Mark = Curve | Dots | Spans | Columns | Rule


class Axis(NamedTuple):
    """An end left as None is fitted to the marks."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    whole: bool = False  # ticks only at whole numbers
    label: str = ""
    ticks: Sequence[tuple[float, str]] = ()  # each value with its text, in place of round ones


class Chart(NamedTuple):
    marks: Sequence[Mark] = ()  # later ones cover earlier ones
    x: Axis = Axis()
    y: Axis = Axis()
    note: str = ""  # written across the middle, as when there is nothing to plot yet
    title: str = ""


def round_up(value: float) -> float:
    """The next round number, so that an axis that grows seldom moves."""
    if value <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(value))
    return next(m * power for m in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if m * power >= value)
