"""A sweep: measure each cell at many sizes, and write the reports."""

from collections.abc import Iterable, Iterator
from typing import Any

from popsizer.chart import Axis
from popsizer.errors import UsageError
from popsizer.grouping import grouped
from popsizer.sheets import SheetRow
from popsizer.study.analysis.cell_result import point_json
from popsizer.study.analysis.state import CellState
from popsizer.study.report.base import Report, cell_keys
from popsizer.study.report.charts import success_chart
from popsizer.study.report.document import CaptionedChart, Section, Table, Words, table_of
from popsizer.study.report.marks import SeriesMarks, captioned, numbered
from popsizer.study.report.references import cite
from popsizer.study.report.setting_text import setting_paragraph, versions
from popsizer.study.report.swept_cell import SweptCell
from popsizer.study.report.wording import amount, estimate_words, success_words
from popsizer.study.run.runner import StudyRunner, Watcher
from popsizer.study.spec.cell import DEFAULT_RUNS, Case
from popsizer.text import counted

SHARES_OF_ANSWER = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2)
MOST_SECTIONS = 200  # the JSON and the CSV files have every cell


class SweepResult(Report[SweptCell]):
    """What a sweep found, as one of its `cells` for each GA on each problem and length."""

    name = "sweep"
    title = "Sweep over population sizes"
    prefix = "sweep-"

    def method_paragraphs(self) -> list[str]:
        runs = counted(self.study.runs or DEFAULT_RUNS, "run")
        return [
            setting_paragraph(self.study.cells, self.seed),
            f"Each GA made {runs} at each population size. Success rates are given with Wilson's "
            f"interval{cite('wilson1927probable')}, and logistic curves were fitted to them by "
            f"maximum likelihood with Firth's penalty{cite('firth1993bias')}. The expected "
            f"{self.study.cost} are those of all runs, failed ones included, divided by the number "
            f"of successes{cite('auger2005performance')}. A size was taken to reach the target if "
            "its interval did, or if both its measured and its fitted rate did.",
        ]

    def sections(self, for_terminal: bool = False) -> list[Section]:
        marks = SeriesMarks(cell.ga for cell in self.cells)
        swept = (cell for cell in self.cells if cell.points and not cell.fixed)
        cases = grouped(swept, lambda cell: cell.case).items()
        costs = (self._cost_chart(marks, case, cells) for case, cells in cases)
        rates = (
            success_chart(case, marks, [(c.ga, c.bars, c.fit) for c in cells], cells[0].goal.target)
            for case, cells in cases
        )
        figures = [*numbered(f"sweep-{self.study.cost}", costs), *numbered("sweep-rates", rates)]
        details = [
            Section(str(cell.state.cell), [*cell.findings(), *self._table(cell, number)])
            for number, cell in enumerate(self.cells[:MOST_SECTIONS], start=1)
        ]
        if len(details) == 1:
            return [details[0]._replace(blocks=[*details[0].blocks, *figures])]
        opening = Section("Cheapest sizes", [*self._cheapest_table(), *figures[:2]])
        sections = [opening, *details, Section("More figures", figures[2:], brief=False)]
        return [section for section in sections if section.blocks]

    def _cheapest_table(self) -> list[Table]:
        def words(cell: SweptCell, size: int | None) -> list[str]:
            if size is None:
                return ["–", "", ""]
            rate = success_words(cell.points[size])[0]
            return [_size_words(cell, size), rate, amount(cell.expected_costs[size].value)]

        rows = [
            [str(c.case), c.ga, *words(c, c.best_size_on_target), *words(c, c.best_size)]
            for c in self.cells
        ]
        caption = (
            f"The size with the fewest expected {self.study.cost} to a success: first among the "
            f"sizes that reach a success rate of {self.cells[0].goal.target:g}, then among all."
        )
        columns = ("size on target", "successes", "expected", "any size", "successes", "expected")
        return table_of("sweep-cheapest", caption, (Words("problem"), Words("GA")), columns, rows)

    def _table(self, cell: SweptCell, number: int) -> list[Table]:
        best = {"fewest": cell.best_size, "fewest on target": cell.best_size_on_target}
        notes = {size: words for words, size in best.items() if not cell.fixed}
        rows = [
            [
                _size_words(cell, size),
                *success_words(point),
                amount(point.effort.mean if point.effort else None),
                *estimate_words(point.expected),
                notes.get(size, ""),
            ]
            for size, point in cell.points.items()
        ]
        caption = (
            f"{cell.state.cell}: the mean {cell.cost} of a successful run, and the expected "
            f"{cell.cost} to a success, at each population size."
        )
        columns = ("successes", "95% Wilson", "mean", "expected", "95% interval", Words())
        return table_of(f"sweep-{number}", caption, ["size"], columns, rows)

    def _cost_chart(self, marks: SeriesMarks, case: Case, cells: list[SweptCell]) -> CaptionedChart:
        drawn = [*marks.joined(cell.ga, cell.expected_costs.items()) for cell in cells]
        x = Axis(whole=True, label="population size")
        y = Axis(log=True, label=f"expected {self.study.cost}")
        words = f"Expected {self.study.cost} to a success, by population size"
        return captioned("cost", case, drawn, x, y, words=words)

    def sheets(self, with_seconds: bool) -> dict[str, Iterable[SheetRow]]:
        return {"sweep": self._point_rows(with_seconds), "sweep-runs": self._run_rows(with_seconds)}

    def _point_rows(self, with_seconds: bool) -> Iterator[SheetRow]:
        for cell in self.cells:
            runs = grouped(cell.state.measured, lambda run: run.size)
            for size, point in cell.points.items():
                row = cell_keys(cell) | {"size": size} | point_json(point, cell.cost)
                row["seconds"] = sum(run.seconds for run in runs[size])
                yield self._flat(row, with_seconds)

    def to_json(self) -> dict[str, Any]:
        cells = [cell.to_json() for cell in self.cells]
        return {"cells": cells, "seed": self.seed, "methods": self.methods, "versions": versions()}


def _size_words(cell: SweptCell, size: int) -> str:
    return "none" if cell.state.cell.job.subject.no_size else amount(size)


def run_sweep(runner: StudyRunner, watch: Watcher | None = None) -> SweepResult:
    """With no sizes given, each cell is sized first, to learn where its curve rises."""
    study = runner.study
    if study.runs == 0:
        raise UsageError("A sweep needs at least one run at each size.", "runs")
    if study.budget:
        raise UsageError("A sweep takes no `budget`. Give it fewer `sizes` or `runs`.", "budget")

    def sizes(state: CellState) -> list[int]:
        if not state.cell.sized:
            return [state.cell.size or 1]
        # Largest first, as only at the smallest a GA may be unable to run.
        return sorted(study.sizes or _sizes_around_answer(state), reverse=True)

    states = runner.sweep(sizes, study.runs or DEFAULT_RUNS, not study.sizes, watch)
    result = SweepResult(study, [SweptCell(state, study.cost) for state in states], runner.seed)
    if runner.folder:
        result.save(runner.folder)
    return result


def _sizes_around_answer(state: CellState) -> set[int]:
    if not (state.sizing and state.sizing.size):
        return set()
    goal, answer = state.cell.job.goal, state.sizing.size
    return {goal.nearest_size(share * answer) for share in SHARES_OF_ANSWER}
