"""All that a study's runs show at one moment. Each part is worked out when it is first read."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.contest import Contest, risks_of
from popsizer.study.analysis.scaling import Scaling, scalings_of
from popsizer.study.analysis.state import CellState
from popsizer.study.analysis.summary import Summary, summaries_of
from popsizer.study.analysis.verdict import Comparison, Ranking, comparison_of, rankings_of
from popsizer.study.spec.cell import Case, Study

ContestKey = tuple[tuple[CellResult, ...], tuple[CellResult, ...]]


class Findings:
    def __init__(
        self, study: Study, states: Sequence[CellState], earlier: Findings | None = None
    ) -> None:
        """What `earlier` worked out for cells that have not moved since is used again."""
        self.study = study
        known = {cell.state: cell for cell in earlier.cells} if earlier else {}
        self.cells: list[CellResult] = [
            known.get(state) or CellResult(state, study.cost) for state in states
        ]
        self._contests: dict[ContestKey, Contest] = earlier._contests if earlier else {}

    @cached_property
    def summaries(self) -> list[Summary]:
        return summaries_of(self.cells)

    @cached_property
    def contests(self) -> list[Contest]:
        """Each pair of GAs on each case, or with a baseline each GA against it."""
        by_case: dict[Case, list[Summary]] = defaultdict(list)
        for summary in self.summaries:
            by_case[summary.case].append(summary)
        risk, baseline, earlier = risks_of(self.study).cost, self.study.baseline, self._contests
        self._contests = {
            (one.cells, other.cells): earlier.get((one.cells, other.cells))
            or Contest(one, other, risk, self.study.margin)
            for rivals in by_case.values()
            for one, other in combinations(rivals, 2)
            if baseline in (None, one.ga, other.ga)
        }
        return [each for each in self._contests.values() if each.pairs or each.left_out]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [comparison_of(contest, self.study) for contest in self.contests]

    @cached_property
    def scaling(self) -> list[Scaling]:
        return scalings_of(self.summaries)

    @cached_property
    def rankings(self) -> list[Ranking]:
        return rankings_of(self.summaries, self.contests)
