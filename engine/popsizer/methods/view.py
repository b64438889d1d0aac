"""What a method shows of itself, in terms that any screen can draw without knowing the method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Gauge(NamedTuple):
    """A figure on its way to the threshold at which the method decides."""

    name: str  # stays the same from run to run, as plots use it to join points
    value: float
    threshold: float
    top: float  # the scale runs from 0 to this
    text: str  # the comparison with its real numbers, in at most 40 characters
    low_threshold: float | None = None  # for a figure that also decides by falling
    is_logarithm: bool = False  # the figures are natural logarithms of those that `text` gives


class Column(NamedTuple):
    """One figure of the method's own for each bar that has it, such as p̃."""

    heading: str
    values: Mapping[int, float]  # by size
    style: str = ".2f"
    minor: bool = False  # the first to go where the table is narrow


class Curve(NamedTuple):
    """A line for the plot of success rate by size."""

    name: str
    points: tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class View:
    sizes: tuple[int, ...] = ()  # bars to list even while they have no runs
    columns: tuple[Column, ...] = ()
    curves: tuple[Curve, ...] = ()
    bracket: tuple[int, int] | None = None  # the sizes still in play, in the method's own eyes
    decisions: tuple[str, ...] = ()  # one short line for each so far, oldest first
