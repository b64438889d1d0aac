"""What one page of the lab shows, as plain values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from popsizer.chart import Chart

TONES = {
    "wald": "error",
    "clopper-pearson": "secondary",
    "agresti-coull": "success",
    "wilson": "primary",
    "bayes": "accent",
}


class LabTable(NamedTuple):
    """A row for each of the five intervals."""

    title: str
    headings: Sequence[str]
    cells: Mapping[str, Sequence[str]]
    bars: Mapping[str, tuple[float, float]]  # drawn beside the cells, from low to high
    axis: tuple[float, float]  # the ends of the bars' scale
    mark: float | None = None  # pointed out on every bar
    essential: bool = True  # if false, a short screen leaves the table out


class LabPage(NamedTuple):
    setting_names: Sequence[str]  # the settings that it depends on
    sentence: str
    figures: Sequence[Chart]
    table: LabTable | None = None
