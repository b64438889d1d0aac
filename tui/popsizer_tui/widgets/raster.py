"""A chart as lines of text. This is the only module that calls plotext, whose one figure is not
thread-safe: draw on the UI thread."""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeGuard

import plotext
from plotext._kernel.tools import clink

from popsizer.chart import BRAILLE, Chart, Curve, Dots, Mark, Rule, Spans
from popsizer_tui.widgets.lines import Line, Piece
from popsizer_tui.widgets.scale import Place, Scale, clamp, thinned, visible_pieces

DASH_EVERY = 6  # columns
_COLOURED = re.compile(r"(?:\x1b\[38;5;(\d+)m)?([^\x1b]+)|\x1b\[[\d;]*m")


def _keep_the_gil() -> None:
    """plotext makes a tiny C call for each point, and ctypes gives the GIL up for each. Winning
    it back from a busy engine every time would turn a frame of milliseconds into seconds."""
    for name, function in list(vars(clink).items()):
        holding = ctypes.PYFUNCTYPE(function.restype, *function.argtypes or ())
        setattr(clink, name, ctypes.cast(function, holding))


_keep_the_gil()
plotext.terminal.limit(False, False)


def _values(mark: Mark, upright: bool) -> Iterator[float]:
    """What a mark needs of the x axis if `upright`, else of the y axis."""
    if isinstance(mark, Rule):
        yield from [mark.at] * (mark.upright == upright)
    else:
        for x, *ys in mark.spans if isinstance(mark, Spans) else mark.points:
            yield from [x] if upright else ys


def _is_level(mark: Mark) -> TypeGuard[Rule]:
    return isinstance(mark, Rule) and not mark.upright


class Raster:
    """Each mark is drawn in the palette colour of its index, which then stands for its tone."""

    def __init__(self, chart: Chart, markers: Sequence[str], width: int, height: int) -> None:
        self.chart, self.markers, self.width, self.height = chart, markers, width, height
        self.x = Scale(chart.x, (x for mark in chart.marks for x in _values(mark, True)))
        self.y = Scale(chart.y, (y for mark in chart.marks for y in _values(mark, False)))
        self.tall = height > 12
        self.steps = height - 2 - self.tall  # from the middle of the lowest row to the highest's
        self.y.pin((mark.at for mark in chart.marks if _is_level(mark)), self.steps)

    def lines(self) -> list[Line]:
        figure = plotext.figure
        figure.clear()
        figure.plot_size(self.width, self.height)
        figure.theme("colorless")
        self._draw_axes()
        marks = self.chart.marks
        last_curve = max((i for i, m in enumerate(marks) if isinstance(m, Curve)), default=0)
        for index, mark in enumerate(marks):
            if isinstance(mark, Spans):
                self._fill(index, self._spans(mark))
            else:
                self._stroke(index, self._strokes(mark, self.markers[index] == BRAILLE))
            if index == last_curve:
                self._uncover_levels(marks[:index])
        return [self._toned(line) for line in figure.build().string().splitlines()]

    def _marker(self, index: int) -> object:
        return plotext.marker(self.markers[index], plotext.pixel(index + 16))

    def _fill(self, index: int, spans: list[tuple[float, float, float]]) -> None:
        if spans:
            figure, marker = plotext.figure, self._marker(index)
            xs, lows, highs = map(list, zip(*spans, strict=True))
            signal = figure.signal(xs, highs, marker=marker)
            figure.draw(signal.fill(figure.signal(xs, lows, marker=marker)))

    def _stroke(self, index: int, strokes: list[tuple[list[Place], bool]]) -> None:
        figure, marker = plotext.figure, self._marker(index)
        for places, joined in strokes:
            if places:
                xs, ys = map(list, zip(*places, strict=True))
                figure.draw(figure.signal(xs, ys, marker=marker).lines(joined))

    def _uncover_levels(self, marks: Sequence[Mark]) -> None:
        """A curve that runs in a rule's row would hide it, just where the gap matters."""
        columns = range(2, self.width, DASH_EVERY)
        for index, mark in enumerate(marks):
            for ((_, level), _), _ in self._strokes(mark, False) if _is_level(mark) else []:
                self._stroke(index, [([(c / self.width, level) for c in columns], False)])

    def _draw_axes(self) -> None:
        figure = plotext.figure
        figure.axes(False)
        figure.axes(True, axis="y", side=0)
        if self.tall:
            figure.axes(True, axis="x", side=0)
        for name, scale, most in (
            ("x", self.x, self.width // 9),
            ("y", self.y, min((self.height - self.tall) // 2, 6)),
        ):
            ticks = scale.ticks(max(most, 2))
            for at, label in scale.pinned_ticks().items():
                ticks = {p: text for p, text in ticks.items() if abs(p - at) * self.steps > 0.99}
                ticks[at] = label
            # Labels of a fixed width keep the plot still as its scale changes.
            labels = [label.rjust(4 * (name == "y")) for label in ticks.values()]
            figure.ruler(name).lim(0, 1)
            figure.ruler(name).ticks(list(ticks), labels)

    def _strokes(self, mark: Curve | Dots | Rule, fine: bool) -> list[tuple[list[Place], bool]]:
        """Lists of places, each with whether they are joined up."""
        if isinstance(mark, Rule):
            scale = self.x if mark.upright else self.y
            if not (scale.can_show(mark.at) and 0 <= (at := scale.place(mark.at)) <= 1):
                return []
            return [([(at, 0), (at, 1)] if mark.upright else [(0, at), (1, at)], True)]
        places = [
            (self.x.place(x), self.y.place(y))
            for x, y in mark.points
            if self.x.can_show(x) and self.y.can_show(y)
        ]
        if isinstance(mark, Dots):
            return [(self._distinct(places), False)]
        return self._curve(mark, places, fine)

    def _curve(self, curve: Curve, path: list[Place], fine: bool) -> list[tuple[list[Place], bool]]:
        pieces = visible_pieces(thinned(path, self.width * (1 + fine)))
        if curve.dotted and fine:
            return [(list(self._spaced(piece)), False) for piece in pieces]
        return [(piece, True) for piece in pieces]

    def _spaced(self, path: list[Place]) -> Iterator[Place]:
        """Places along a path, three Braille dots apart."""
        due = 0.0
        for (x0, y0), (x1, y1) in pairwise(path):
            length = math.hypot((x1 - x0) * self.width * 2, (y1 - y0) * self.height * 4)
            while due < length:
                yield x0 + (x1 - x0) * due / length, y0 + (y1 - y0) * due / length
                due += 3.5
            due -= length

    def _distinct(self, places: list[Place]) -> list[Place]:
        across, up = 2 * self.width, 4 * self.height
        inside = ((x, y) for x, y in places if 0 <= x <= 1 and 0 <= y <= 1)
        return list({(int(x * across), int(y * up)): (x, y) for x, y in inside}.values())

    def _spans(self, mark: Spans) -> list[tuple[float, float, float]]:
        """One for each column: the union of those that fall in it."""
        columns: dict[int, tuple[float, float, float]] = {}
        for x, *ends in mark.spans:
            if not self.x.can_show(x) or any(map(math.isnan, ends)):
                continue
            low, high = sorted(
                self.y.place(end) if self.y.can_show(end) else 2.0 if end > 0 else -1.0
                for end in ends
            )
            if 0 <= (place := self.x.place(x)) <= 1 and low <= 1 and high >= 0:
                column = int(place * self.width * 2)
                _, below, above = columns.get(column, (place, 1.0, 0.0))
                columns[column] = place, min(below, clamp(low)), max(above, clamp(high))
        return list(columns.values())

    def _toned(self, line: str) -> Line:
        pieces: list[Piece] = []
        for colour, text in _COLOURED.findall(line):
            tone = self.chart.marks[int(colour) - 16].tone if colour else "muted"
            # Blanks join the piece before them: each change of tone costs the terminal bytes.
            if pieces and (tone == pieces[-1][1] or not text.strip()):
                pieces[-1] = pieces[-1][0] + text, pieces[-1][1]
            elif text:
                pieces.append((text, tone))
        return pieces
