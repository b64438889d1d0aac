"""Two GAs on one case: what is proven of the ratio of their costs, and the price of the rest.

The chance of any false winner in a study is `LEVEL`. Most of it is shared among the cells'
intervals for n*, and the rest among the pairs' margins for noise. Both hold after every run, so
the study may look and stop when it likes (docs/comparisons.md).
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from popsizer.stats.effort import Estimate, exp_interval
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.costs import SHOWN_RISK, Bounds, Measure, highest_log_ratio
from popsizer.study.analysis.pricing import Batch, Frontiers, Price, frontiers_of, price_of
from popsizer.study.analysis.summary import Summary
from popsizer.study.spec.cell import Case, Study

LEVEL = 0.05
SIZES_SHARE = 0.9  # of the level

Standing = Literal["winner", "within_margin", "open", "not_compared"]
Pair = tuple[CellResult, CellResult]


class Risks(NamedTuple):
    size: float  # for each cell's interval for n*
    cost: float  # for each pair of cells


def pairs_by_case(study: Study) -> dict[Case, int]:
    rivals: dict[Case, list[str]] = defaultdict(list)
    for cell in study.cells:
        rivals[cell.case].append(cell.ga)
    if study.baseline:
        return {case: len(gas) - 1 for case, gas in rivals.items() if study.baseline in gas}
    return {case: math.comb(len(gas), 2) for case, gas in rivals.items()}


def risks_of(study: Study) -> Risks:
    pairs = pairs_by_case(study)
    sized = sum(cell.sized and bool(pairs.get(cell.case)) for cell in study.cells)
    size, cost = LEVEL * SIZES_SHARE, LEVEL * (1 - SIZES_SHARE)
    return Risks(size / max(sized, 1), cost / max(sum(pairs.values()), 1))


class Request(NamedTuple):
    """What one cell should do for a contest."""

    cell: CellResult
    runs: float  # in all
    batch: Batch | None  # the first of them


class Contest:
    """`first` seems the cheaper. Over instances, the ratio is the geometric mean of theirs."""

    def __init__(self, one: Summary, other: Summary, risk: float, margin: float) -> None:
        self.case, self.risk, self.log_margin = one.case, risk, math.log1p(margin)
        self.measure: Measure = "expected" if one.fixed or other.fixed else "mean"
        self.first, self.second = one, other
        rivals = {cell.instance: cell for cell in other.cells}
        shared = [(cell, rivals[cell.instance]) for cell in one.cells if cell.instance in rivals]
        self.pairs: list[Pair] = [pair for pair in shared if not any(map(self.obstacle, pair))]
        self.left_out = [pair for pair in shared if any(map(self.obstacle, pair))]
        if self.log_ratios and fmean(self.log_ratios) > 0:
            self.first, self.second = other, one
            self.pairs = [(second, first) for first, second in self.pairs]

    def obstacle(self, cell: CellResult) -> str | None:
        """Why the cell can't be compared, as words that follow its name."""
        if self.measure == "expected" and not cell.exclusion and not cell.costs.reported.all():
            return f"does not report the {cell.cost} of every run"
        return cell.exclusion

    def _bounds(self, risk: float, for_verdict: bool) -> list[tuple[Bounds, Bounds]]:
        """For each pair; none until every cell has a cost."""
        found = []
        for pair in self.pairs:
            first, second = (cell.costs.bounds(self.measure, risk, for_verdict) for cell in pair)
            if first is None or second is None:
                return []
            found.append((first, second))
        return found

    def _log_interval(self, risk: float, for_verdict: bool) -> tuple[float, float]:
        if not (bounds := self._bounds(risk, for_verdict)):
            return -math.inf, math.inf
        low = -fmean(highest_log_ratio(second, first) for first, second in bounds)
        return low, fmean(highest_log_ratio(first, second) for first, second in bounds)

    @property
    def log_ratios(self) -> list[float]:
        return [first.value - second.value for first, second in self._bounds(SHOWN_RISK, False)]

    @cached_property
    def ratio(self) -> Estimate | None:
        if not self.log_ratios:
            return None
        ends = exp_interval(*self._log_interval(SHOWN_RISK, False))
        return Estimate(math.exp(fmean(self.log_ratios)), ends)

    @property
    def held_up(self) -> bool:
        """Whether the dearer GA might be cheaper at a size that the study forbids."""
        return any(c.has_floor and c.state.proven[0] <= c.goal.sizes[0] for _, c in self.pairs)

    @cached_property
    def standing(self) -> Standing:
        if not self.pairs:
            return "not_compared"
        if any(cell.state.in_doubt for cell in self.cells()):
            return "open"
        low, high = self._log_interval(self.risk, True)
        if high < 0 and not self.held_up:
            return "winner"
        return "within_margin" if max(high, -low) < self.log_margin else "open"

    @cached_property
    def requests(self) -> list[Request] | None:
        """The runs that should end an open contest soonest. None if the fits show no way."""
        found = [(self._frontiers(first), self._frontiers(second)) for first, second in self.pairs]
        frontiers = [(first, second) for first, second in found if first and second]
        if len(frontiers) < len(found):
            return None
        # Each instance must come as near to its own ratio as the mean must to the mean's.
        ratios = self.log_ratios
        shifts = [ratio - fmean(ratios) for ratio in ratios] if ratios[1:] else [0.0]
        to_win: list[list[Request] | None] = []
        to_tie: list[list[Request] | None] = []
        for pair, (first, second), shift in zip(self.pairs, frontiers, shifts, strict=True):
            to_win.append(_requests(pair, price_of(first.upper, second.lower_to_lose, shift)))
            up = price_of(first.upper, second.lower, self.log_margin + shift)
            down = price_of(second.upper, first.lower, self.log_margin - shift)
            to_tie += [_requests(pair, up), _requests(pair[::-1], down)]
        ways = [[r for part in way for r in part or ()] for way in (to_win, to_tie) if all(way)]
        return min(ways, key=lambda way: sum(each.runs for each in way), default=None)

    def _frontiers(self, cell: CellResult) -> Frontiers | None:
        known, key = _FRONTIERS.setdefault(cell, {}), (self.measure, self.risk)
        if key not in known:
            known[key] = frontiers_of(cell, *key)
        return known[key]

    @property
    def runs_to_settle(self) -> dict[CellResult, float] | None:
        if self.standing != "open" or self.requests is None:
            return None
        runs: dict[CellResult, float] = defaultdict(float)
        for request in self.requests:
            runs[request.cell] += request.runs
        return runs

    def cells(self) -> Iterator[CellResult]:
        return (cell for pair in self.pairs for cell in pair)


# A cell meets many rivals with the same frontiers.
_FRONTIERS: WeakKeyDictionary[CellResult, dict[tuple[Measure, float], Frontiers | None]] = (
    WeakKeyDictionary()
)


def _requests(pair: Sequence[CellResult], price: Price | None) -> list[Request] | None:
    return price and list(map(Request, pair, *price, strict=True))
