"""A sweep over sizes: the success curve, and the size with the fewest expected evaluations."""

from functools import cached_property
from typing import Any

from popsizer.errors import UsageError
from popsizer.outcome import Bar
from popsizer.stats.effort import Estimate
from popsizer.stats.fits import fit_logistic
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.point import FEWEST_SUCCESSES, point_json
from popsizer.study.report.base import Report, Sheets, run_rows
from popsizer.study.report.charts import (
    curve_series,
    first_curves,
    numbered,
    short_name,
    success_figure,
)
from popsizer.study.report.document import Dot, Figure, Section, Series, amount, span, table_of
from popsizer.study.report.methods_text import EXPECTED_WORDS, setting_words, versions
from popsizer.study.report.sections import by_problem, expected_words, success_words, titled
from popsizer.study.run.runner import StudyRunner, Watcher
from popsizer.study.run.work import CellState
from popsizer.text import counted

SHARES_OF_ANSWER = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2)


def sizes_around_answer(state: CellState) -> list[int]:
    if not (state.sizing and state.sizing.size):
        return []
    goal, answer = state.cell.job.goal, state.sizing.size
    return list({goal.nearest_size(share * answer) for share in SHARES_OF_ANSWER})


class SweptCell(CellResult):
    """`best_size` has the fewest expected evaluations; `fit` is the logistic curve."""

    def __init__(self, state: CellState) -> None:
        super().__init__(state)
        self.bars = [Bar(n, p.successes, p.runs - p.successes) for n, p in self.points.items()]
        self.fit = fit_logistic(self.bars)
        # One lucky success at a tiny size would otherwise look cheapest.
        self.costs: dict[int, Estimate] = {
            size: point.expected
            for size, point in self.points.items()
            if point.expected and point.successes >= FEWEST_SUCCESSES
        }
        self.best_size = min(self.costs, key=lambda size: self.costs[size].value, default=None)

    def __repr__(self) -> str:
        return f"SweptCell({str(self.state.cell)!r}, best_size={self.best_size}, fit={self.fit})"

    @property
    def status(self) -> str:
        return "measured" if self.points and not self.state.error else super().status

    @property
    def contenders(self) -> list[int]:
        """The sizes whose interval overlaps that of the best."""
        spans = {size: cost.interval for size, cost in self.costs.items() if cost.interval}
        return [size for size in spans if spans[size][0] <= spans[self.best_size or 0][1]]

    def findings(self) -> list[str]:
        findings = [self._cheapest()] if self.points else []
        if self.fit:
            findings.append(
                f"The logistic fit has a = {self.fit.a:.2f} and x0 = {self.fit.x0:.2f}, and "
                f"reaches {self.goal.target:g} at size {self.fit.size_at(self.goal.target):.1f}."
            )
        return [*findings, *self.troubles]

    def _cheapest(self) -> str:
        if self.best_size is None:
            if not any(point.reports_evaluations for point in self.points.values()):
                return "The GA reports no evaluations, so no size is the cheapest."
            return (
                f"No size has {FEWEST_SUCCESSES} successes and the evaluations of every run, "
                "so none is named the cheapest."
            )
        cost = self.costs[self.best_size]
        words = (
            f"Size {self.best_size} has the fewest expected evaluations: {amount(cost.value)} "
            f"({span(cost.interval)})."
        )
        if others := [str(size) for size in self.contenders if size != self.best_size]:
            words += f" Its interval overlaps those of {', '.join(others)}."
        if self.best_size > 1 and self.best_size in (min(self.points), max(self.points)):
            words += " It is at the edge of the sweep, so a size beyond may be cheaper."
        return words

    def section(self) -> Section:
        rows = [
            [
                amount(size),
                *success_words(point),
                amount(point.effort.mean if point.effort else None),
                *expected_words(point),
                "fewest" * (size == self.best_size),
            ]
            for size, point in self.points.items()
        ]
        columns = ("size", "success", "95% Wilson", "mean", "expected", "95% interval", "<")
        return Section(str(self.state.cell), table_of(columns, rows), self.findings())

    def cost_series(self) -> Series:
        dots = [Dot(size, *cost) for size, cost in self.costs.items() if cost.value]
        line = [(dot.x, dot.y) for dot in dots]
        return Series(short_name(self), dots, line, detail=f"fewest at {self.best_size}")

    def to_json(self) -> dict[str, Any]:
        return {
            "ga": self.ga,
            **self.case._asdict(),
            "status": self.status,
            "best_size": self.best_size,
            "contenders": self.contenders,
            "fit": self.fit and self.fit._asdict(),
            "error": self.state.error,
            "notes": self.findings(),
            "measurements": [{"size": n, **point_json(each)} for n, each in self.points.items()],
        }


class SweepResult(Report[SweptCell]):
    name = "sweep"
    title = "Sweep over population sizes"

    @cached_property
    def methods(self) -> str:
        return (
            f"{setting_words(self.cells, self.seed)} Each GA made {counted(self.runs, 'run')} at "
            f"each size. {EXPECTED_WORDS} Logistic curves were fitted by maximum likelihood with "
            "Firth's penalty."
        )

    def sections(self) -> list[Section]:
        return [cell.section() for cell in self.cells]

    def figures(self) -> list[Figure]:
        figures = []
        for number, (problem, cells) in enumerate(by_problem(self.cells).items(), start=1):
            shown, subject = first_curves([cell for cell in cells if cell.points], problem)
            curves = [curve_series(short_name(cell), cell.bars, cell.fit) for cell in shown]
            costs = [series for cell in shown if (series := cell.cost_series()).dots]
            labels = "population size", "expected evaluations to a success"
            title = titled("Expected evaluations by size", subject)
            pair = (
                success_figure("sweep-rates", subject, curves, cells[0].goal.target),
                Figure("sweep-evaluations", title, *labels, costs, log_y=True),
            )
            figures += [numbered(figure, number, problem) for figure in pair if figure.series]
        return figures

    def sheets(self) -> Sheets:
        rows = (
            {"ga": cell.ga, **cell.case._asdict(), "size": size, **point_json(point)}
            for cell in self.cells
            for size, point in cell.points.items()
        )
        return {"sweep": rows, "sweep-runs": run_rows(self.cells)}

    def to_json(self) -> dict[str, Any]:
        cells = [cell.to_json() for cell in self.cells]
        return {"cells": cells, "seed": self.seed, "methods": self.methods, "versions": versions()}


def run_sweep(conductor: StudyRunner, watch: Watcher | None = None) -> SweepResult:
    """With no sizes given, each cell is sized first, to learn where its curve rises."""
    study = conductor.study
    if not study.runs:
        raise UsageError("A sweep needs at least one run at each size.", "runs")

    def sizes(state: CellState) -> list[int]:
        # Largest first, as only at the smallest a GA may be unable to run.
        return sorted(study.sizes or sizes_around_answer(state), reverse=True)

    conductor.run(sizes, watch, size_first=not study.sizes)
    result = SweepResult([*map(SweptCell, conductor.states)], study.runs, conductor.seed)
    if conductor.folder:
        result.save(conductor.folder)
    return result
