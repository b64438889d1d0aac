"""The figures of a grid: the cost against each parameter of a GA or of a problem."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from popsizer.chart import Axis, Chart, Mark
from popsizer.job.params import ParamValue, param_text
from popsizer.study.analysis.summary import Summary
from popsizer.study.report.document import CaptionedChart, listing
from popsizer.study.report.marks import SeriesMarks, figure, layered
from popsizer.study.report.overview import Overview, cell_of, grouped
from popsizer.study.spec.cell import Case
from popsizer.study.spec.values import with_values

LOG_SPREAD = 8  # values that span more than this factor get a logarithmic axis

Series = Mapping[str, Sequence[tuple[ParamValue, Summary]]]


def grid_charts(view: Overview, marks: SeriesMarks) -> Iterator[CaptionedChart]:
    """The longest problems first, as the report opens with the first of these."""
    for case in sorted(view.by_case, key=lambda case: -(case.length or 0)):
        for key in view.grid_keys:
            yield from _against_parameter(view, marks, case, key)
    varied = (each for each in view.findings.summaries if cell_of(each).problem_varied)
    families = grouped(varied, lambda each: (cell_of(each).problem_family, each.case.length))
    for (family, length), own in sorted(families.items(), key=lambda item: -(item[0][1] or 0)):
        for key in dict(cell_of(own[0]).problem_varied):
            yield from _against_problem(view, marks, Case(family, length, None), own, key)


def _against_parameter(
    view: Overview, marks: SeriesMarks, case: Case, key: str
) -> Iterator[CaptionedChart]:
    """A series joins the GAs that differ only in this parameter."""
    series: dict[str, list[tuple[ParamValue, Summary]]] = {}
    outside = []
    for each in view.by_case[case].values():
        cell = cell_of(each)
        if key in dict(cell.varied):
            others = tuple(pair for pair in cell.varied if pair[0] != key)
            name = with_values(cell.family, others) if others else f"{cell.family} by {key}"
            series.setdefault(name, []).append((dict(cell.varied)[key], each))
        elif not cell.varied:
            outside.append(each)
    values = [*{value: None for own in series.values() for value, _ in own}]
    series |= {each.ga: [(value, each) for value in values] for each in outside}
    more = ""
    if outside:
        names = listing((each.ga for each in outside), 4)
        more = f"For reference, the one cost of {names} is repeated at each value."
    yield from _chart(view, marks, case, key, series, more)


def _against_problem(
    view: Overview, marks: SeriesMarks, case: Case, summaries: list[Summary], key: str
) -> Iterator[CaptionedChart]:
    series: dict[str, list[tuple[ParamValue, Summary]]] = {}
    for each in summaries:
        others = dict(cell_of(each).problem_varied)
        if (value := others.pop(key, None)) is not None:
            series.setdefault(with_values(each.ga, tuple(others.items())), []).append((value, each))
    yield from _chart(view, marks, case, key, series)


def _chart(
    view: Overview, marks: SeriesMarks, case: Case, key: str, series: Series, more: str = ""
) -> Iterator[CaptionedChart]:
    values = [*{value: None for own in series.values() for value, _ in own}]
    if len(values) < 2:
        return
    places, x = _axis_of(key, values)
    drawn: list[Mark] = []
    for name, own in series.items():
        costs = [
            (places[value], *cost)
            for value, each in sorted(own, key=lambda pair: places[pair[0]])
            if (cost := view.cost_of(each)) and cost.value > 0
        ]
        drawn += marks.of(name, costs, [(place, cost) for place, cost, _ in costs])
    chart = Chart(layered(drawn), x, Axis(log=True, label=view.cost_label))
    title, words = f"{view.cost_label} by {key}", f"{view.cost_words}, by {key}"
    made = figure("grid", "grid", str(case), title, words, chart, more)
    yield made._replace(name=f"grid {key} {case}", problem=case.problem, case=case)


def _axis_of(key: str, values: list[ParamValue]) -> tuple[dict[ParamValue, float], Axis]:
    """Numbers stand at their values. Anything else stands at even steps, in the order written."""
    numbers = [float(value) for value in values if not isinstance(value, str | bool)]
    log = False
    if len(numbers) == len(values):
        log = max(numbers) >= LOG_SPREAD * min(numbers) > 0
    if len(numbers) < len(values) or (not log and _crowded(numbers)):
        order = sorted(values) if len(numbers) == len(values) else values
        places = {value: float(index) for index, value in enumerate(order)}
    else:
        places = dict(zip(values, numbers, strict=True))
    ticks = sorted((place, param_text(value)) for value, place in places.items())
    return places, Axis(log=log, label=key, ticks=ticks)


def _crowded(numbers: list[float]) -> bool:
    """As are 0, 0.001, 0.01 and 0.1, which no logarithmic axis can hold either."""
    ordered = sorted(numbers)
    least = min(high - low for low, high in pairwise(ordered))
    return least < (ordered[-1] - ordered[0]) / (3 * len(ordered))
