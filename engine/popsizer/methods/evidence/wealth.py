"""The evidence against each candidate, gathered by betting along any method's runs.

A candidate is a range of sizes, possibly empty or endless. It claims that p(n) ≥ p* exactly for the
sizes in it. Each run bets its forecast q against the candidates whose claim it contradicts. The
true candidate's wealth is a non-negative supermartingale, so it ever reaches 1/δ with probability
at most δ (docs/guarantee.md). A candidate's n* is its first allowed size.

Only the span of the survivors' n* matters. So one survivor is watched at each end of it, and the
others are looked at only when one of those two is dropped.
"""

import copy
import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Self

SIZES_PER_BET = 32  # A scan's cost grows with the sizes tried, so many sizes make it wait.
# Sizes, each with what the proof that it is too small lacks; values of n*, each with what the
# proof against it and all later ones lacks.
Lacking = tuple[list[int], list[float], list[float], list[float]]


def log_payout(target: float, forecast: float, success: bool) -> float:
    """ln r: the factor by which a run multiplies the wealth against the candidates it bet on."""
    return math.log(forecast / target if success else (1 - forecast) / (1 - target))


def gain_per_run(target: float, rate: float) -> float:
    """KL(rate ‖ target): the mean of ln r where p is `rate` and so is the forecast."""
    gain = rate * math.log(rate / target) if rate else 0.0
    if rate < 1:
        gain += (1 - rate) * math.log((1 - rate) / (1 - target))
    return max(gain, 1e-15)


class Candidate(NamedTuple):
    """The range of sizes `first` … `last`, with the log wealth against it."""

    wealth: float
    first: int
    last: int


class Evidence:
    """n* is from `low` to `high`. `high` is infinite while no allowed size need be good."""

    def __init__(self, target: float, delta: float, sizes: range) -> None:
        self.target = target
        self.threshold = -math.log(delta)
        self.sizes = sizes
        self.low = sizes[0]
        self.high: float = math.inf
        self.least_last = 0  # Every range that ends under this size has been dropped.
        # The log wealth against a candidate is `against_empty` plus `extra` at each size in it.
        self.against_empty = 0.0
        self.extra: dict[int, float] = {}
        self._watched = Candidate(0.0, self.low, self.low), Candidate(0.0, 1, 0)
        self._against_lowest = self._against_highest = 0.0
        self._bets_since_scan = 0
        self._lacking: Lacking | None = None  # kept until the next bet

    def add(self, size: int, success: bool, forecast: float) -> bool:
        """Settle one run's bet. True if it narrowed the interval."""
        return self.settle(size, forecast < self.target, log_payout(self.target, forecast, success))

    def settle(self, size: int, too_small: bool, payout: float) -> bool:
        """Settle a bet that `size` is too small, or else that it is good."""
        self.extra[size] = self.extra.get(size, 0.0) + (payout if too_small else -payout)
        if not too_small:
            self.against_empty += payout
        lowest, highest = self._watched
        if (lowest.first <= size <= lowest.last) == too_small:
            self._against_lowest += payout
        if (highest.first <= size <= highest.last) == too_small:
            self._against_highest += payout
        self._bets_since_scan += 1
        self._lacking = None
        if self._against_lowest < self.threshold and self._against_highest < self.threshold:
            return False
        return self._bets_since_scan > len(self.extra) // SIZES_PER_BET and self._drop()

    def _drop(self) -> bool:
        """Close in from both ends. If nothing survives, the least doubted n* is kept."""
        self._bets_since_scan = 0
        points = self._points()
        poorest = self._poorest(points, self._best_endings(points))
        survivors = [n for n, candidate in poorest.items() if candidate.wealth < self.threshold]
        survivors = survivors or [min(poorest, key=poorest.__getitem__)]
        before = self.low, self.high
        self.low = int(min(survivors[0], self.sizes[-1] + self.sizes.step))
        self.high = survivors[-1]
        self._watched = poorest[survivors[0]], poorest[survivors[-1]]
        self._against_lowest, self._against_highest = (each.wealth for each in self._watched)
        if self.high < math.inf and self.against_empty >= self.threshold:
            self.least_last = max(self.least_last, self._first_ending(points))
        return (self.low, self.high) != before

    def _first_ending(self, points: list[int]) -> int:
        """The first point at which a surviving range may end."""
        total = 0.0
        for size in points:
            total = min(total, 0.0) + self.extra.get(size, 0.0)
            if self.against_empty + total < self.threshold:
                return size
        return 0

    def _points(self) -> list[int]:
        """The sizes at which wealth can change: those tried, and the allowed ones next to them."""
        first, last, step = self.sizes[0], self.sizes[-1], self.sizes.step
        points = {first, last, self.low, self.least_last or first, *self.extra}
        beside = [(size - 1) // step * step for size in points]
        beside += [(size // step + 1) * step for size in points]
        return sorted(points.union(size for size in beside if first < size < last))

    def _best_endings(self, points: list[int]) -> list[tuple[float, int]]:
        """For a range that starts at each point: the least sum of `extra`, and where it ends."""
        endings, total, last = [], 0.0, 0
        for size in reversed(points):
            if total >= 0 and size >= self.least_last:
                total, last = 0.0, size
            total += self.extra.get(size, 0.0)
            endings.append((total, last))
        return endings[::-1]

    def _poorest(
        self, points: list[int], endings: list[tuple[float, int]]
    ) -> dict[float, Candidate]:
        """For each n* in the interval, in order, the candidate with the least wealth against it."""
        poorest: dict[float, Candidate] = {}
        without_size = Candidate(self.against_empty, 1, 0)
        lead, first = 0.0, 0  # A range may begin with sizes that are not allowed.
        for size, (total, last) in zip(points, endings, strict=True):
            if lead >= 0:
                lead, first = 0.0, size
            if size in self.sizes:
                if self.low <= size <= self.high:
                    poorest[size] = Candidate(self.against_empty + lead + total, first, last)
                lead = 0.0
            else:
                lead += self.extra.get(size, 0.0)
                without_size = min(without_size, Candidate(self.against_empty + lead, first, size))
        if self.high == math.inf:
            poorest[math.inf] = without_size
        return poorest

    def missing(self, sizes: Sequence[int]) -> tuple[list[float], list[float]]:
        """The log wealth that bets at each allowed size must win to prove n* > it, and n* ≤ it.

        The first counts only the candidates that hold the size. The rest lie wholly under it, and
        fall with the proof that some larger size is good.
        """
        self._lacking = self._lacking or self._lacking_wealth()
        points, to_low, starts, to_high = self._lacking
        return (
            [to_low[bisect_left(points, size)] if size >= self.low else 0.0 for size in sizes],
            [to_high[bisect_right(starts, size)] for size in sizes],
        )

    def _lacking_wealth(self) -> Lacking:
        points, to_low, lead = self._points(), [], 0.0
        endings = self._best_endings(points)
        rest = sum(self.extra.values())
        for size, (total, _) in zip(points, endings, strict=True):
            if self.high == math.inf:
                total = max(total, rest)  # The ranges that end early will fall with the high end.
                rest -= self.extra.get(size, 0.0)
            to_low.append(max(0.0, self.threshold - self.against_empty - lead - total))
            if size > self.low - self.sizes.step or self.low == self.sizes[0]:
                lead = min(0.0, lead + self.extra.get(size, 0.0))
        poorest, to_high = self._poorest(points, endings), [0.0]
        for candidate in reversed(poorest.values()):
            to_high.append(max(to_high[-1], self.threshold - candidate.wealth))
        return points, [*to_low, self.threshold], list(poorest), to_high[::-1]

    def interval(self) -> tuple[int, int | None]:
        """The guaranteed interval for n*. Its high end is None until some size is proven good."""
        return self.low, None if self.high == math.inf else int(self.high)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.extra = self.extra.copy()
        return twin
