"""Keeping a study's rounds within its budget, and sharing the budget among its cells."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from popsizer.errors import UsageError
from popsizer.job.budget import Budget
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.run.steps import CellStep
from popsizer.workers.workers import Workers

SECONDS_OVERHEAD = 3e-4  # of a run
CLOSING_RUNS = 5  # for each 1 − p*: about what an interval with two ends takes
USUAL_DOUBT = 0.6  # in log n*, times the root of the runs


def _added_runs(cell: CellResult, step: CellStep) -> int:
    if step.schedule:
        ((size, runs),) = step.schedule
        return runs - sum(run.size == size for run in cell.state.measured)
    return step.until - len(cell.state.sizing_runs)


def seconds_of_run(cell: CellResult, workers: Workers) -> float:
    """On the clock, while the workers share the runs."""
    at_once = workers.count_for(cell.state.cell.job.subject)
    return cell.state.cost_of_run("seconds") / at_once + SECONDS_OVERHEAD


class BudgetLeft:
    """The budget as it stands before one round."""

    def __init__(
        self, budget: Budget, cells: Sequence[CellResult], seconds: float, workers: Workers
    ) -> None:
        self.total, self.unit, self._workers = budget.amount, budget.unit, workers
        timed = self.unit == "seconds"
        self.left = budget.amount - (seconds if timed else sum(map(self._spent, cells)))

    def _spent(self, cell: CellResult) -> float:
        spent = cell.state.spent(self.unit)
        if not spent and cell.costs.success.any():
            raise UsageError(
                f"{cell.state.cell} reports no evaluations, so give `budget` in runs or time."
            )
        return spent

    def price(self, cell: CellResult) -> float:
        """Of its next run."""
        if self.unit == "seconds":
            return seconds_of_run(cell, self._workers)
        return cell.state.cost_of_run(self.unit)

    def shares(self, cells: Sequence[CellResult]) -> dict[CellResult, int]:
        """The runs in all for each cell at which the sum of the intervals' widths is least.

        A width falls with the root of the runs, so runs go as (width / price) to the power 2/3.
        """
        prices = np.array([max(self.price(cell), 1e-9) for cell in cells])
        weights = (np.array([_width(cell) for cell in cells]) / prices) ** (2 / 3)
        done = np.array([cell.state.own_runs for cell in cells])
        # No cell is narrowed before each can have an interval with two ends.
        closing = np.array([CLOSING_RUNS / (1 - cell.goal.target) for cell in cells])
        least = np.maximum(done, closing)
        if (least - done) @ prices > self.left:
            least, weights = done, closing
        low, high = 0.0, float((self.left + done @ prices) / (weights @ prices))
        for _ in range(50):
            middle = (low + high) / 2
            affordable = (np.maximum(least, middle * weights) - done) @ prices <= self.left
            low, high = (middle, high) if affordable else (low, middle)
        totals = np.ceil(np.maximum(least, low * weights)).astype(int)
        return dict(zip(cells, totals.tolist(), strict=True))

    def trimmed(self, steps: Mapping[CellResult, CellStep]) -> dict[CellResult, CellStep]:
        """As much of each step as can be paid for. Where prices are guesses, half is held back."""
        counts = {cell: _added_runs(cell, step) for cell, step in steps.items()}
        total = sum(count * self.price(cell) for cell, count in counts.items())
        room = self.left if self.unit == "runs" else self.left / 2
        share, left, kept = min(1.0, room / total) if total else 1.0, self.left, {}
        for cell, count in counts.items():
            paid = max(1, int(share * count)) if self.price(cell) else 1
            if self.price(cell):
                paid = min(paid, int(left / self.price(cell)))
            if paid > 0 and left > 0:
                kept[cell] = _shortened(steps[cell], count - paid)
                left -= paid * self.price(cell)
        return kept


def _width(cell: CellResult) -> float:
    """Of its interval, times the root of its runs."""
    outlook = cell.state.outlook
    if cell.fixed or outlook is None:
        return USUAL_DOUBT / (4 if cell.fixed else 1)
    return outlook.doubt * math.sqrt(cell.state.runs)


def _shortened(step: CellStep, fewer: int) -> CellStep:
    if step.schedule:
        return step._replace(schedule=tuple((size, runs - fewer) for size, runs in step.schedule))
    return step._replace(until=step.until - fewer)
