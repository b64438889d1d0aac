"""A study's figures as terminal charts."""

from itertools import cycle

from popsizer.chart import BRAILLE, Axis, Chart, Curve, Dots, Mark, Rule, Spans
from popsizer.study.report.document import Figure

TONES = ("primary", "accent", "success", "secondary", "error")
MARKERS = "ox+*#%&@"
DOUBTFUL = "!"


def chart_of(figure: Figure, printed: bool = False) -> Chart:
    """A printed one has room for a longer legend, but no colour to set intervals apart."""
    behind: list[Mark] = [Rule("target", figure.level, "muted")] if figure.level else []
    dots: list[Mark] = []
    for series, tone, marker in zip(figure.series, cycle(TONES), cycle(MARKERS), strict=False):
        if not printed:
            behind.append(
                Spans("", [(d.x, *d.interval) for d in series.dots if d.interval], "faint")
            )
        behind.append(Curve("", series.line, tone, dotted=True))
        dots.append(
            Dots(
                series.label if printed else series.name,
                [(dot.x, dot.y) for dot in series.dots],
                tone,
                marker,
            )
        )
    if doubtful := [(dot.x, dot.y) for series in figure.series for dot in series.doubtful]:
        dots.append(Dots("below the target", doubtful, "error", DOUBTFUL))
    y = Axis(0, 1) if figure.level else Axis(log=figure.log_y)
    return Chart([*behind, *dots], Axis(log=figure.log_x, whole=True), y)


def plot_title(figure: Figure) -> str:
    return figure.title + (" (log-log)" if figure.log_x else " (log scale)" * figure.log_y)


def plain_plot(figure: Figure, width: int, height: int) -> str:
    """The figure with no colour, for a terminal or a log."""
    from popsizer_tui.widgets.raster import Raster

    chart = chart_of(figure, printed=True)
    markers = [
        mark.marker if isinstance(mark, Dots) else "-" if isinstance(mark, Rule) else BRAILLE
        for mark in chart.marks
    ]
    lines = Raster(chart, markers, width, height).lines()
    legend = [
        f"  {m} {mark.name}" for mark, m in zip(chart.marks, markers, strict=True) if mark.name
    ]
    drawn = ["".join(text for text, _ in line).rstrip() for line in lines]
    return "\n".join([plot_title(figure), *drawn, *legend])
