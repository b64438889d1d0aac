"""How each GA's evaluations and n* grow with the length of a problem."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from popsizer.stats.fits import PowerLaw, fit_power_law
from popsizer.study.analysis.cell_result import CellResult


class Scaling(NamedTuple):
    ga: str
    problem: str
    lengths: tuple[int, ...]
    evaluations: PowerLaw
    size: PowerLaw

    def to_json(self) -> dict[str, Any]:
        return {
            "ga": self.ga,
            "problem": self.problem,
            "lengths": self.lengths,
            "exponent": self.evaluations.exponent,
            "interval": self.evaluations.interval,
            "size_exponent": self.size.exponent,
            "size_interval": self.size.interval,
        }


def scalings_of(cells: Sequence[CellResult]) -> list[Scaling]:
    """One for each GA and problem with sound cells at two lengths or more."""
    series: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for cell in cells:
        if cell.length and not (cell.exclusion or cell.held_up):
            series[cell.ga, cell.problem].append(cell)
    return [_scaling(each) for each in series.values() if len({c.length for c in each}) > 1]


def _scaling(cells: Sequence[CellResult]) -> Scaling:
    lengths = [cell.length or 0 for cell in cells]
    means, mean_margins = zip(*map(_evaluations, cells), strict=True)
    sizes, size_margins = zip(*map(_size, cells), strict=True)
    return Scaling(
        cells[0].ga,
        cells[0].problem,
        tuple(sorted(set(lengths))),
        fit_power_law(lengths, means, mean_margins),
        fit_power_law(lengths, sizes, size_margins),
    )


def _half_log_range(values: Sequence[float]) -> float:
    return math.log(max(values) / min(values)) / 2


def _evaluations(cell: CellResult) -> tuple[float, float]:
    """The mean, and the margin of its logarithm from both measurement and the error in n*."""
    assert cell.effort is not None
    means = [p.effort.mean for p in cell.points.values() if p.effort and p.effort.mean]
    margin = math.hypot(cell.effort.margin / cell.effort.mean, _half_log_range(means))
    return cell.effort.mean, margin


def _size(cell: CellResult) -> tuple[float, float]:
    assert cell.size and cell.ends
    low, high = cell.ends
    return cell.size, _half_log_range([low, cell.size, high or cell.goal.max_size])
