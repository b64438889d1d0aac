"""The mark of each series. Within one report a mark means one thing, on screen and on paper."""

from collections.abc import Iterable, Sequence
from string import ascii_letters

from popsizer.chart import Chart, Curve, Dots, Mark, Points, Spans
from popsizer.study.report.document import CaptionedChart

# Neighbours differ in both shape and filling, so that they stay apart without colour.
SHAPES = "●□▲◇▼○■△◆▽+×◀▷★◁▶☆"
MARKERS = SHAPES + ascii_letters
TONES = ("primary", "accent", "success", "secondary", "error")

Measured = tuple[float, float, tuple[float, float] | None]  # x, y and the interval for y


class SeriesMarks:
    """Gives each series the next free marker, and the same one whenever it is asked again."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places = {name: place for place, name in enumerate(dict.fromkeys(names))}

    def of(
        self, name: str, values: Sequence[Measured], line: Points = (), detail: str = ""
    ) -> list[Mark]:
        """The series' line, intervals and dots. `detail` follows its name in the legend."""
        place = self._places.setdefault(name, len(self._places))
        if not values:
            return []
        label = f"{name}: {detail}" if detail else name
        tone = TONES[place % len(TONES)]
        return [
            Curve(label, line, tone, dotted=True),
            Spans(label, [(x, *interval) for x, _, interval in values if interval], tone),
            Dots(label, [(x, y) for x, y, _ in values], tone, MARKERS[place % len(MARKERS)]),
        ]


def layered(marks: Iterable[Mark]) -> list[Mark]:
    """With the dots last, so that no line covers one."""
    return sorted(marks, key=lambda mark: isinstance(mark, Dots))


def figure(
    name: str, kind: str, subject: str, title: str, words: str, chart: Chart, more: str = ""
) -> CaptionedChart:
    """The chart with its caption. `words` say what is plotted, and `more` explains its lines."""
    on = f", on {subject}" if subject else ""
    places = [x for mark in chart.marks if isinstance(mark, Dots) for x, _ in mark.points]
    bars = "Bars are 95% intervals" if kind != "sizes" else "Bars are the intervals for n*"
    if len(set(places)) < len(places):
        bars += ", set side by side"
    caption = f"{words}{on}. {bars}. {more}".strip()
    heading = f"{title[0].upper()}{title[1:]}{on}"
    return CaptionedChart(f"{name} {subject}", kind, subject, heading, caption, chart)
