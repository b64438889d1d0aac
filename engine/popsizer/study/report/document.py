"""A report as plain values, which the terminal, Markdown, LaTeX and the figures all draw from."""

from collections.abc import Sequence
from typing import NamedTuple

Row = Sequence[str]


class Table(NamedTuple):
    headings: Row
    rows: Sequence[Row]
    left: frozenset[int]  # the columns of words; figures go to the right


class Section(NamedTuple):
    title: str
    table: Table | None = None
    paragraphs: Sequence[str] = ()


def table_of(columns: Sequence[str], rows: Sequence[Row]) -> Table | None:
    """Columns whose heading starts with `<` hold words. Those that are all blank are left out."""
    kept = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    if not kept:
        return None
    return Table(
        [columns[index].removeprefix("<") for index in kept],
        [[row[index] for index in kept] for row in rows],
        frozenset(place for place, index in enumerate(kept) if columns[index].startswith("<")),
    )


def amount(value: float | None) -> str:
    """A count or a mean, with no more digits than a reader needs."""
    if value is None:
        return ""
    if abs(value) >= 1e12:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 100 or isinstance(value, int) else f"{value:.1f}"


def span(interval: tuple[float, float] | None, pattern: str | None = None) -> str:
    if interval is None:
        return ""
    return " to ".join(format(end, pattern) if pattern else amount(end) for end in interval)


class Dot(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None


class Series(NamedTuple):
    name: str
    dots: Sequence[Dot]
    line: Sequence[tuple[float, float]] = ()  # a fit, or a path through the dots
    doubtful: Sequence[Dot] = ()  # of cells that are below the target
    detail: str = ""  # for a legend with room for it

    @property
    def label(self) -> str:
        return f"{self.name} ({self.detail})" if self.detail else self.name


class Figure(NamedTuple):
    name: str  # of its files
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    level: float | None = None  # the target, on a figure of success rates
