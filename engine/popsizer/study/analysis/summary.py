"""One GA on one problem at one length: a single cell, or one for each of its instances."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from popsizer.stats.effort import Estimate
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.spec.cell import Case


class Spread(NamedTuple):
    """Over instances."""

    mean: float
    median: float
    sd: float | None
    least: float
    most: float


def _spread(estimates: Sequence[Estimate]) -> Spread | None:
    if not (values := [each.value for each in estimates]):
        return None
    sd = statistics.stdev(values) if values[1:] else None
    return Spread(statistics.fmean(values), statistics.median(values), sd, min(values), max(values))


def _average(estimates: Sequence[Estimate]) -> Estimate | None:
    if not estimates:
        return None
    value = statistics.fmean(each.value for each in estimates)
    closed = [each.interval for each in estimates if each.interval]
    if len(closed) < len(estimates):
        return Estimate(value, None)
    low, high = map(statistics.fmean, zip(*closed, strict=True))
    return Estimate(value, (low, high))


class Summary:
    """`size`, `cost` and `expected` are means over the cells that have the figure."""

    def __init__(self, case: Case, cells: Sequence[CellResult]) -> None:
        self.case = case
        self.cells = tuple(cells)
        self.ga, self.params, self.fixed = cells[0].ga, cells[0].params, cells[0].fixed

    def __repr__(self) -> str:
        return f"Summary({self.ga!r}, {str(self.case)!r}, size={self.size}, cost={self.cost})"

    @cached_property
    def _sizes(self) -> list[Estimate]:
        return [
            Estimate(size, (cell.ends[0], cell.ends[1]) if cell.ends[1] else None)
            for cell in self.cells
            if cell.ends and (size := cell.state.answer)
        ]

    @cached_property
    def _costs(self) -> list[Estimate]:
        return [Estimate(*cell.effort[:2]) for cell in self.cells if cell.effort]

    @cached_property
    def size(self) -> Estimate | None:
        return _average(self._sizes)

    @cached_property
    def cost(self) -> Estimate | None:
        """Of a successful run."""
        return _average(self._costs)

    @cached_property
    def expected(self) -> Estimate | None:
        """Of a success, with failed runs counted."""
        return _average([cell.expected for cell in self.cells if cell.expected])

    @property
    def size_spread(self) -> Spread | None:
        return _spread(self._sizes)

    @property
    def cost_spread(self) -> Spread | None:
        return _spread(self._costs)

    def to_json(self) -> dict[str, Any]:
        cost = self.cells[0].cost
        found: dict[str, Any] = {"ga": self.ga, **self.case._asdict(), "instances": len(self.cells)}
        found |= {"params": dict(self.params), "answered": len(self._sizes or self._costs)}
        figures = ("size", self.size, self.size_spread), (cost, self.cost, self.cost_spread)
        for name, mean, spread in figures:
            for index, part in enumerate(Spread._fields):
                found[f"{part}_{name}"] = spread and spread[index]
            found[f"mean_{name}_interval"] = mean and mean.interval
        return found


def summaries_of(cells: Iterable[CellResult]) -> list[Summary]:
    groups: dict[tuple[Case, str], list[CellResult]] = defaultdict(list)
    for cell in cells:
        groups[cell.case._replace(instance=None), cell.ga].append(cell)
    return [Summary(case, own) for (case, _), own in groups.items()]
