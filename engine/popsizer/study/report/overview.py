"""A comparison's findings, grouped as its tables, figures and verdict all need them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from popsizer.stats.effort import Estimate
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.summary import Summary
from popsizer.study.spec.cell import Case, Cell

Key = TypeVar("Key")
Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def cell_of(summary: Summary) -> Cell:
    return summary.cells[0].state.cell


class Overview:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.study = findings, findings.study
        self.gas = {cell.ga: cell for cell in self.study.cells}  # with a cell of each
        self.by_case: dict[Case, dict[str, Summary]] = {
            case: {each.ga: each for each in rivals}
            for case, rivals in grouped(findings.summaries, lambda each: each.case).items()
        }
        self.comparisons = grouped(findings.comparisons, lambda each: each.case)
        # A GA that is not sized may fail at any rate, so only the cost of a success is fair to all.
        self.counts_failures = any(each.fixed for each in findings.summaries)
        self.has_instances = any(cell.case.instance for cell in self.study.cells)
        self.grid_keys = [*{key: None for cell in self.gas.values() for key, _ in cell.varied}]

    def cost_of(self, summary: Summary) -> Estimate | None:
        return summary.expected if self.counts_failures else summary.cost

    @property
    def cost_label(self) -> str:
        return f"{'expected' if self.counts_failures else 'mean'} {self.study.cost}"

    @property
    def cost_words(self) -> str:
        """What the costs are, to begin a caption."""
        target = self.study.cells[0].job.goal.target
        size = f"the smallest population size n* with a success rate of {target:g}"
        if not self.counts_failures:
            words = f"Mean {self.study.cost} of a successful run at {size}"
        else:
            words = f"Expected {self.study.cost} to a success, failed runs included"
            if any(cell.sized for cell in self.study.cells):
                words += f" (for a GA that is sized, at {size})"
        return f"{words}, averaged over the instances" if self.has_instances else words
