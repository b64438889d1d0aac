"""What the figures of a comparison and of a sweep share: their marks, captions and file names.

Within one report a mark means one thing, on screen and on paper.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from string import ascii_letters

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Points, Spans
from popsizer.stats.effort import Estimate
from popsizer.study.report.document import CaptionedChart
from popsizer.study.run.folder import slug
from popsizer.study.spec.cell import Case

# Neighbours differ in both shape and filling, so that they stay apart without colour.
SHAPES = "●□▲◇▼○■△◆▽+×◀▷★◁▶☆"
MARKERS = SHAPES + ascii_letters
TONES = ("primary", "accent", "success", "secondary", "error")
MOST_OF_A_KIND = 24

type Measured = tuple[float, float, tuple[float, float] | None]  # x, y and the interval for y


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

    def joined(self, name: str, costs: Iterable[tuple[float, Estimate | None]]) -> list[Mark]:
        """A series of costs, with a line from each to the next. A log axis has no place for 0."""
        values = [(x, *cost) for x, cost in costs if cost and cost.value > 0]
        return self.of(name, values, [(x, y) for x, y, _ in values])


def captioned(
    kind: str,
    on: Case | str,
    marks: Sequence[Mark],
    x: Axis,
    y: Axis,
    *,
    words: str,
    title: str = "",
    more: str = "",
    key: str = "",
) -> CaptionedChart:
    """A chart of one case, or of a problem at all its lengths.

    `words` say what is plotted, `title` says it more briefly, `more` explains the lines, and `key`
    the legend.
    """
    where = f", on {on}" if str(on) else ""
    places = [x for mark in marks if isinstance(mark, Dots) for x, _ in mark.points]
    bars = "Bars are the intervals for n*" if kind == "sizes" else "Bars are 95% intervals"
    if len(set(places)) < len(places):
        bars += ", set side by side"
    title = title or words
    dots_on_top = sorted(marks, key=lambda mark: isinstance(mark, Dots))
    return CaptionedChart(
        name=str(on),
        kind=kind,
        problem=on.problem if isinstance(on, Case) else on,
        title=f"{title[0].upper()}{title[1:]}{where}",
        caption=" ".join(filter(None, [f"{words}{where}. {bars}.", more, key])),
        chart=Chart(dots_on_top, x, y),
        case=on if isinstance(on, Case) else None,
        key=key,
    )


def numbered(prefix: str, charts: Iterable[CaptionedChart | None]) -> list[CaptionedChart]:
    """The charts that have a mark for each of their series, with the names of their files.

    The number keeps two problems apart where their names differ only in punctuation.
    """
    return [
        each._replace(name=f"{prefix}-{number}-{slug(each.name)}".rstrip("-"))
        for number, each in enumerate(islice(charts, MOST_OF_A_KIND), start=1)
        if each and 0 < sum(isinstance(mark, Dots) for mark in each.chart.marks) <= len(MARKERS)
    ]
