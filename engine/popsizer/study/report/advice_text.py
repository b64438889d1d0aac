"""What follows a finished study's verdict: what it lacks, and the price of going on."""

from collections.abc import Sequence

from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.wording import MOST_NAMES, listing
from popsizer.study.spec.cell import DEFAULT_RUNS, Study
from popsizer.text import counted, duration

ROUGH = 2.5  # the factor between the ends of an interval that says little of a ratio


def advice_paragraphs(findings: Findings, with_time: bool) -> list[str]:
    return [
        *_missing(findings),
        *_advice(findings.comparisons, findings.study, with_time),
        *_rough_estimates(findings, with_time),
    ]


def is_rough(comparison: Comparison) -> bool:
    interval = comparison.ratio_interval
    return interval is None or interval[1] > ROUGH * interval[0]


def _missing(findings: Findings) -> list[str]:
    cells, said = findings.cells, []
    if lost := [each for each in cells if each.status not in ("found", "measured")]:
        named = listing((f"{each.state.cell} ({each.mark})" for each in lost), MOST_NAMES)
        said.append(
            f"There is no answer for {len(lost):,} of {counted(len(cells), 'cell')}: {named}."
        )
    if failing := [
        each for each in cells if each.status == "measured" and not each.costs.success.any()
    ]:
        said.append(
            f"No run succeeded for {listing((each.state.cell for each in failing), MOST_NAMES)}."
        )
    if findings.comparisons and not all(each.reports_costs for each in cells):
        said.append(f"To be compared, a GA must report its {findings.study.cost} for each run.")
    return said


def _rough_estimates(findings: Findings, with_time: bool) -> list[str]:
    """A study that stops at its verdict has run only as far as the verdict needed."""
    compared = (each for each in findings.comparisons if each.outcome != "not_compared")
    if findings.study.until != "verdict" or not any(map(is_rough, compared)):
        return []
    measurement = DEFAULT_RUNS if findings.study.runs is None else 0
    left = {
        state: (state.sizing.runs_left or 0) + measurement
        for state in (cell.state for cell in findings.cells)
        if state.sizing and not state.sizing_ended
    }
    if not any(left.values()):
        return []
    seconds = sum(runs * state.cost_of_run("seconds") for state, runs in left.items())
    price = _price(sum(left.values()), seconds, with_time)
    return [
        "The study stopped at its verdict, so some estimates are rough: go by their intervals. "
        f'With until = "tolerance", {price} would narrow them.'
    ]


def _price(runs: int, seconds: float, with_time: bool) -> str:
    words = f"about {counted(round(float(f'{runs:.2g}')), 'more run')}"
    return f"{words} ({duration(seconds)} on one worker)" if with_time else words


def _advice(comparisons: Sequence[Comparison], study: Study, with_time: bool) -> list[str]:
    priced = [each for each in comparisons if each.runs_to_settle]
    if not priced:
        return []
    runs = sum(each.runs_to_settle or 0 for each in priced)
    price = _price(runs, sum(each.seconds_to_settle or 0 for each in priced), with_time)
    how = "With a larger budget" if study.budget else "With a larger max_runs"
    if study.until != "verdict":
        how = f'{how} and until = "verdict"' if study.budget else 'With until = "verdict"'
    return [f"{how}, {price} should settle {counted(len(priced), 'open comparison')}."]
