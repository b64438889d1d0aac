"""A comparison: run its cells, then draw the conclusions and write the reports."""

import time
from collections.abc import Iterable
from typing import Any

from popsizer.errors import Interrupted
from popsizer.sheets import SheetRow
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.state import CellState
from popsizer.study.report.base import Report
from popsizer.study.report.document import Section
from popsizer.study.report.methods_text import comparison_methods
from popsizer.study.report.sections import comparison_sections
from popsizer.study.report.setting_text import versions
from popsizer.study.report.verdict_text import verdict_paragraphs
from popsizer.study.run.runner import StudyRunner, Watcher

SAVE_SECONDS = 60
SAVING_SHARE = 0.02  # of the time, at most, for a study whose report is slow to write


class StudyResult(Report[CellResult]):
    """What a study found.

    Attributes:
        cells: One for each GA on each problem, length and instance that is sized alone.
        summaries: One for each GA on each problem and length, over its instances.
        comparisons: One for each pair of GAs on each problem and length.
        rankings: The GAs of each problem and length, the cheapest first.
        scaling: How each GA's cost grows with the length of each problem.
    """

    name = "report"
    title = "Comparison of GAs"

    def __init__(self, findings: Findings, seed: int) -> None:
        super().__init__(findings.study, findings.cells, seed)
        self.findings = findings
        self.summaries = findings.summaries
        self.comparisons = findings.comparisons
        self.rankings = findings.rankings
        self.scaling = findings.scaling

    @property
    def verdict(self) -> str:
        """Which GA is cheaper where, in a few sentences."""
        return "\n".join(verdict_paragraphs(self.findings))

    def method_paragraphs(self) -> list[str]:
        return comparison_methods(self.findings, self.seed)

    def sections(self, for_terminal: bool = False) -> list[Section]:
        return comparison_sections(self.findings, for_terminal)

    def sheets(self, with_seconds: bool) -> dict[str, Iterable[SheetRow]]:
        cells = (cell.to_json() | {"seconds": cell.state.spent("seconds")} for cell in self.cells)
        return {
            "cells": (self._flat(row, with_seconds) for row in cells),
            "summaries": (self._flat(each.to_json()) for each in self.summaries),
            "comparisons": (self._flat(each.to_json()) for each in self.comparisons),
            "scaling": (self._flat(each.to_json()) for each in self.scaling),
            "runs": self._run_rows(with_seconds),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "cost": self.study.cost,
            "baseline": self.study.baseline,
            "cells": [cell.to_json() for cell in self.cells],
            "summaries": [each.to_json() for each in self.summaries],
            "comparisons": [each.to_json() for each in self.comparisons],
            "rankings": [each.to_json() for each in self.rankings],
            "scaling": [each.to_json() for each in self.scaling],
            "seed": self.seed,
            "methods": self.methods,
            "versions": versions(),
        }


def run_comparison(runner: StudyRunner, watch: Watcher | None = None) -> StudyResult:
    """A long study, or one that is interrupted, leaves a report of what is proven so far."""
    due = time.monotonic() + SAVE_SECONDS

    def save_so_far() -> None:
        if runner.folder and any(state.runs for state in runner.states):
            StudyResult(runner.findings, runner.seed).save(runner.folder, with_figures=False)

    def watch_and_save(states: list[CellState]) -> None:
        nonlocal due
        if watch:
            watch(states)
        if (start := time.monotonic()) >= due:
            save_so_far()
            due = time.monotonic() + max(SAVE_SECONDS, (time.monotonic() - start) / SAVING_SHARE)

    try:
        result = StudyResult(runner.compare(watch_and_save), runner.seed)
    except Interrupted, KeyboardInterrupt:
        save_so_far()
        raise
    if runner.folder:
        result.save(runner.folder)
    return result
