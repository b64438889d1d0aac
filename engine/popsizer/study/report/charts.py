"""What the figures of a comparison show. Each has all its series, or is not drawn at all."""

import math
import statistics
from collections.abc import Sequence

from popsizer.chart import Axis, Dots, Mark, Points, Rule, Spans
from popsizer.curves import Logistic
from popsizer.grouping import grouped
from popsizer.outcome import Bar
from popsizer.stats.effort import Estimate
from popsizer.stats.fits import PowerLaw
from popsizer.stats.intervals import interval
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.summary import Summary
from popsizer.study.report.document import CaptionedChart
from popsizer.study.report.grid_charts import grid_charts
from popsizer.study.report.marks import SeriesMarks, captioned, numbered
from popsizer.study.report.overview import Overview, cell_of
from popsizer.study.spec.cell import Case

FEWEST_RUNS_SHOWN = 5
CURVE_POINTS = 120
DEPTH = 3  # the factor by which a plot reaches below its lowest point, at most
WIDEST_EXPONENT = 1.2  # a legend has no room for the interval, so a wider one hides the exponent


def figures_of(findings: Findings) -> list[CaptionedChart]:
    view = Overview(findings)
    problems = grouped(findings.summaries, lambda each: each.case.problem).values()
    grids = numbered("grid", grid_charts(view))
    in_grids = {each.problem for each in grids}
    return [
        *numbered(view.study.cost, (_cost_chart(view, own, in_grids) for own in problems)),
        *grids,
        *numbered("sizes", (_size_chart(view, own) for own in problems)),
        *numbered("fits", (_fits_chart(view, case) for case in view.by_case)),
    ]


def _has_one_length(summaries: list[Summary]) -> bool:
    return len({each.case.length for each in summaries}) == 1


def _cost_chart(
    view: Overview, summaries: list[Summary], in_grids: set[str]
) -> CaptionedChart | None:
    problem, family = summaries[0].case.problem, cell_of(summaries[0]).problem_family
    if in_grids & {problem, family} and _has_one_length(summaries):
        return None  # The grid's figures show the same costs.
    laws = {s.ga: s.evaluations for s in view.findings.scaling if s.problem == problem}
    costs = {each: view.cost_of(each) for each in summaries}
    return _by_length(view, "cost", costs, laws, view.cost_label, view.cost_words)


def _size_chart(view: Overview, summaries: list[Summary]) -> CaptionedChart | None:
    if _has_one_length(summaries):
        return None
    problem = summaries[0].case.problem
    laws = {s.ga: s.size for s in view.findings.scaling if s.problem == problem and s.size}
    sizes = {each: each.size for each in summaries}
    return _by_length(view, "sizes", sizes, laws, "population size n*", f"The {view.size_words}")


def _by_length(
    view: Overview,
    kind: str,
    estimates: dict[Summary, Estimate | None],
    laws: dict[str, PowerLaw],
    label: str,
    words: str,
) -> CaptionedChart:
    """Each GA's estimates against the problem's length, with its power law."""
    drawn: list[Mark] = []
    for ga, own in grouped(estimates, lambda each: each.ga).items():
        values = [
            (each.case.length or 1, *found)
            for each in own
            if (found := estimates[each]) and found.value > 0
        ]
        if (law := laws.get(ga)) and values:
            line = _power_line([(x, y) for x, y, _ in values], law.exponent)
            exponent = f"{law.exponent:z.2f}" if _is_telling(law) else ""
            drawn += view.marks.of(ga, values, line, exponent)
        else:
            drawn += view.marks.of(ga, values)
    lengths = sorted({each.case.length or 0 for each in estimates})
    ticks = [(length or 1, f"{length:,}" if length else "") for length in lengths]
    x = Axis(log=True, whole=True, label="problem length" if any(lengths) else "", ticks=ticks)
    more = ["Lines are power laws."] if laws else []
    key = "The number after a name is the exponent." if any(map(_is_telling, laws.values())) else ""
    # A verdict needs only a high end for the winner, whose long bar would flatten the plot.
    lowest = min((y for m in drawn if isinstance(m, Dots) for _, y in m.points), default=0) / DEPTH
    is_cut = any(low < lowest for m in drawn if isinstance(m, Spans) for _, low, _ in m.spans)
    if is_cut:
        more.append("A bar that reaches the axis goes on below it.")
    y = Axis(lowest if is_cut else None, log=True, label=label)
    problem = next(iter(estimates)).case.problem
    lines = " ".join(more)
    return captioned(kind, problem, drawn, x, y, words=words, title=label, more=lines, key=key)


def _is_telling(law: PowerLaw) -> bool:
    return law.interval is not None and law.interval[1] - law.interval[0] <= WIDEST_EXPONENT


def _power_line(points: Points, exponent: float) -> Points:
    """The power law with this exponent that passes through the middle of the points."""
    factor = math.exp(statistics.fmean(math.log(y) - exponent * math.log(x) for x, y in points))
    return [(x, factor * x**exponent) for x, _ in (min(points), max(points))]


def _fits_chart(view: Overview, case: Case) -> CaptionedChart:
    cells = [each.cells[0] for each in view.by_case[case].values()]
    states = [cell.state for cell in cells if not cell.instance]
    curves = [(s.cell.ga, s.sizing.bars, s.fit) for s in states if s.sizing and s.fit]
    return success_chart(case, view.marks, curves, view.target, FEWEST_RUNS_SHOWN)


def success_chart(
    case: Case,
    marks: SeriesMarks,
    curves: Sequence[tuple[str, Sequence[Bar], Logistic | None]],
    target: float,
    fewest_runs: int = 1,
) -> CaptionedChart:
    """For each GA, the success rate at each size with enough runs, and the fitted curve."""
    drawn: list[Mark] = [Rule(f"target {target:g}", target, "muted")]
    for ga, bars, fit in curves:
        enough = min(fewest_runs, max(bar.runs for bar in bars))
        values = [
            (bar.size, bar.successes / bar.runs, interval(bar.successes, bar.runs))
            for bar in bars
            if bar.runs >= enough
        ]
        drawn += marks.of(ga, values, _curve(fit, values[0][0], values[-1][0]) if fit else ())
    x, y = Axis(whole=True, label="population size"), Axis(0, 1, label="success rate")
    more = "Lines are logistic fits."
    if fewest_runs > 1:
        more += f" They also use the sizes with under {fewest_runs} runs, which are not drawn."
    return captioned("fits", case, drawn, x, y, words="Success rate by population size", more=more)


def _curve(fit: Logistic, smallest: int, largest: int) -> Points:
    first = max(0.0, min(smallest, fit.size_at(0.01)))
    last = max(largest, min(fit.size_at(0.995), 2 * largest))
    sizes = [first + (last - first) * step / CURVE_POINTS for step in range(CURVE_POINTS + 1)]
    return [(size, fit.rate(size)) for size in sizes]
