"""The pictures of the screens as figures of a page. A chart is drawn as SVG, sharp in print."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from popsizer.chart import BRAILLE, Chart, Columns, Curve, Dots, Mark, Rule, Spans
from popsizer_tui.handouts.page import Html, tag
from popsizer_tui.widgets.axes import Axes, Place
from popsizer_tui.widgets.lines import Picture, centred
from popsizer_tui.widgets.scale import clamp
from popsizer_tui.widgets.svg import lines_as_svg
from popsizer_tui.widgets.tones import LIGHT, colour

TEXT_WIDTH, TEXT_HEIGHT = 76, 13  # in characters, as on an 80×24 screen
WIDTH, HEIGHT = 700, 260
LEFT, RIGHT, TOP, BOTTOM = 62, 684, 12, 214
SHADED = "░"  # the marker of spans that stand side by side to fill a band


def _colour(tone: str) -> str:
    return colour(LIGHT, tone.rpartition(" ")[2] or "foreground")


def _across(place: float) -> float:
    return round(LEFT + place * (RIGHT - LEFT), 1)


def _up(place: float) -> float:
    return round(BOTTOM - place * (BOTTOM - TOP), 1)


def _stroke(pieces: Iterable[Iterable[Place]], tone: str, width: float, dashes: str = "") -> Html:
    """One path through each piece's places."""
    moves = ("M" + "L".join(f"{_across(x)} {_up(y)}" for x, y in piece) for piece in pieces)
    style = {"stroke": _colour(tone), "stroke_width": width, "stroke_dasharray": dashes or "none"}
    return tag("path", d="".join(moves), fill="none", **style)


def _text(words: str, x: float, y: float, anchor: str = "middle", **more: object) -> Html:
    return tag("text", words, x=x, y=y, text_anchor=anchor, **more)


class ChartDrawing(Axes):
    def svg(self) -> Html:
        shapes = [*self._axes(), *map(self._shape, self.chart.marks)]
        if self.chart.note:
            shapes.append(_text(self.chart.note, _across(0.5), _up(0.5)))
        style = {"font_size": 13, "fill": _colour("muted")}
        box = f"0 0 {WIDTH} {HEIGHT}"
        return tag("svg", *shapes, viewBox=box, role="img", aria_label=self.chart.title, **style)

    def _axes(self) -> Iterator[Html]:
        for place, label in self.y.ticks(6).items():
            yield tag("g", _stroke([[(0, place), (1, place)]], "faint", 1), opacity=0.3)
            yield _text(label, LEFT - 8, _up(place) + 4, "end")
        for place, label in self.x.ticks(11).items():
            yield _stroke([[(place, 0), (place, -0.02)]], "muted", 1)
            yield _text(label, _across(place), BOTTOM + 19)
        yield _stroke([[(0, 1), (0, 0), (1, 0)]], "muted", 1)
        yield _text(self.chart.x.label, _across(0.5), HEIGHT - 6)
        yield _text(self.chart.y.label, -_up(0.5), 13, transform="rotate(-90)")

    def _shape(self, mark: Mark) -> Html:
        match mark:
            case Curve():
                pieces = self.curve(mark, RIGHT - LEFT)
                return _stroke(pieces, mark.tone, 2.5, "2 4" if mark.dotted else "")
            case Rule():
                return _stroke(filter(None, [self.rule(mark)]), mark.tone, 1.5, "6 4")
            case Dots():
                return self._dots(mark)
            case Spans():
                return self._spans(mark)
            case Columns():
                return self._columns(mark)

    def _dots(self, mark: Dots) -> Html:
        centres = dict.fromkeys((_across(x), _up(y)) for x, y in self.dots(mark))
        signs = (_text(_sample(mark), x, round(y + 4, 1)) for x, y in centres)
        return tag("g", *signs, fill=_colour(mark.tone))

    def _spans(self, mark: Spans) -> Html:
        ends = (self.places([(x, low), (x, high)]) for x, low, high in mark.spans)
        pieces = [[(x, clamp(y)) for x, y in end] for end in ends if end and 0 <= end[0][0] <= 1]
        if mark.marker != SHADED:
            return _stroke(pieces, mark.tone, 1.5)
        gaps = (right[0][0] - left[0][0] for left, right in pairwise(pieces))
        width = round(max(gaps, default=0) * (RIGHT - LEFT) + 0.5, 1)
        return tag("g", _stroke(pieces, mark.tone, width), opacity=0.35)

    def _columns(self, mark: Columns) -> Html:
        boxes = []
        for left, right, height in mark.columns:
            corners = self.places([(left, height), (right, height)])
            if len(corners) == 2:
                (start, top), (end, _) = ((_across(clamp(x)), _up(clamp(y))) for x, y in corners)
                size = {"width": round(max(end - start, 1), 1), "height": round(BOTTOM - top, 1)}
                boxes.append(tag("rect", x=start, y=top, **size))
        return tag("g", *boxes, fill=_colour(mark.tone))


def _sample(mark: Mark) -> str:
    """The sign that stands for a mark in the legend."""
    if isinstance(mark, Dots):
        return "•" if mark.marker == BRAILLE else mark.marker
    if isinstance(mark, Rule):
        return "┆" if mark.upright else "╌╌"
    if isinstance(mark, Curve):
        return "···" if mark.dotted else "━━"
    return "■" if isinstance(mark, Columns) else mark.marker


def _legend(chart: Chart) -> Html:
    entries: list[str] = []
    for name, mark in {mark.name: mark for mark in chart.marks if mark.name}.items():
        entries += [tag("span", _sample(mark), style=f"color:{_colour(mark.tone)}"), name]
    return tag("p", *entries, class_="legend")


def figure(picture: Picture) -> Html:
    if isinstance(picture, Chart):
        drawn = ChartDrawing(picture).svg()
        return tag("figure", tag("figcaption", picture.title), drawn, _legend(picture))
    title, lines = picture(TEXT_WIDTH, TEXT_HEIGHT)
    drawn = Html(lines_as_svg(centred(lines, TEXT_WIDTH), TEXT_WIDTH))
    return tag("figure", tag("figcaption", title), drawn)
