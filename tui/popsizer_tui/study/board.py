"""All that the study screen draws of one moment. It is worked out away from the screen's thread."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from popsizer.stats.effort import Estimate
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.summary import Summary
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.charts import figures_of
from popsizer.study.report.document import CaptionedChart
from popsizer.study.report.overview import Overview
from popsizer.study.report.verdict_text import verdict_paragraphs
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.cell import Case
from popsizer_tui.study.plots import for_screen

type CellKey = tuple[Case, str]  # with the GA's name


class BoardEntry(NamedTuple):
    """One GA on one case: a single cell, or the mean of its cells over instances."""

    cells: Sequence[CellResult]
    size: Estimate | None
    cost: Estimate | None
    comparisons: Sequence[Comparison]  # those that it takes part in
    standing: str  # what they prove, in one word
    share: float  # its cost over the highest on its case


class Board(NamedTuple):
    entries: Mapping[CellKey, BoardEntry] = {}
    cost_label: str = "cost"
    verdict: Sequence[str] = ()
    comparisons: Sequence[Comparison] = ()
    charts: Sequence[CaptionedChart] = ()
    work_left: tuple[int, float] | None = None  # runs and seconds
    cpu_seconds: float = 0  # that it took to work this out


def standing_of(ga: str, comparisons: Sequence[Comparison], baseline: str | None) -> str:
    """Only what is proven gets a word."""
    if ga == baseline:
        return "baseline"
    compared = [each for each in comparisons if each.outcome != "not_compared"]
    if any(each.winner not in (None, ga) for each in compared):
        return "dearer"
    if compared and all(each.winner == ga for each in compared):
        return "cheaper" if baseline else "cheapest"
    if compared and all(each.outcome == "within_margin" for each in compared):
        return "alike"
    return ""


def _entries(
    overview: Overview, case: Case, rivals: Sequence[Summary]
) -> Iterator[tuple[CellKey, BoardEntry]]:
    met: dict[str, list[Comparison]] = defaultdict(list)
    for comparison in overview.comparisons.get(case, ()):
        met[comparison.first].append(comparison)
        met[comparison.second].append(comparison)
    costs = [overview.cost_of(each) for each in rivals]
    highest = max((cost.value for cost in costs if cost), default=0)
    for summary, cost in zip(rivals, costs, strict=True):
        own = met[summary.ga]
        standing = standing_of(summary.ga, own, overview.study.baseline)
        share = cost.value / highest if cost and highest else 0
        yield (
            (case, summary.ga),
            BoardEntry(summary.cells, summary.size, cost, own, standing, share),
        )


def board_of(runner: StudyRunner) -> Board:
    started = time.thread_time()
    findings = runner.findings
    overview = Overview(findings)
    rivals = {case: list(each.values()) for case, each in overview.by_case.items()}
    for cell in findings.cells:
        if cell.instance:
            rivals.setdefault(cell.case, []).append(Summary(cell.case, [cell]))
    return Board(
        dict(entry for case, own in rivals.items() for entry in _entries(overview, case, own)),
        overview.cost_label,
        verdict_paragraphs(findings, running=True),
        findings.comparisons,
        list(map(for_screen, figures_of(findings))),
        runner.work_left(),
        time.thread_time() - started,
    )
