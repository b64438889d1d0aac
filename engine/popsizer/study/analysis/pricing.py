"""The cheapest runs that would settle a comparison. This affects a study's cost, never its risk.

"A costs less than B" needs only a high end for A's n* and a low end for B's, and the wider the gap,
the further out and the cheaper these are. For each number of runs, a cell's frontier holds the best
bound on its cost that they should prove. A price is the least sum at which two frontiers part.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from popsizer.stats.cost_curve import Array, CostCurve
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.costs import Bounds, Measure, highest_log_ratio, margins_of

SPARE_RUNS = np.array([0, *np.geomspace(3, 60_000, 34)])  # beyond the fewest that close n*
LOW_SHARES = np.array([0.0, 0.5, 1.0])  # of the runs that are only for the noise in the costs
MARGIN_WEIGHT = 0.75  # two like margins in quadrature each count about this much


class Batch(NamedTuple):
    size: int
    runs: float


class Frontier(NamedTuple):
    """Each array has a row for each number of runs."""

    runs: Array
    bounds: Bounds
    batches: Array  # for each end, in the order of their proofs: its size, runs and extra runs

    def next_batch(self, row: int) -> Batch | None:
        ends = self.batches[row].tolist()
        proofs = [Batch(int(size), runs) for size, runs, _ in ends if runs > 0]
        extras = [Batch(int(size), runs) for size, _, runs in ends if runs > 0]
        return next(iter(proofs + extras), None)


class Frontiers(NamedTuple):
    upper: Frontier  # to show that the cell costs little
    lower: Frontier  # and much
    lower_to_lose: Frontier  # which also needs n* to be above a size floor


class Price(NamedTuple):
    runs: tuple[float, float]  # for each of two cells
    batches: tuple[Batch | None, Batch | None]


def price_of(first: Frontier, second: Frontier, log_ratio: float) -> Price | None:
    """To show that the first costs less than the second times the ratio, if that seems true."""
    rows = first.bounds._replace(
        ends=first.bounds.ends[:, None],
        margins=first.bounds.margins[:, None],
        above=first.bounds.above[:, None],
    )
    parted = highest_log_ratio(rows, second.bounds) < log_ratio
    totals = np.where(parted, first.runs[:, None] + second.runs, np.inf)
    row, column = map(int, np.unravel_index(totals.argmin(), totals.shape))
    if math.isinf(totals[row, column]):
        return None
    runs = float(first.runs[row]), float(second.runs[column])
    return Price(runs, (first.next_batch(row), second.next_batch(column)))


class _Ends(NamedTuple):
    """The choices for one end of the interval for n*."""

    ends: Array
    sizes: Array  # to run at
    rates: Array
    runs: Array


def _choices(cell: CellResult) -> tuple[_Ends, _Ends] | None:
    """For the low end and the high end. Each includes the end that is proven already."""
    state, step = cell.state, cell.goal.size_step
    if cell.fixed:
        only = _Ends(*np.array([[cell.costs.size], [cell.costs.size], [1], [0]], float))
        return only, only
    if (outlook := state.outlook) is None:
        return None
    low, high = state.proven
    sizes, rates = outlook.sizes, outlook.rates
    lows = np.isfinite(outlook.runs_for_low) & (sizes >= low)
    highs = np.isfinite(outlook.runs_for_high) & (sizes <= (high or math.inf))
    if not highs.any():
        return None
    to_low = _Ends(sizes[lows] + step, sizes[lows], rates[lows], outlook.runs_for_low[lows])
    first = int(np.searchsorted(sizes, low - step).clip(max=len(sizes) - 1))
    proven = low, sizes[first], rates[first], 0
    return (
        _Ends(*map(np.append, proven, to_low, strict=True)),
        _Ends(sizes[highs], sizes[highs], rates[highs], outlook.runs_for_high[highs]),
    )


def frontiers_of(cell: CellResult, measure: Measure, risk: float) -> Frontiers | None:
    curve, now = cell.costs.curve(measure, True), cell.costs.bounds(measure, risk, True)
    choices = _choices(cell)
    if not (curve and now and choices):
        return None
    lows, highs = choices
    spare = SPARE_RUNS + lows.runs.min() + highs.runs.min()
    runs = spare[spare <= max(spare[0], cell.goal.max_runs - cell.state.runs)]
    # Every way to spend each number of runs: a low end, a high end, and a split of the rest.
    grid = np.indices((len(lows.ends), len(highs.ends), len(LOW_SHARES))).reshape(3, -1)
    low, high = _Ends(*(a[grid[0]] for a in lows)), _Ends(*(a[grid[1]] for a in highs))
    rest = runs[:, None] - low.runs - high.runs
    extra_low = rest.clip(0) * LOW_SHARES[grid[2]]
    extra_high = rest.clip(0) - extra_low
    future: CostCurve = curve
    for end, extra in ((low, extra_low), (high, extra_high)):
        future = future.with_more((end.runs + extra) * end.rates, np.log(end.sizes))
    log_ends = np.log([low.ends, high.ends])[:, None]
    ends = now.value + curve.power * (log_ends - math.log(cell.costs.size))
    margins = margins_of(future, log_ends, risk / 2 if measure == "expected" else risk)
    margins = np.where(rest > -1e-9, margins, np.inf)
    # At a fixed size the allowances are for the success rate, which more runs pin down.
    shrinkage = np.sqrt(cell.state.runs / (cell.state.runs + (runs if cell.fixed else 0 * runs)))
    rows = np.arange(len(runs))
    dips = curve.dip(*log_ends[:, 0])
    below = now.below - curve.dip(*cell.costs.log_ends(True))

    def best(sign: int, margins: Any) -> Frontier:
        worst = (sign * ends + MARGIN_WEIGHT * margins).max(axis=0)
        way = (worst + dips if sign < 0 else worst).argmin(axis=1)
        # The end that decides the bound comes first.
        batches = [
            [end.sizes[way], end.runs[way], extra[rows, way]]
            for end, extra in ((low, extra_low), (high, extra_high))[::-sign]
        ]
        allowances = below * shrinkage + dips[way], now.above * shrinkage
        bounds = Bounds(now.value, ends[:, 0, way].T, margins[:, rows, way].T, *allowances)
        return Frontier(runs, bounds, np.array(batches).transpose(2, 0, 1))

    lower = to_lose = best(-1, margins)
    if cell.has_floor and cell.state.proven[0] <= cell.goal.sizes[0]:
        to_lose = best(-1, np.where(low.ends > cell.goal.sizes[0], margins, np.inf))
    return Frontiers(best(1, margins), lower, to_lose)
