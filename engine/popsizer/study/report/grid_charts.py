"""The figures of a grid: the cost against each parameter of a GA or of a problem."""

from collections.abc import Iterator
from itertools import pairwise

from popsizer.chart import Axis, Mark
from popsizer.grouping import grouped, unique
from popsizer.job.params import ParamValue, param_text
from popsizer.study.analysis.summary import Summary
from popsizer.study.report.document import CaptionedChart
from popsizer.study.report.marks import captioned
from popsizer.study.report.overview import Overview, cell_of
from popsizer.study.report.wording import MOST_NAMES, listing
from popsizer.study.spec.cell import Case
from popsizer.study.spec.values import with_values

LOG_SPREAD = 8  # values that span more than this factor get a logarithmic axis

type Series = dict[str, list[tuple[ParamValue, Summary]]]


def grid_charts(view: Overview) -> Iterator[CaptionedChart]:
    """The longest problems first, as the report opens with the first of these."""
    for case in sorted(view.by_case, key=lambda case: -(case.length or 0)):
        for key in view.grid_keys:
            yield from _against_parameter(view, case, key)
    varied = (each for each in view.findings.summaries if cell_of(each).problem_varied)
    families = grouped(varied, lambda each: (cell_of(each).problem_family, each.case.length))
    for (family, length), own in sorted(families.items(), key=lambda item: -(item[0][1] or 0)):
        for key in dict(cell_of(own[0]).problem_varied):
            yield from _against_problem(view, Case(family, length, None), own, key)


def _against_parameter(view: Overview, case: Case, key: str) -> Iterator[CaptionedChart]:
    """A series joins the GAs that differ only in this parameter."""
    series: Series = {}
    outside = []
    for each in view.by_case[case].values():
        cell = cell_of(each)
        if key in dict(cell.varied):
            others = tuple(pair for pair in cell.varied if pair[0] != key)
            name = with_values(cell.family, others) if others else f"{cell.family} by {key}"
            series.setdefault(name, []).append((dict(cell.varied)[key], each))
        elif not cell.varied:
            outside.append(each)
    values = unique(value for own in series.values() for value, _ in own)
    series |= {each.ga: [(value, each) for value in values] for each in outside}
    more = ""
    if outside:
        names = listing((each.ga for each in outside), MOST_NAMES)
        more = f"For reference, the one cost of {names} is repeated at each value."
    return _chart(view, case, key, series, more)


def _against_problem(
    view: Overview, case: Case, summaries: list[Summary], key: str
) -> Iterator[CaptionedChart]:
    series: Series = {}
    for each in summaries:
        others = dict(cell_of(each).problem_varied)
        if (value := others.pop(key, None)) is not None:
            series.setdefault(with_values(each.ga, tuple(others.items())), []).append((value, each))
    return _chart(view, case, key, series)


def _chart(
    view: Overview, case: Case, key: str, series: Series, more: str = ""
) -> Iterator[CaptionedChart]:
    values = unique(value for own in series.values() for value, _ in own)
    if len(values) < 2:
        return
    places, log = _places(values)
    drawn: list[Mark] = []
    for name, own in series.items():
        ordered = sorted(own, key=lambda pair: places[pair[0]])
        drawn += view.marks.joined(name, ((places[at], view.cost_of(each)) for at, each in ordered))
    ticks = sorted((place, param_text(value)) for value, place in places.items())
    x, y = Axis(log=log, label=key, ticks=ticks), Axis(log=True, label=view.cost_label)
    title, words = f"{view.cost_label} by {key}", f"{view.cost_words}, by {key}"
    chart = captioned("grid", case, drawn, x, y, words=words, title=title, more=more)
    yield chart._replace(name=f"{key} {case}")


def _places(values: list[ParamValue]) -> tuple[dict[ParamValue, float], bool]:
    """Where each value stands on the axis, and whether that is logarithmic.

    Numbers stand at their values. Anything else stands at even steps, in the order written.
    """
    numbers = [float(value) for value in values if not isinstance(value, str | bool)]
    if len(numbers) == len(values):
        log = max(numbers) >= LOG_SPREAD * min(numbers) > 0
        if log or not _crowded(numbers):
            return dict(zip(values, numbers, strict=True)), log
        values = sorted(values)
    return {value: float(index) for index, value in enumerate(values)}, False


def _crowded(numbers: list[float]) -> bool:
    """As are 0, 0.001, 0.01 and 0.1, which no logarithmic axis can hold either."""
    ordered = sorted(numbers)
    least = min(high - low for low, high in pairwise(ordered))
    return least < (ordered[-1] - ordered[0]) / (3 * len(ordered))
