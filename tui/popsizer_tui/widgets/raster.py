"""A chart as lines of text. This is the only module that calls plotext, whose one figure is not
thread-safe: draw on the UI thread.

plotext draws the marks. The axes are written here, so that each cell's values are known.
"""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, pairwise
from typing import Any, TypeGuard

import plotext

from popsizer.chart import BRAILLE, Chart, Columns, Curve, Dots, Mark, Rule, Spans
from popsizer.text import one_line
from popsizer_tui.widgets.axes import Axes, Place
from popsizer_tui.widgets.legend import SOLID, legend_of, markers_of
from popsizer_tui.widgets.lines import Line, Piece, line_width, ruler, shortened
from popsizer_tui.widgets.scale import clamp

FIRST_COLOUR = 16  # of the terminal's palette, past those that have names
DASH_EVERY = 6  # columns
LABEL_WIDTH = 4  # at least, which keeps the plot still as its scale changes
_COLOURED = re.compile(r"(?:\x1b\[38;5;(\d+)m)?([^\x1b]+)|\x1b\[[\d;]*m")

plotext.terminal.limit(False, False)


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """plotext gives up the GIL for a tiny C call at each point. Waiting a usual turn each time,
    to win it back from a busy engine, would stretch a frame of milliseconds to a second."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(2e-5)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _is_level(mark: Mark) -> TypeGuard[Rule]:
    return isinstance(mark, Rule) and not mark.upright


def chart_lines(chart: Chart, width: int, height: int, plain: bool = False) -> list[Line]:
    """A chart to print, with its legend on further lines. `plain` needs no colour to be read."""
    markers = markers_of(chart, plain)
    legend: list[list[Piece]] = []
    for entry in legend_of(chart, markers).values():
        if not legend or line_width([*legend[-1], *entry]) > width:
            legend.append([("  ", "")])
        legend[-1] += entry
    return [*Raster(chart, markers, width, height).lines(), *legend]


class Raster(Axes):
    """Each mark is drawn in the palette colour of its index, which then stands for its tone."""

    def __init__(self, chart: Chart, markers: Sequence[str], width: int, height: int) -> None:
        super().__init__(chart)
        self.markers = markers
        self.tall = height > 12  # there is room for the x axis's own line
        self.height = height - (2 if self.tall else 1)  # like `width`, inside the axes
        self.y.pin((mark.at for mark in chart.marks if _is_level(mark)), self.height - 1)
        self.labels = self.y.row_labels(self.height - 1)
        self.margin = min(max([LABEL_WIDTH, *map(len, self.labels.values())]), width // 2) + 1
        self.width = width - self.margin
        self.names_in_view: set[str] = set()  # of the marks that `lines` has drawn

    def values_at(self, column: int, row: int) -> tuple[float, float] | None:
        """The x and y that a cell stands for, if it is inside the axes."""
        if column < self.margin or row >= self.height:
            return None
        across, down = (column - self.margin) / (self.width - 1), row / (self.height - 1)
        return self.x.value(across), self.y.value(1 - down)

    def lines(self) -> list[Line]:
        with _quick_thread_switches():
            rows = [self._toned(row) for row in self._marks().splitlines()]
        if note := shortened(self.chart.note, self.width):
            rows[self.height // 2] = [(note.center(self.width), "muted")]
        lines: list[Line] = []
        for number, row in enumerate(rows):
            label = self.labels.get(self.height - 1 - number, "")
            axis = shortened(label, self.margin - 1).rjust(self.margin - 1)
            lines.append([(axis + ("┤" if label else "│"), "muted"), *row])
        return lines + self._x_axis()

    def _x_axis(self) -> list[Line]:
        places = self.x.ticks(max(self.width // 8, 2))
        ticks = {round(place * (self.width - 1)): text for place, text in places.items()}
        labels, name = ruler(ticks, self.width), one_line(self.chart.x.label)
        if not self.tall:
            name = name if len(name) < self.margin else ""
            return [[(name.ljust(self.margin) + labels, "muted")]]
        stroke = "".join("┬" if column in ticks else "─" for column in range(self.width))
        if name and len(name) + 3 < self.width:
            stroke = f"{stroke[: -len(name) - 3]} {name} {stroke[-1]}"
        rows = "└".rjust(self.margin) + stroke, " " * self.margin + labels
        return [[(row, "muted")] for row in rows]

    def _marks(self) -> str:
        figure = plotext.figure
        figure.clear()
        figure.plot_size(self.width, self.height)
        figure.theme("colorless")
        figure.axes(False)
        for name in "xy":
            figure.ruler(name).lim(0, 1)
            figure.ruler(name).ticks([])
        marks = self.chart.marks
        last_curve = max((i for i, m in enumerate(marks) if isinstance(m, Curve)), default=0)
        for index, mark in enumerate(marks):
            self._draw(index, mark)
            if index == last_curve:
                self._uncover_levels(marks[:index])
        return str(figure.build().string())

    def _draw(self, index: int, mark: Mark) -> None:
        match mark:
            case Spans():
                self._fill(index, [(self.x.place(x), *ys) for x, *ys in mark.spans])
            case Columns():
                self._fill(index, list(self._column_spans(mark)))
            case Rule():
                self._stroke(index, self.rule(mark), joined=True)
            case Dots():
                self._stroke(index, self._distinct(self.dots(mark)))
            case Curve():
                is_fine = self.markers[index] in (BRAILLE, SOLID)  # two dots across a cell
                for piece in self.curve(mark, 2 * self.width if is_fine else self.width):
                    if mark.dotted and is_fine:
                        self._stroke(index, list(self._spaced(piece)))
                    else:
                        self._stroke(index, list(self._corners(piece)), joined=True)

    def _signal(self, index: int, places: Sequence[Place]) -> Any:
        xs, ys = map(list, zip(*places, strict=True))
        marker = plotext.marker(self.markers[index], plotext.pixel(FIRST_COLOUR + index))
        signal = plotext.figure.signal(xs, ys, marker=marker)
        # plotext would spend half of its time on listing the colours, to pick unused ones itself.
        signal._get_unique_pixels = list
        return signal

    def _fill(self, index: int, wanted: list[tuple[float, ...]]) -> None:
        if spans := self._merged(wanted):
            lows = self._signal(index, [(x, low) for x, low, _ in spans])
            highs = self._signal(index, [(x, high) for x, _, high in spans])
            plotext.figure.draw(highs.fill(lows))

    def _stroke(self, index: int, places: list[Place], joined: bool = False) -> None:
        if places:
            plotext.figure.draw(self._signal(index, places).lines(joined))

    def _uncover_levels(self, marks: Sequence[Mark]) -> None:
        """A curve that runs in a rule's row would hide it, just where the gap matters."""
        columns = range(2, self.width, DASH_EVERY)
        for index, mark in enumerate(marks):
            if _is_level(mark) and (ends := self.rule(mark)):
                self._stroke(index, [(column / self.width, ends[0][1]) for column in columns])

    def _corners(self, path: list[Place]) -> Iterator[Place]:
        """Of each stretch within half a row, only its ends, as plotext is slow for each point."""
        for _, group in groupby(path, key=lambda place: int(2 * place[1] * (self.height - 1))):
            first, *rest = group
            yield from (first, *rest[-1:])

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
        """One for each Braille dot that they fall on."""
        across, up = 2 * (self.width - 1), 4 * (self.height - 1)
        return list({(int(x * across), int(y * up)): (x, y) for x, y in places}.values())

    def _column_spans(self, mark: Columns) -> Iterator[tuple[float, float, float]]:
        """A stroke in each cell that a column covers, and at least one."""
        last = self.width - 1
        for left, right, top in mark.columns:
            if top and self.x.can_show(left) and self.x.can_show(right):
                start, end = (min(max(self.x.place(x), -1), 2) * last for x in (left, right))
                for cell in range(math.ceil(start), math.ceil(end)) or [round(start)]:
                    yield cell / last, 0, top

    def _merged(self, spans: list[tuple[float, ...]]) -> list[tuple[float, float, float]]:
        """One for each column: the union of those that fall in it. Their x is a place already."""
        last, columns = self.width - 1, defaultdict[int, list[float]](list)
        for place, *ends in spans:
            if 0 <= place <= 1 and not any(map(math.isnan, ends)):
                heights = [self.y.place_or_beyond(end) for end in ends]
                if min(heights) <= 1 and max(heights) >= 0:
                    columns[round(place * last)] += map(clamp, heights)
        return [(column / last, min(heights), max(heights)) for column, heights in columns.items()]

    def _toned(self, line: str) -> Line:
        pieces: list[Piece] = []
        for colour, text in _COLOURED.findall(line):
            tone = "muted"
            if colour:
                mark = self.chart.marks[int(colour) - FIRST_COLOUR]
                tone = mark.tone
                self.names_in_view.add(mark.name)
            # Blanks join the piece before them: each change of tone costs the terminal bytes.
            if pieces and (tone == pieces[-1][1] or not text.strip()):
                pieces[-1] = pieces[-1][0] + text, pieces[-1][1]
            elif text:
                pieces.append((text, tone))
        return pieces
