"""Which GA needs fewer evaluations, where the data can tell.

Evaluations follow the size, and n* is known only to an interval, so a rank test between two cells
mostly detects the error in their sizes. A winner must therefore also win when it is run at the
dearest size of its interval, and the other GA at its cheapest.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

from popsizer.job import Tolerance
from popsizer.stats.effort import Estimate, Sample, holm, mann_whitney, ratio
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.point import FEWEST_SUCCESSES
from popsizer.study.spec.cell import Case

LEVEL = 0.05
CLOSE = 1.02  # no affordable tolerance separates a smaller ratio


@dataclass(frozen=True)
class Comparison:
    """Two GAs on one case. `first` has the lower mean; ratios are first / second."""

    case: Case
    first: str
    second: str
    ratio: float | None = None
    ratio_interval: tuple[float, float] | None = None  # at these sizes
    ratio_at_ends: float | None = None  # at the least favourable ends
    p_value: float | None = None  # Mann-Whitney at the answers, unadjusted
    p_holm: float | None = None
    p_holm_at_ends: float | None = None  # of the weaker of that test and the one at the ends
    winner: str | None = None
    suggested_tolerance: str | None = None
    sentence: str = ""

    def to_json(self) -> dict[str, Any]:
        values = asdict(self)
        del values["case"]
        return self.case._asdict() | values


class _Contest:
    """The tests for one pair, before Holm's correction."""

    def __init__(self, one: CellResult, other: CellResult) -> None:
        self.first, self.second = sorted((one, other), key=lambda cell: _effort(cell).mean)
        efforts = _effort(self.first), _effort(self.second)
        self.ratio = ratio(*efforts)
        self.test = mann_whitney(*efforts)
        self.ratio_at_ends: float | None = None
        self.p_at_ends = 1.0
        mine, theirs = _efforts_at_ends(self.first), _efforts_at_ends(self.second)
        if mine and theirs:
            dearest = max(mine, key=lambda sample: sample.mean)
            cheapest = min(theirs, key=lambda sample: sample.mean)
            self.ratio_at_ends = dearest.mean / cheapest.mean
            tests = self.test, mann_whitney(dearest, cheapest)
            # Ranks can differ where means do not, as when a GA's few slow runs are very slow.
            fewer = _clearly_fewer(self.ratio) and _clearly_fewer(ratio(dearest, cheapest))
            if fewer and not self.second.held_up and all(t.chance_fewer > 0.5 for t in tests):
                self.p_at_ends = max(test.p_value for test in tests)

    def conclude(self, p_holm: float, p_holm_at_ends: float) -> Comparison:
        first, second = self.first.ga, self.second.ga
        comparison = Comparison(
            self.first.case,
            first,
            second,
            *self.ratio,
            self.ratio_at_ends,
            self.test.p_value,
            p_holm,
            p_holm_at_ends,
        )
        times = f"{self.ratio.value:.3g} times as many"
        if p_holm_at_ends <= LEVEL:
            sentence = (
                f"{first} needs fewer evaluations than {second}: {times}, and "
                f"{self.ratio_at_ends:.3g} at the least favourable sizes."
            )
            return replace(comparison, winner=first, sentence=sentence + self._reversal())
        if p_holm > LEVEL:
            finding = "the data shows no difference"
        elif self.test.chance_fewer <= 0.5:
            finding = f"{first} has the lower mean, but most of its runs take more evaluations"
        elif not _clearly_fewer(self.ratio):
            finding = f"most runs of {first} take fewer evaluations, but the means may be equal"
        elif self.second.held_up:
            sentence = (
                f"No winner between {first} and {second}: {first} took {times} evaluations, but "
                f"{second} may need fewer under its smallest size, {self.second.goal.sizes[0]}. "
                "A lower min_size or size_step might settle it."
            )
            return replace(comparison, sentence=sentence)
        else:
            finding = f"{first} took {times} evaluations, but the error in n* could explain that"
        tolerance = self._settling_tolerance()
        sentence = f"No winner between {first} and {second}: {finding}. {self._advice(tolerance)}"
        return replace(comparison, suggested_tolerance=tolerance, sentence=sentence.strip())

    def _reversal(self) -> str:
        """The test sees only successful runs, and a GA's failures may be what costs most."""
        mine, theirs = (cell.point and cell.point.expected for cell in (self.first, self.second))
        if not (mine and theirs and mine.value > theirs.value):
            return ""
        return f" With failed runs counted, it took {mine.value / theirs.value:.3g} times as many."

    def _settling_tolerance(self) -> str | None:
        """The tolerance at which the intervals would take up half of the gap, or less."""
        cells = self.first, self.second
        if all(cell.ends and cell.ends[0] == cell.ends[1] for cell in cells):
            return None
        share = 0.5
        if self.ratio_at_ends and self.ratio_at_ends > self.ratio.value:
            gap = math.log(max(1 / self.ratio.value, CLOSE))
            share = min(share, gap / 2 / math.log(self.ratio_at_ends / self.ratio.value))
        amount, relative = self.first.goal.tolerance
        finer = max(1.0, float(f"{amount * share:.1g}"))
        return str(Tolerance(finer, relative)) if finer < amount else None

    def _advice(self, tolerance: str | None) -> str:
        if any(cell.goal.method == "bisection" for cell in (self.first, self.second)):
            return "The certified method, which narrows the interval for n*, might settle it."
        if tolerance is None:
            return "More measurement runs might settle it."
        more_runs = "" if _clearly_fewer(self.ratio) else " and more measurement runs"
        return f"A tolerance of {tolerance}{more_runs} might settle it."


def _clearly_fewer(quotient: Estimate) -> bool:
    return quotient.interval is not None and quotient.interval[1] < 1


def _effort(cell: CellResult) -> Sample:
    assert cell.effort is not None
    return cell.effort


def _testable(effort: Sample | None) -> bool:
    return effort is not None and effort.count >= FEWEST_SUCCESSES and effort.mean > 0


def _efforts_at_ends(cell: CellResult) -> list[Sample]:
    """The samples at the answer and at both ends; none if an end is open or had too few."""
    samples = [point.effort for point in cell.points_across]
    return [each for each in samples if each] if all(map(_testable, samples)) else []


def _obstacle(cell: CellResult) -> str | None:
    if cell.exclusion or _testable(cell.effort):
        return cell.exclusion
    return f"has fewer than {FEWEST_SUCCESSES} successful runs"


def compare_cells(cells: Sequence[CellResult]) -> list[Comparison]:
    """Every pair of GAs on each case. Holm's correction covers the whole study."""
    by_case: dict[Case, list[CellResult]] = defaultdict(list)
    for cell in cells:
        by_case[cell.case].append(cell)
    pairs = [pair for rivals in by_case.values() for pair in combinations(rivals, 2)]
    contests = {pair: _Contest(*pair) for pair in pairs if not any(map(_obstacle, pair))}
    adjusted = zip(
        holm([contest.test.p_value for contest in contests.values()]),
        holm([contest.p_at_ends for contest in contests.values()]),
        strict=True,
    )
    return [
        contests[pair].conclude(*next(adjusted)) if pair in contests else _no_contest(*pair)
        for pair in pairs
    ]


def _no_contest(first: CellResult, second: CellResult) -> Comparison:
    causes = "; ".join(f"{cell.ga} {why}" for cell in (first, second) if (why := _obstacle(cell)))
    sentence = f"{first.ga} and {second.ga} are not compared: {causes}."
    return Comparison(first.case, first.ga, second.ga, sentence=sentence)
