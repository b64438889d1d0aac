"""A comparison's findings, grouped as its tables, figures and verdict all need them."""

from popsizer.grouping import grouped, unique
from popsizer.stats.effort import Estimate
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.summary import Summary
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.document import WINNER_MARK
from popsizer.study.report.marks import SeriesMarks
from popsizer.study.spec.cell import Case, Cell


def cell_of(summary: Summary) -> Cell:
    return summary.cells[0].state.cell


class Overview:
    def __init__(self, findings: Findings, for_terminal: bool = False) -> None:
        self.winner_mark = WINNER_MARK if for_terminal else "Bold"
        self.findings, self.study = findings, findings.study
        self.gas = {cell.ga: cell for cell in self.study.cells}  # with a cell of each
        self.by_case: dict[Case, dict[str, Summary]] = {
            case: {each.ga: each for each in rivals}
            for case, rivals in grouped(findings.summaries, lambda each: each.case).items()
        }
        self.comparisons = grouped(findings.comparisons, lambda each: each.case)
        self.marks = SeriesMarks(self.gas)
        # A GA that is not sized may fail at any rate, so only the cost of a success is fair to all.
        self.counts_failures = any(each.fixed for each in findings.summaries)
        self.has_instances = any(cell.case.instance for cell in self.study.cells)
        self.grid_keys = unique(key for cell in self.gas.values() for key, _ in cell.varied)
        self.target = self.study.cells[0].job.goal.target
        self.size_words = f"smallest population size n* with a success rate of {self.target:g}"

    def comparisons_by_ga(self, case: Case) -> dict[str, list[Comparison]]:
        """For each GA on this case, the comparisons that it takes part in."""
        met: dict[str, list[Comparison]] = {ga: [] for ga in self.by_case[case]}
        for comparison in self.comparisons.get(case, ()):
            met[comparison.first].append(comparison)
            met[comparison.second].append(comparison)
        return met

    def cost_of(self, summary: Summary) -> Estimate | None:
        return summary.expected if self.counts_failures else summary.cost

    @property
    def cost_label(self) -> str:
        return f"{'expected' if self.counts_failures else 'mean'} {self.study.cost}"

    @property
    def cost_words(self) -> str:
        """What the costs are, to begin a caption."""
        if not self.counts_failures:
            words = f"Mean {self.study.cost} of a successful run at the {self.size_words}"
        else:
            words = f"Expected {self.study.cost} to a success, failed runs included"
            if any(cell.sized for cell in self.study.cells):
                words += f" (for a GA that is sized, at the {self.size_words})"
        return f"{words}, averaged over the instances" if self.has_instances else words
