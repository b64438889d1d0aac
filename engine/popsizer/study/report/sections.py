"""The sections of a comparison's report. The first is the page that a reader sees first."""

from collections.abc import Sequence

from popsizer.curves import Logistic
from popsizer.stats.effort import Estimate
from popsizer.stats.fits import PowerLaw
from popsizer.stats.measurement import Measurement
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.summary import Spread
from popsizer.study.report.charts import figures_of
from popsizer.study.report.document import (
    Block,
    CaptionedChart,
    Section,
    Table,
    amount,
    span,
    table_of,
)
from popsizer.study.report.overview import Overview, grouped
from popsizer.study.report.verdict_text import margin_words, verdict_paragraphs
from popsizer.study.report.wide_tables import (
    case_columns,
    cost_table,
    ga_columns,
    grid_table,
    size_table,
)

MOST_WIDE_GAS = 4  # a larger grid opens with its own table, whose rows are the GAs
MOST_OPENING_FIGURES = 4
MOST_BRIEF_PAIRS = 12
MOST_NOTES = 30
LONGEST_REPEATED_NAME = 16  # in characters; longer ones would make the table of pairs too wide


def comparison_sections(findings: Findings, with_time: bool = False) -> list[Section]:
    view = Overview(findings)
    costs, grid = cost_table(view), grid_table(view)
    opening, other = (grid, costs) if grid and len(view.gas) > MOST_WIDE_GAS else (costs, grid)
    sizes = size_table(view)
    if not opening:
        opening, sizes = sizes, []
    charts = figures_of(findings)
    leading = _opening_figures(charts)
    later = grouped((each for each in charts if each not in leading), lambda each: each.kind)
    sections = [
        Section("Verdict", [*verdict_paragraphs(findings, with_time), *opening, *leading]),
        Section("Ranking", _ranking_table(view)),
        Section("Pairs of GAs", _pairs_table(view), len(findings.comparisons) <= MOST_BRIEF_PAIRS),
        Section("Scaling", _exponents_table(view)),
        Section("Instances", _instances_table(view)),
        Section("Population sizes", sizes),
        Section("Notes", notes_of(findings.cells)),
        Section(
            "More figures",
            [each for kind in ("cost", "grid", "sizes", "fits") for each in later.get(kind, [])],
            brief=False,
        ),
        Section("More tables", [*other, *_cell_tables(view)], brief=False),
    ]
    return [section for section in sections if section.blocks]


def _opening_figures(charts: Sequence[CaptionedChart]) -> list[CaptionedChart]:
    """The scaling figures, and a grid's first figure where the page has room for it."""
    kinds = grouped(charts, lambda each: each.kind)
    costs = kinds.get("cost", [])
    return [*costs, *kinds.get("grid", [])[: max(0, 2 - len(costs))]][:MOST_OPENING_FIGURES]


def estimate_words(estimate: Estimate | None) -> list[str]:
    return [amount(estimate.value), span(estimate.interval)] if estimate else ["", ""]


def success_words(point: Measurement | None) -> list[str]:
    return [f"{point.successes}/{point.runs}", span(point.interval, ".3f")] if point else ["", ""]


def notes_of(cells: Sequence[CellResult]) -> list[str]:
    """A note that several cells of one GA share is given once."""
    noted = ((cell, note) for cell in cells for note in cell.notes)
    notes = [
        f"{own[0][0].state.cell}{f' and {len(own) - 1:,} more' if own[1:] else ''}: {note}"
        for (_, note), own in grouped(noted, lambda pair: (pair[0].ga, pair[1])).items()
    ]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"The JSON and cells.csv have {len(notes) - MOST_NOTES:,} more."]
    return notes


def _ranking_table(view: Overview) -> list[Table]:
    keys, cases = case_columns(view)
    names, gas = ga_columns(view)
    rows = [
        [
            *cases[ranking.case],
            str(place.rank),
            *gas[place.summary.ga],
            *estimate_words(place.cost),
            amount(place.beats),
            amount(place.beaten_by),
        ]
        for ranking in view.findings.rankings
        if len(view.gas) > 2 or view.grid_keys
        for place in ranking.places
    ]
    expected = all(ranking.measure == "expected" for ranking in view.findings.rankings)
    cost = view.cost_label if expected else view.study.cost
    caption = (
        f"The GAs in the order of their {cost}, as estimated. Only the last two columns are "
        "proven: how many GAs each is cheaper than, and how many are cheaper than it."
    )
    if view.study.baseline:
        caption += " Each was compared only with the baseline."
    columns = (cost, "95% interval", "beats", "beaten by")
    return table_of("ranking", caption, [*keys, "rank", *names], columns, rows)


def _pairs_table(view: Overview) -> list[Table]:
    keys, cases = case_columns(view)
    outcomes = {
        "within_margin": f"within {margin_words(view.study)}",
        "open": "open",
    }
    mixed = len({each.measure for each in view.findings.comparisons}) > 1
    short = max(map(len, view.gas)) <= LONGEST_REPEATED_NAME
    rows = [
        [
            *cases[each.case],
            each.first,
            each.second,
            each.measure if mixed else "",
            amount(each.ratio),
            span(each.ratio_interval),
            f"{each.first_cheaper_on} of {each.instances}" if each.instances else "",
            f"{each.winner if short else 'first'} wins" if each.winner else outcomes[each.outcome],
            amount(each.runs_to_settle),
        ]
        for each in view.findings.comparisons
        if each.outcome != "not_compared"
    ]
    caption = f"The first GA's {view.study.cost} divided by the second's."
    if view.counts_failures:
        caption += " Where a GA has a fixed size or none, both costs include the failed runs."
    if view.has_instances:
        caption += " Over instances, the ratio is the geometric mean of theirs."
    caption += " A win needs more than an interval below 1, as it must hold for all pairs at once."
    columns = ("<cost", "ratio", "95% interval", "first cheaper on", "<verdict", "runs to settle")
    return table_of("pairs", caption, [*keys, "<first", "<second"], columns, rows)


def _exponents_table(view: Overview) -> list[Table]:
    def words(law: PowerLaw | None) -> list[str]:
        return [f"{law.exponent:z.2f}", span(law.interval, "z.2f")] if law else ["", ""]

    rows = [
        [each.problem, each.ga, *words(each.evaluations), *words(each.size)]
        for each in view.findings.scaling
    ]
    caption = f"The exponents with which the {view.cost_label} and n* grow in the problem's length."
    columns = (view.study.cost, "95% interval", "n*", "95% interval")
    return table_of("exponents", caption, ("<problem", "<GA"), columns, rows)


def _instances_table(view: Overview) -> list[Table]:
    def words(spread: Spread) -> list[str]:
        figures = map(amount, (spread.mean, spread.median, spread.sd))
        return [*figures, span((spread.least, spread.most))]

    keys, cases = case_columns(view)
    rows = [
        [*cases[each.case], each.ga, name, amount(answered), *words(spread)]
        for each in view.findings.summaries
        if each.cells[0].instance
        for answered in [sum(not cell.exclusion for cell in each.cells)]
        for name, spread in (("n*", each.size_spread), (view.study.cost, each.cost_spread))
        if spread
    ]
    caption = (
        f"How n* and the mean {view.study.cost} of a successful run vary over the instances, each "
        "of which was sized alone. The spread includes the error of each estimate."
    )
    columns = ("instances", "mean", "median", "sd", "range")
    return table_of("instances", caption, [*keys, "<GA", "<figure"], columns, rows)


def _cell_tables(view: Overview) -> list[Block]:
    """Instances that were sized one by one are left to cells.csv."""

    def curve_words(curve: Logistic | None) -> list[str]:
        return [f"{curve.a:.2f}", f"{curve.x0:.2f}"] if curve else ["", ""]

    keys, cases = case_columns(view)
    cells = [cell for cell in view.findings.cells if not cell.instance]
    efforts = [
        [
            *cases[cell.case],
            cell.ga,
            *success_words(cell.point),
            *(map(amount, (e.mean, e.sd, e.median)) if (e := cell.effort) else ("", "", "")),
            *estimate_words(cell.expected),
            cell.mark,
        ]
        for cell in cells
    ]
    fits = [
        [
            *cases[cell.case],
            cell.ga,
            amount(len(cell.state.sizing_runs)),
            cell.tolerance or "",
            *curve_words(cell.state.fit),
            *curve_words(cell.state.prior),
        ]
        for cell in cells
        if cell.state.sizing_runs
    ]
    cost = view.study.cost
    return [
        *table_of(
            "cells",
            f"The mean, standard deviation and median {cost} of a successful run, and the expected "
            f"{cost} to a success. Any successes are those of fresh runs at the size reported.",
            [*keys, "<GA"],
            (
                "successes",
                "95% Wilson",
                "mean",
                "sd",
                "median",
                "expected",
                "95% interval",
                "<note",
            ),
            efforts,
        ),
        *table_of(
            "fits",
            "The runs of each sizing, and the logistic curve fitted to them: x0 is the size with a "
            "success rate of one half, and a is its scale. A prior is from shorter lengths.",
            [*keys, "<GA"],
            ("runs", "tolerance", "fit a", "fit x0", "prior a", "prior x0"),
            fits,
        ),
    ]
