"""One cell of a sweep: its success curve, and its cheapest sizes with and without the target."""

from collections.abc import Iterable
from typing import Any

from popsizer.outcome import Bar
from popsizer.stats.effort import Estimate
from popsizer.stats.fits import fit_logistic
from popsizer.study.analysis.cell_result import CellResult, point_json
from popsizer.study.analysis.state import CellState
from popsizer.study.report.base import cell_keys
from popsizer.study.report.wording import amount, listing, span

FEWEST_SUCCESSES = 5  # one lucky success at a tiny size would otherwise look cheapest


class SweptCell(CellResult):
    """One GA on one problem, measured at many sizes.

    Attributes:
        best_size: The size with the lowest expected cost of a success, whatever its success rate.
        best_size_on_target: The cheapest of the sizes that reach the target.
        fit: The logistic curve through the success rates.
    """

    def __init__(self, state: CellState, cost: str = "evaluations") -> None:
        super().__init__(state, cost)
        self.bars = [Bar(n, p.successes, p.runs - p.successes) for n, p in self.points.items()]
        self.fit = fit_logistic(self.bars)
        self.expected_costs: dict[int, Estimate] = {
            size: point.expected
            for size, point in self.points.items()
            if point.expected and point.successes >= FEWEST_SUCCESSES
        }
        self.best_size = self._cheapest(self.expected_costs)
        self.best_size_on_target = self._cheapest(filter(self._reaches_target, self.expected_costs))

    def __repr__(self) -> str:
        return f"SweptCell({str(self.state.cell)!r}, best_size={self.best_size}, fit={self.fit})"

    def _cheapest(self, sizes: Iterable[int]) -> int | None:
        return min(sizes, key=lambda size: self.expected_costs[size].value, default=None)

    def _proves_target(self, size: int) -> bool:
        return self.points[size].interval[0] >= self.goal.target

    def _reaches_target(self, size: int) -> bool:
        """The fit must agree with the rate, because among many sizes one is likely to be lucky."""
        point, target = self.points[size], self.goal.target
        fitted = self.fit is None or self.fit.rate(size) >= target
        return self._proves_target(size) or (point.successes / point.runs >= target and fitted)

    @property
    def status(self) -> str:
        return "measured" if self.points and not self.state.error else super().status

    @property
    def contenders(self) -> list[int]:
        """The sizes whose interval overlaps that of the best."""
        spans = {n: cost.interval for n, cost in self.expected_costs.items() if cost.interval}
        best = spans.get(self.best_size or 0)
        return [size for size in spans if best and spans[size][0] <= best[1]]

    def findings(self) -> list[str]:
        findings = self._cheapest_words() if self.points else []
        if self.fit:
            findings.append(
                f"The logistic fit has a = {self.fit.a:.2f} and x0 = {self.fit.x0:.2f}, and "
                f"reaches {self.goal.target:g} at size {self.fit.size_at(self.goal.target):.1f}."
            )
        return [*findings, *self.troubles]

    def _figures(self, size: int) -> str:
        cost, point = self.expected_costs[size], self.points[size]
        successes = f"{point.successes:,} successes in {point.runs:,} runs"
        return f"{amount(cost.value)} ({span(cost.interval)}), with {successes}"

    def _cheapest_words(self) -> list[str]:
        best, cost = self.best_size, self.cost
        if best is None:
            if not any(each.success_costs or each.failure_costs for each in self.points.values()):
                return [f"The GA reports no {cost}, so no size is the cheapest."]
            return [
                f"No size has {FEWEST_SUCCESSES} successes and the {cost} of every run, "
                "so none is named the cheapest."
            ]
        if self.fixed:
            return [f"It is not swept. Its expected {cost} are {self._figures(best)}."]
        words = f"Size {best} has the fewest expected {cost} of all sizes"
        words += "." if best == self.best_size_on_target else f": {self._figures(best)}."
        if others := [size for size in self.contenders if size != best]:
            words += f" It is not clearly cheaper than {listing(others)}."
        if best > 1 and best in (min(self.points), max(self.points)):
            words += " It is at the edge of the sweep, so a size beyond may be cheaper."
        return [self._on_target_words(), words]

    def _on_target_words(self) -> str:
        size, target = self.best_size_on_target, f"the target of {self.goal.target:g}"
        if size is None:
            return f"No size in the sweep reaches {target}."
        words = f"Size {size} is the cheapest that reaches {target}. Its expected {self.cost} are "
        words += f"{self._figures(size)}."
        if self._proves_target(size):
            return words
        words += " Its Wilson interval still allows a rate below the target"
        proven = self._cheapest(filter(self._proves_target, self.expected_costs))
        return f"{words}; that of size {proven} does not." if proven else f"{words}."

    def to_json(self) -> dict[str, Any]:
        return cell_keys(self) | {
            "status": self.status,
            "best_size": self.best_size,
            "best_size_on_target": self.best_size_on_target,
            "contenders": self.contenders,
            "fit": self.fit and self.fit._asdict(),
            "error": self.state.error,
            "notes": self.findings(),
            "measurements": [
                {"size": size, **point_json(point, self.cost)}
                for size, point in self.points.items()
            ],
        }
