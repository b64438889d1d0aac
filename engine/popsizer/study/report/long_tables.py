"""The tables that have a row for each GA, pair or cell."""

from popsizer.curves import Logistic
from popsizer.stats.fits import PowerLaw
from popsizer.study.report.document import Table, Words, table_of
from popsizer.study.report.overview import Overview
from popsizer.study.report.wide_tables import case_columns, ga_columns
from popsizer.study.report.wording import amount, estimate_words, margin_words, span, success_words

LONGEST_REPEATED_NAME = 16  # in characters; longer ones would make the table of pairs too wide


def ranking_table(view: Overview) -> list[Table]:
    if len(view.gas) <= 2 and not view.grid_keys:
        return []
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


def pairs_table(view: Overview) -> list[Table]:
    keys, cases = case_columns(view)
    outcomes = {"within_margin": f"within {margin_words(view.study)}", "open": "open"}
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
    ratios = ("ratio", "95% interval", "first cheaper on")
    columns = (Words("cost"), *ratios, Words("verdict"), "runs to settle")
    return table_of("pairs", caption, [*keys, Words("first"), Words("second")], columns, rows)


def exponents_table(view: Overview) -> list[Table]:
    def words(law: PowerLaw | None) -> list[str]:
        return [f"{law.exponent:z.2f}", span(law.interval, "z.2f")] if law else ["", ""]

    rows = [
        [each.problem, each.ga, *words(each.evaluations), *words(each.size)]
        for each in view.findings.scaling
    ]
    caption = f"The exponents with which the {view.cost_label} and n* grow in the problem's length."
    columns = (view.study.cost, "95% interval", "n*", "95% interval")
    return table_of("exponents", caption, (Words("problem"), Words("GA")), columns, rows)


def instances_table(view: Overview) -> list[Table]:
    keys, cases = case_columns(view)
    rows = []
    for each in view.findings.summaries:
        answered = amount(sum(not cell.exclusion for cell in each.cells))
        for name, spread in (("n*", each.size_spread), (view.study.cost, each.cost_spread)):
            if spread and each.cells[0].instance:
                figures = map(amount, (spread.mean, spread.median, spread.sd))
                extremes = span((spread.least, spread.most))
                rows.append([*cases[each.case], each.ga, name, answered, *figures, extremes])
    caption = (
        f"How n* and the mean {view.study.cost} of a successful run vary over the instances, each "
        "of which was sized alone. The spread includes the error of each estimate."
    )
    columns = ("instances", "mean", "median", "sd", "range")
    return table_of("instances", caption, [*keys, Words("GA"), Words("figure")], columns, rows)


def cells_table(view: Overview) -> list[Table]:
    """Instances that were sized one by one are left to cells.csv, here and in the table of fits."""
    keys, cases = case_columns(view)
    rows = [
        [
            *cases[cell.case],
            cell.ga,
            *success_words(cell.point),
            *(map(amount, (e.mean, e.sd, e.median)) if (e := cell.effort) else ("", "", "")),
            *estimate_words(cell.expected),
            cell.mark,
        ]
        for cell in view.findings.cells
        if not cell.instance
    ]
    cost = view.study.cost
    caption = (
        f"The mean, standard deviation and median {cost} of a successful run, and the expected "
        f"{cost} to a success. Any successes are those of fresh runs at the size reported."
    )
    figures = ("successes", "95% Wilson", "mean", "sd", "median", "expected", "95% interval")
    return table_of("cells", caption, [*keys, Words("GA")], [*figures, Words("note")], rows)


def fits_table(view: Overview) -> list[Table]:
    def words(curve: Logistic | None) -> list[str]:
        return [f"{curve.a:.2f}", f"{curve.x0:.2f}"] if curve else ["", ""]

    keys, cases = case_columns(view)
    rows = [
        [
            *cases[cell.case],
            cell.ga,
            amount(len(cell.state.sizing_runs)),
            cell.tolerance or "",
            *words(cell.state.fit),
            *words(cell.state.prior),
        ]
        for cell in view.findings.cells
        if cell.state.sizing_runs and not cell.instance
    ]
    caption = (
        "The runs of each sizing, and the logistic curve fitted to them: x0 is the size with a "
        "success rate of one half, and a is its scale. A prior is from shorter lengths."
    )
    columns = ("runs", "tolerance", "fit a", "fit x0", "prior a", "prior x0")
    return table_of("fits", caption, [*keys, Words("GA")], columns, rows)
