"""Which cells run next, and how far: for a comparison, and for a sweep."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from popsizer.job.methods import METHODS
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.contest import Contest, risks_of
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.state import CellState
from popsizer.study.analysis.verdict import DETOURS
from popsizer.study.run.budget import BudgetLeft, seconds_of_run
from popsizer.study.run.settling import (
    grown,
    more_runs,
    needs_own_method,
    step_to_bound,
    steps_to_settle,
)
from popsizer.study.run.steps import CellStep, Round
from popsizer.study.run.warm_start import warm_started
from popsizer.study.spec.cell import DEFAULT_RUNS, Study
from popsizer.workers.workers import Workers

FIRST_STAGE = 100  # runs
STAGE_GROWTH = 3
CHEAP_SHARE = 0.25  # of the runs that a pair has had
LONG_PROOF = 40  # runs for each 1 − p*
CHEAP_VERDICT = 5  # runs for each 1 − p*, and for each unit of log-evidence that a verdict needs

Steps = dict[CellResult, CellStep]


def measurement_runs(study: Study) -> int:
    """A study that is to spend little makes none unless it asks for them."""
    if study.runs is not None:
        return study.runs
    return 0 if study.until == "verdict" or study.budget else DEFAULT_RUNS


def _measuring(cell: CellResult, sizes: Sequence[int], runs: int) -> CellStep | None:
    """None if it has those runs."""
    if all(size in cell.points and cell.points[size].runs >= runs for size in sizes) or not runs:
        return None
    return CellStep(schedule=tuple((size, runs) for size in sizes))


def _sizing(cells: Sequence[CellResult], findings: Findings) -> Round:
    """Every cell gets a coarse interval before any gets a fine one."""
    steps: Steps = {}
    for cell in cells:
        stage = FIRST_STAGE
        while stage <= len(cell.state.sizing_runs):
            stage *= STAGE_GROWTH
        # The paper's methods show nothing until they end.
        steps[cell] = CellStep(
            stage if METHODS[cell.goal.method].proves else cell.goal.max_runs + 1
        )
    coarsest = min((step.until for step in steps.values()), default=0)
    started = warm_started(steps, findings.cells) if findings.study.warm_start else steps
    return {
        cell: step if steps[cell].until == coarsest or not cell.state.sizing else None
        for cell, step in started.items()
    }


def _unsized(findings: Findings) -> list[CellResult]:
    return [c for c in findings.cells if not (c.fixed or c.state.sizing_ended or c.state.error)]


class SweepPlan:
    def __init__(
        self, sizes_of: Callable[[CellState], Sequence[int]], runs: int, size_first: bool
    ) -> None:
        self.sizes_of, self.runs, self.size_first = sizes_of, runs, size_first

    def next_round(self, findings: Findings, seconds: float) -> Round:
        steps = _sizing(_unsized(findings), findings) if self.size_first else {}
        for cell in findings.cells:
            ready = cell not in steps and not cell.state.error
            if ready and (step := _measuring(cell, self.sizes_of(cell.state), self.runs)):
                steps[cell] = step
        return steps

    def work_left(self, findings: Findings, seconds: float) -> None:
        return None


class ComparisonPlan:
    """Size the cells as far as the study asks, measure them, and settle what is within reach."""

    def __init__(self, study: Study, workers: Workers) -> None:
        self.study, self.workers = study, workers
        self.runs = measurement_runs(study)
        self._evidence_needed = -math.log(risks_of(study).size)

    def next_round(self, findings: Findings, seconds: float) -> Round:
        if budget := self.study.budget:
            spending = BudgetLeft(budget, findings.cells, seconds, self.workers)
            return {**self._within(spending, findings)}
        if self.study.until == "verdict":
            return {**(self._to_verdicts(findings) or self._measurements(findings.cells))}
        steps = _sizing(_unsized(findings), findings)
        steps |= self._measurements([cell for cell in findings.cells if cell not in steps])
        if not steps and self.runs:  # The paper's methods may end with an end still open.
            steps = {cell: step for cell in findings.cells if (step := step_to_bound(cell))}
        if steps:
            return steps
        return {**steps_to_settle(filter(self._is_cheap, _open(findings)))}

    def _measurements(self, cells: Sequence[CellResult]) -> Steps:
        steps = {}
        for cell in cells:
            size, runs = cell.state.answer, self.runs
            if cell.fixed:
                size = cell.state.cell.size or 1
                if self.study.until == "tolerance" and not self.study.budget:
                    runs = runs or DEFAULT_RUNS
            if size and not cell.state.error and (step := _measuring(cell, [size], runs)):
                steps[cell] = step
        return steps

    def _is_cheap(self, contest: Contest) -> bool:
        """A ratio whose interval leaves out 1 lacks only the allowance for the other pairs."""
        if not (price := contest.runs_to_settle):
            return False
        ends = contest.ratio.interval if contest.ratio else None
        share = sum(price.values()) / sum(cell.state.runs for cell in price)
        if ends and ends[1] < 1 and share < CHEAP_SHARE:
            return True
        # With `runs = 0` the sizings may be the point, so only a plain gap adds runs to them.
        if self.study.runs == 0 and not (ends and ends[1] < 1):
            return False
        runs = sum(runs * (1 - cell.goal.target) for cell, runs in price.items())
        return runs < CHEAP_VERDICT * self._evidence_needed * len(contest.pairs)

    def _to_verdicts(self, findings: Findings) -> Steps:
        searching = _searching(findings)
        contests = _open(findings)
        ready = [contest for contest in contests if searching.keys().isdisjoint(contest.cells())]
        steps = steps_to_settle(_plainest(ready) if self.study.budget else ready)
        contested = {cell for contest in contests for cell in contest.cells()}
        # A proof that is long, or that a budget may cut short, is begun from a coarse interval.
        for contest in contests:
            for cell, runs in (contest.runs_to_settle or {}).items():
                is_long = runs * (1 - cell.goal.target) > LONG_PROOF
                if (is_long or self.study.budget) and not cell.fixed:
                    contested.discard(cell)
        for cell in findings.cells:
            if cell not in contested and (step := step_to_bound(cell)):
                steps[cell] = step
        return steps | searching

    def _within(self, spending: BudgetLeft, findings: Findings) -> Steps:
        """What measurement will take, up to half, is set aside until the rest is spent."""
        whole = spending.left
        reserve = sum(
            max(0, self.runs - len(cell.state.measured)) * spending.price(cell)
            for cell in findings.cells
            if not cell.state.hopeless
        )
        spending.left -= min(reserve, spending.total / 2)
        if self.study.until == "verdict":
            steps = spending.trimmed(self._to_verdicts(findings))
        else:
            steps = spending.trimmed(_searching(findings) or _narrowing(spending, findings))
        spending.left = whole
        return steps or spending.trimmed(self._measurements(findings.cells))

    def work_left(self, findings: Findings, seconds: float) -> tuple[int, float] | None:
        budget, left = self.study.budget, self._runs_left(findings)
        if budget and left:
            spending = BudgetLeft(budget, findings.cells, seconds, self.workers)
            if (cost := sum(runs * spending.price(c) for c, runs in left.items())) > spending.left:
                left = {cell: runs * max(spending.left, 0) / cost for cell, runs in left.items()}
        if left is None:
            return None
        times = (runs * seconds_of_run(cell, self.workers) for cell, runs in left.items())
        return round(sum(left.values())), sum(times)

    def _runs_left(self, findings: Findings) -> dict[CellResult, float] | None:
        left: dict[CellResult, float] = defaultdict(float)
        if self.study.until == "verdict":
            for contest in _open(findings):
                if (price := contest.runs_to_settle) is None:
                    return None
                left |= {cell: max(left[cell], DETOURS * runs) for cell, runs in price.items()}
        else:
            known = [runs for c in findings.cells if (runs := _sizing_left(c)) is not None]
            if not known:
                return None
            for cell in _unsized(findings):
                left[cell] = _sizing_left(cell) or sum(known) / len(known)
        for cell in findings.cells:
            if not cell.state.hopeless:
                left[cell] += max(0, self.runs - len(cell.state.measured))
        return left


def _sizing_left(cell: CellResult) -> int | None:
    """For a cell that has ended, all its runs, as a guide to those that have not begun."""
    if (sizing := cell.state.sizing) is None:
        return None
    return sizing.runs if cell.state.sizing_ended else sizing.runs_left


def _open(findings: Findings) -> list[Contest]:
    return [contest for contest in findings.contests if contest.standing == "open"]


def _plainest(contests: Sequence[Contest]) -> list[Contest]:
    """Those about as cheap as the cheapest, which buy the most verdicts for a budget."""
    prices = {c: sum(price.values()) if (price := c.runs_to_settle) else math.inf for c in contests}
    most = max(FIRST_STAGE, STAGE_GROWTH * min(prices.values(), default=0))
    return [contest for contest in contests if prices[contest] <= most]


def _searching(findings: Findings) -> Steps:
    cells = filter(needs_own_method, findings.cells)
    return {cell: step for cell in cells if (step := grown(cell))}


def _narrowing(spending: BudgetLeft, findings: Findings) -> Steps:
    """First the verdicts that a fair share of the budget can buy, then the widest intervals."""
    contests = findings.contests

    def is_affordable(contest: Contest) -> bool:
        price = contest.runs_to_settle or {}
        cost = DETOURS * sum(runs * spending.price(cell) for cell, runs in price.items())
        return 0 < cost <= spending.left / (2 * len(contests))

    if steps := steps_to_settle(filter(is_affordable, contests)):
        return steps
    cells = _unsized(findings)
    if cells or not any(cell.state.cell.tolerance_given for cell in findings.cells):
        cells += [c for c in findings.cells if c.fixed and grown(c)]
    if not cells or spending.left <= 0:
        return {}
    for cell, total in spending.shares(cells).items():
        done = cell.state.own_runs
        if (count := min(total - done, max(done, FIRST_STAGE // 4))) > 0:
            plans_ahead = METHODS[cell.goal.method].proves and not cell.fixed
            steps[cell] = more_runs(cell, count)._replace(budget=total if plans_ahead else None)
    return steps
