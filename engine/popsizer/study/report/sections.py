"""The sections of a comparison's report. The first is the page that a reader sees first."""

from collections.abc import Sequence

from popsizer.grouping import grouped
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.findings import Findings
from popsizer.study.report.charts import figures_of
from popsizer.study.report.document import CaptionedChart, Section
from popsizer.study.report.long_tables import (
    cells_table,
    exponents_table,
    fits_table,
    instances_table,
    pairs_table,
    ranking_table,
)
from popsizer.study.report.overview import Overview
from popsizer.study.report.verdict_text import verdict_paragraphs
from popsizer.study.report.wide_tables import cost_table, grid_table, size_table

MOST_WIDE_GAS = 4  # a larger grid opens with its own table, whose rows are the GAs
MOST_OPENING_FIGURES = 4
MOST_BRIEF_PAIRS = 12
MOST_NOTES = 30


def comparison_sections(findings: Findings, for_terminal: bool) -> list[Section]:
    view = Overview(findings, for_terminal)
    costs, grid = cost_table(view), grid_table(view)
    opening, other = (grid, costs) if grid and len(view.gas) > MOST_WIDE_GAS else (costs, grid)
    sizes = size_table(view)
    if not opening:
        opening, sizes = sizes, []
    charts = figures_of(findings)
    leading = _opening_figures(charts)
    later = [each for each in charts if each not in leading]
    verdict = verdict_paragraphs(findings, with_time=for_terminal)
    sections = [
        Section("Verdict", [*verdict, *opening, *leading]),
        Section("Ranking", ranking_table(view)),
        Section("Pairs of GAs", pairs_table(view), len(findings.comparisons) <= MOST_BRIEF_PAIRS),
        Section("Scaling", exponents_table(view)),
        Section("Instances", instances_table(view)),
        Section("Population sizes", sizes),
        Section("Notes", _notes(findings.cells)),
        Section("More figures", later, brief=False),
        Section("More tables", [*other, *cells_table(view), *fits_table(view)], brief=False),
    ]
    return [section for section in sections if section.blocks]


def _opening_figures(charts: Sequence[CaptionedChart]) -> list[CaptionedChart]:
    """The scaling figures, and a grid's first figure where the page has room for it."""
    kinds = grouped(charts, lambda each: each.kind)
    costs = kinds.get("cost", [])
    return [*costs, *kinds.get("grid", [])[: max(0, 2 - len(costs))]][:MOST_OPENING_FIGURES]


def _notes(cells: Sequence[CellResult]) -> list[str]:
    """A note that several cells of one GA share is given once."""
    shared: dict[tuple[str, str], list[CellResult]] = {}
    for cell in cells:
        for note in cell.notes:
            shared.setdefault((cell.ga, note), []).append(cell)
    notes = [
        f"{first.state.cell}{f' and {len(others):,} more' if others else ''}: {note}"
        for (_, note), (first, *others) in shared.items()
    ]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"The JSON and cells.csv have {len(notes) - MOST_NOTES:,} more."]
    return notes
