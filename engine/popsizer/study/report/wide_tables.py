"""The tables that set the GAs side by side, with the winners marked."""

import math
import statistics
from collections.abc import Callable

from popsizer.grouping import grouped, unique
from popsizer.job.params import param_text
from popsizer.stats.effort import Estimate
from popsizer.study.analysis.summary import Summary
from popsizer.study.report.document import Row, Table, TableValue, Words, table_of
from popsizer.study.report.overview import Overview, cell_of
from popsizer.study.report.wording import amount, margin_words, span
from popsizer.study.spec.cell import Case, Cell

MOST_COLUMNS = 200
NO_FIGURE = "–"
ALIKE, DEARER, UNSIZED, PARTIAL = "≈", "+", "†", "‡"


def cost_table(view: Overview) -> list[Table]:
    """A row for each problem and length, and a column for each GA."""
    if not any(map(view.cost_of, view.findings.summaries)):
        return []
    values = _cost_values(view)
    caption = f"{view.cost_words}, with 95% intervals. {_key_to_marks(view, values)}"
    return _gas_as_columns(view, "costs", caption, lambda each: values[each.case, each.ga])


def size_table(view: Overview) -> list[Table]:
    if not any(cell.sized for cell in view.study.cells):
        return []
    caption = f"The {view.size_words}"
    if view.has_instances:
        caption += ", averaged over the instances"
    return _gas_as_columns(view, "sizes", f"{caption}, with its interval.", _size_value)


def _size_value(summary: Summary) -> str | TableValue:
    if summary.fixed:
        size = cell_of(summary).size
        return TableValue(amount(size), "fixed") if size else "none"
    if len(summary.cells) > 1 or not summary.size:
        return _value(summary.size, summary)
    return TableValue(amount(round(summary.size.value)), span(summary.size.interval, ",.0f"))


def _gas_as_columns(
    view: Overview, name: str, caption: str, value: Callable[[Summary], str | TableValue]
) -> list[Table]:
    if len(view.gas) > MOST_COLUMNS:
        return []
    keys, starts = case_columns(view)
    rows: list[Row] = [
        [*starts[case], *(value(rivals[ga]) if ga in rivals else NO_FIGURE for ga in view.gas)]
        for case, rivals in view.by_case.items()
    ]
    return table_of(name, caption, keys, list(view.gas), rows)


def case_columns(view: Overview) -> tuple[list[str], dict[Case, list[str]]]:
    """The headings that say which case a row is about, and their entries for each case."""
    cells = {case: cell_of(next(iter(rivals.values()))) for case, rivals in view.by_case.items()}
    keys = unique(key for cell in cells.values() for key, _ in cell.problem_varied)
    entries = {
        case: [
            cell.problem_family,
            *(param_text(dict(cell.problem_varied).get(key, "")) for key in keys),
            amount(case.length),
        ]
        for case, cell in cells.items()
    }
    return [Words("problem"), *keys, "length"], entries


def ga_columns(view: Overview) -> tuple[list[str], dict[str, list[str]]]:
    """The headings that name a GA, with one for each parameter of a grid, and their entries."""

    def entries(cell: Cell) -> list[str]:
        # A baseline outside the grid still shows its own values of the grid's parameters.
        values = {"size": cell.size or "", **dict(cell.params), **dict(cell.varied)}
        name = cell.family if cell.varied else cell.ga
        if cell.ga == view.study.baseline and name.lower() != "baseline":
            name += " (baseline)"
        return [name, *(param_text(values.get(key, "")) for key in view.grid_keys)]

    headings: list[str] = [Words(each) for each in ("GA", *view.grid_keys)]
    return headings, {ga: entries(cell) for ga, cell in view.gas.items()}


def grid_table(view: Overview) -> list[Table]:
    """A row for each GA, the cheapest first, and a column for each problem and length."""
    if not view.grid_keys or len(view.by_case) > MOST_COLUMNS:
        return []
    values = _cost_values(view)
    keys, starts = ga_columns(view)
    rows: list[Row] = [
        [*starts[ga], *(values.get((case, ga), NO_FIGURE) for case in view.by_case)]
        for ga in _by_mean_rank(view)
    ]
    caption = (
        f"{view.cost_words}, with 95% intervals. The GAs are in the order of their mean rank. "
        + _key_to_marks(view, values)
    )
    columns = [str(case) or view.cost_label for case in view.by_case]
    return table_of("grid", caption, keys, columns, rows)


def _by_mean_rank(view: Overview) -> list[str]:
    ranks = grouped(
        (*ranking.places for ranking in view.findings.rankings),
        lambda place: place.summary.ga,
    )
    means = {ga: statistics.fmean(place.rank for place in own) for ga, own in ranks.items()}
    return sorted(view.gas, key=lambda ga: means.get(ga, math.inf))


def _value(estimate: Estimate | None, summary: Summary) -> str | TableValue:
    if estimate is None:
        return next((cell.mark for cell in summary.cells if cell.mark), NO_FIGURE)
    return TableValue(amount(estimate.value), span(estimate.interval))


def _cost_values(view: Overview) -> dict[tuple[Case, str], str | TableValue]:
    values = {}
    for case, rivals in view.by_case.items():
        met = view.comparisons_by_ga(case)
        costs = {ga: cost.value for ga, each in rivals.items() if (cost := view.cost_of(each))}
        reference = view.study.baseline or min(costs, key=costs.__getitem__, default=None)
        for ga, summary in rivals.items():
            value = _value(view.cost_of(summary), summary)
            own = [each for each in met[ga] if each.outcome != "not_compared"]
            against = [c for c in own if ga != reference and reference in (c.first, c.second)]
            marks = {
                ALIKE: any(each.outcome == "within_margin" for each in against),
                DEARER: view.study.baseline and any(each.winner == reference for each in against),
                UNSIZED: summary.fixed,
                PARTIAL: any(cell.exclusion for cell in summary.cells),
            }
            if isinstance(value, TableValue):
                value = value._replace(
                    winner=bool(own) and all(each.winner == ga for each in own),
                    marks="".join(mark for mark, holds in marks.items() if holds),
                )
            values[case, ga] = value
    return values


def _key_to_marks(view: Overview, values: dict[tuple[Case, str], str | TableValue]) -> str:
    figures = [v for v in values.values() if isinstance(v, TableValue)]
    baseline = view.study.baseline
    reference = "the baseline" if baseline else "the cheapest"
    meanings = {
        ALIKE: f"is proven to be within {margin_words(view.study)} of {reference}",
        DEARER: "is proven dearer than the baseline",
        UNSIZED: "has a fixed size or none",
        PARTIAL: "leaves out instances that have no answer",
    }
    used = {*value.marks for value in figures}
    said = [f"{mark} {meaning}" for mark, meaning in meanings.items() if mark in used]
    if any(value.winner for value in figures):
        partly = baseline or any(c.outcome == "not_compared" for c in view.findings.comparisons)
        beaten = "every GA that it was compared with" if partly else "every other GA"
        said.insert(0, f"{view.winner_mark} is proven cheaper than {beaten}")
    sentences = [
        f"All are compared with the baseline, {baseline}" if baseline else "",
        "; ".join(said),
    ]
    if view.counts_failures and any(each.measure == "mean" for each in view.findings.comparisons):
        sentences.append("Two sized GAs are compared on their successful runs alone")
    return " ".join(f"{each}." for each in sentences if each)
