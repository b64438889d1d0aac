"""A comparison: run every cell, then draw the conclusions and write the reports."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.ends import sizes_to_compare
from popsizer.study.analysis.scaling import scalings_of
from popsizer.study.analysis.verdict import compare_cells
from popsizer.study.report import sections
from popsizer.study.report.base import Report, Sheets, run_rows
from popsizer.study.report.charts import figures_of
from popsizer.study.report.document import Figure, Section
from popsizer.study.report.methods_text import comparison_methods, versions
from popsizer.study.run.runner import StudyRunner, Watcher


class StudyResult(Report[CellResult]):
    """The `cells`, the `comparisons` between GAs on each case, and each GA's `scaling`."""

    name = "report"
    title = "Comparison of GAs"

    def __init__(self, cells: Sequence[CellResult], runs: int, seed: int) -> None:
        super().__init__(cells, runs, seed)
        self.comparisons = compare_cells(cells)
        self.scaling = scalings_of(cells)

    @cached_property
    def methods(self) -> str:
        return comparison_methods(self.cells, self.runs, self.seed)

    def sections(self) -> list[Section]:
        found = []
        for problem, cells in sections.by_problem(self.cells).items():
            contests = [each for each in self.comparisons if each.case.problem == problem]
            found += [
                sections.sizes_section(problem, cells),
                sections.fits_section(problem, cells),
                sections.effort_section(problem, cells),
                sections.ratios_section(problem, contests),
            ]
        found.append(sections.scaling_section(self.scaling))
        if self.runs and len({cell.ga for cell in self.cells}) > 1:
            found.append(sections.verdict_section(self.comparisons))
        return [section for section in found if section.table or section.paragraphs]

    def figures(self) -> list[Figure]:
        return figures_of(self.cells)

    def sheets(self) -> Sheets:
        return {
            "cells": (cell.to_json() for cell in self.cells),
            "comparisons": (each.to_json() for each in self.comparisons),
            "runs": run_rows(self.cells),
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "cells": [cell.to_json() for cell in self.cells],
            "comparisons": [each.to_json() for each in self.comparisons],
            "scaling": [each.to_json() for each in self.scaling],
            "seed": self.seed,
            "methods": self.methods,
            "versions": versions(),
        }


def run_comparison(conductor: StudyRunner, watch: Watcher | None = None) -> StudyResult:
    conductor.run(sizes_to_compare, watch)
    cells = [CellResult(state) for state in conductor.states]
    result = StudyResult(cells, conductor.study.runs, conductor.seed)
    if conductor.folder:
        result.save(conductor.folder)
    return result
