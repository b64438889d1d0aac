"""Where a chart's marks fall between its axes, for the terminal and for handouts alike.

A place runs from 0 to 1 across and up. What is off the plot, or is no number, is left out here,
as plotext would abort the process on it.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from popsizer.chart import Chart, Columns, Curve, Dots, Mark, Points, Rule, Spans
from popsizer_tui.widgets.scale import Scale, clamp

type Place = tuple[float, float]


class Axes:
    def __init__(self, chart: Chart) -> None:
        """An axis's open end is fitted to the marks."""
        self.chart = chart
        self.x = Scale(chart.x, (x for mark in chart.marks for x in _values(mark, True)))
        self.y = Scale(chart.y, (y for mark in chart.marks for y in _values(mark, False)))

    def places(self, points: Points) -> list[Place]:
        """Of those that have one, on the plot or off it."""
        x, y = self.x, self.y
        return [(x.place(a), y.place(b)) for a, b in points if x.can_show(a) and y.can_show(b)]

    def dots(self, mark: Dots) -> list[Place]:
        return list(filter(_is_on_plot, self.places(mark.points)))

    def rule(self, mark: Rule) -> list[Place]:
        """Its two ends, or none."""
        at = (self.x if mark.upright else self.y).place(mark.at)
        if not 0 <= at <= 1:
            return []
        return [(at, 0), (at, 1)] if mark.upright else [(0, at), (1, at)]

    def curve(self, mark: Curve, columns: int) -> Iterator[list[Place]]:
        """Its stretches on the plot, in no more detail than so many `columns` can show."""
        x, y = self.x, self.y
        path = [point for point in mark.points if x.can_show(point[0]) and y.can_show(point[1])]
        if len(path) > 2 * columns:
            path = list(_thinned(path, [x.value(edge / columns) for edge in range(columns + 1)]))
        return _visible_pieces(self.places(path))


def _values(mark: Mark, upright: bool) -> list[float]:
    """What a mark needs of the x axis if `upright`, else of the y axis."""
    if isinstance(mark, Rule):
        return [mark.at] if mark.upright == upright else []
    if isinstance(mark, Columns):
        return [end for *xs, top in mark.columns for end in (xs if upright else (0, top))]
    points = mark.spans if isinstance(mark, Spans) else mark.points
    return [value for x, *ys in points for value in ([x] if upright else ys)]


def _is_on_plot(place: Place) -> bool:
    return 0 <= place[0] <= 1 and 0 <= place[1] <= 1


def _thinned(path: Points, edges: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Of each stretch between two edges, only its extremes and its end, so that spikes survive."""
    yield from path[:1]
    for _, group in groupby(path[1:], key=lambda point: bisect(edges, point[0])):
        stretch = list(group)
        heights = [y for _, y in stretch]
        chosen = {heights.index(min(heights)), heights.index(max(heights)), len(stretch) - 1}
        yield from (stretch[index] for index in sorted(chosen))


def _inside(start: Place, end: Place) -> tuple[Place, Place] | None:
    """The part of a straight stroke that lies on the plot."""
    if _is_on_plot(start) and _is_on_plot(end):
        return start, end
    enters, leaves = 0.0, 1.0
    for first, last in zip(start, end, strict=True):
        if first != last:
            near, far = sorted((first / (first - last), (first - 1) / (first - last)))
            enters, leaves = max(enters, near), min(leaves, far)
        elif not 0 <= first <= 1:
            return None
    if enters > leaves:
        return None

    def at(share: float) -> Place:
        x, y = (clamp(a * (1 - share) + b * share) for a, b in zip(start, end, strict=True))
        return x, y

    return at(enters), at(leaves)


def _visible_pieces(path: list[Place]) -> Iterator[list[Place]]:
    """The stretches of a path that lie on the plot."""
    if path and all(map(_is_on_plot, path)):
        yield path
        return
    piece: list[Place] = []
    for start, end in filter(None, (_inside(*stroke) for stroke in pairwise(path))):
        if piece and piece[-1] != start:
            yield piece
            piece = []
        piece += [end] if piece else [start, end]
    if piece:
        yield piece
