"""What the figures of a comparison show. Each has all its series, or is not drawn at all."""

import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence

from popsizer.chart import Axis, Chart, Dots, Mark, Points, Rule, Spans
from popsizer.curves import Logistic
from popsizer.outcome import Bar
from popsizer.stats.effort import Estimate
from popsizer.stats.fits import PowerLaw
from popsizer.stats.intervals import interval
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.summary import Summary
from popsizer.study.report.document import EXPONENT_KEY, CaptionedChart
from popsizer.study.report.grid_charts import grid_charts
from popsizer.study.report.marks import MARKERS, SeriesMarks, figure, layered
from popsizer.study.report.overview import Overview, cell_of, grouped
from popsizer.study.run.folder import slug
from popsizer.study.spec.cell import Case

MOST_OF_A_KIND = 24
FEWEST_RUNS_SHOWN = 5
CURVE_POINTS = 120
DEPTH = 3  # the factor by which a plot reaches below its lowest point, at most
WIDEST_EXPONENT = 1.2  # a legend has no room for the interval, so a wider one hides the exponent


def figures_of(findings: Findings) -> list[CaptionedChart]:
    view = Overview(findings)
    marks = SeriesMarks(view.gas)
    problems = grouped(findings.summaries, lambda each: each.case.problem).items()
    grids = list(numbered(grid_charts(view, marks)))
    in_grids = {each.problem for each in grids}
    costs = (_cost_chart(view, marks, problem, own, in_grids) for problem, own in problems)
    sizes = (_size_chart(view, marks, problem, own) for problem, own in problems)
    fits = (_fits_chart(marks, case, [*own.values()]) for case, own in view.by_case.items())
    return [*numbered(costs), *grids, *numbered(sizes), *numbered(fits)]


def numbered(charts: Iterable[CaptionedChart | None]) -> Iterator[CaptionedChart]:
    """The number keeps the files of two problems apart where their names differ only in signs."""
    for number, each in zip(range(1, MOST_OF_A_KIND + 1), charts, strict=False):
        series = sum(isinstance(mark, Dots) for mark in each.chart.marks) if each else 0
        if each and 0 < series <= len(MARKERS):
            kind, _, subject = each.name.partition(" ")
            yield each._replace(name=f"{kind}-{number}-{slug(subject)}".rstrip("-"))


def _cost_chart(
    view: Overview, marks: SeriesMarks, problem: str, summaries: list[Summary], in_grids: set[str]
) -> CaptionedChart | None:
    laws = {s.ga: s.evaluations for s in view.findings.scaling if s.problem == problem}
    varies = in_grids & {problem, cell_of(summaries[0]).problem_family}
    if varies and len({each.case.length for each in summaries}) == 1:
        return None  # the grid's figures show the same costs
    chart, more = _by_length(marks, summaries, view.cost_of, laws, view.cost_label)
    return figure(view.study.cost, "cost", problem, view.cost_label, view.cost_words, chart, more)


def _size_chart(
    view: Overview, marks: SeriesMarks, problem: str, summaries: list[Summary]
) -> CaptionedChart | None:
    if len({each.case.length for each in summaries}) == 1:
        return None
    laws = {s.ga: s.size for s in view.findings.scaling if s.problem == problem and s.size}
    chart, more = _by_length(marks, summaries, lambda each: each.size, laws, "population size n*")
    target = view.study.cells[0].job.goal.target
    words = f"The smallest population size n* with a success rate of {target:g}"
    return figure("sizes", "sizes", problem, "population size n*", words, chart, more)


def _by_length(
    marks: SeriesMarks,
    summaries: list[Summary],
    figure_of: Callable[[Summary], Estimate | None],
    laws: dict[str, PowerLaw],
    label: str,
) -> tuple[Chart, str]:
    """The chart, and the sentence that explains its lines."""
    drawn: list[Mark] = []
    for ga, own in grouped(summaries, lambda each: each.ga).items():
        values = [
            (each.case.length or 1, *found)
            for each in own
            if (found := figure_of(each)) and found.value > 0
        ]
        if (law := laws.get(ga)) and values:
            line = _power_line([(x, y) for x, y, _ in values], law.exponent)
            drawn += marks.of(ga, values, line, f"{law.exponent:z.2f}" if _is_telling(law) else "")
        else:
            drawn += marks.of(ga, values)
    lengths = sorted({each.case.length or 0 for each in summaries})
    ticks = [(length or 1, f"{length:,}" if length else "") for length in lengths]
    x = Axis(log=True, whole=True, label="problem length" if any(lengths) else "", ticks=ticks)
    more = "Lines are power laws." if laws else ""
    if any(map(_is_telling, laws.values())):
        more += f" {EXPONENT_KEY}"
    # A verdict needs only a high end for the winner, whose long bar would flatten the plot.
    lowest = min((y for m in drawn if isinstance(m, Dots) for _, y in m.points), default=0) / DEPTH
    cut = any(low < lowest for m in drawn if isinstance(m, Spans) for _, low, _ in m.spans)
    if cut:
        more += " A bar that reaches the axis goes on below it."
    y_axis = Axis(lowest if cut else None, log=True, label=label)
    return Chart(layered(drawn), x, y_axis), more.strip()


def _is_telling(law: PowerLaw) -> bool:
    return law.interval is not None and law.interval[1] - law.interval[0] <= WIDEST_EXPONENT


def _power_line(points: Points, exponent: float) -> Points:
    """The power law with this exponent that passes through the middle of the points."""
    factor = math.exp(statistics.fmean(math.log(y) - exponent * math.log(x) for x, y in points))
    return [(x, factor * x**exponent) for x, _ in (min(points), max(points))]


def _fits_chart(marks: SeriesMarks, case: Case, rivals: list[Summary]) -> CaptionedChart | None:
    states = [each.cells[0].state for each in rivals if not each.cells[0].instance]
    curves = [(s.cell.ga, s.sizing.bars, s.fit) for s in states if s.sizing and s.fit]
    target = rivals[0].cells[0].goal.target
    return success_chart("fits", case, marks, curves, target, FEWEST_RUNS_SHOWN)


def success_chart(
    name: str,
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
    words = "Success rate by population size"
    made = figure(name, "fits", str(case), words, words, Chart(layered(drawn), x, y), more)
    return made._replace(problem=case.problem, case=case)


def _curve(fit: Logistic, smallest: int, largest: int) -> Points:
    first = max(0.0, min(smallest, fit.size_at(0.01)))
    last = max(largest, min(fit.size_at(0.995), 2 * largest))
    sizes = [first + (last - first) * step / CURVE_POINTS for step in range(CURVE_POINTS + 1)]
    return [(size, fit.rate(size)) for size in sizes]
