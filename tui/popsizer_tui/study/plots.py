"""A report's charts, adapted to the few rows of a terminal."""

from popsizer.chart import Curve, Dots
from popsizer.study.report.document import CaptionedChart

MOST_SOLID_LINES = 4  # more would hide each other
HEADROOM = 1.6  # the factor by which a log axis reaches past the dots


def for_screen(figure: CaptionedChart) -> CaptionedChart:
    """An interval that is still very wide runs off the plot, so that it can't squash the dots."""
    chart = figure.chart
    marks = chart.marks
    if sum(isinstance(mark, Curve) for mark in marks) <= MOST_SOLID_LINES:
        marks = [mark._replace(dotted=False) if isinstance(mark, Curve) else mark for mark in marks]
    heights = [y for mark in marks if isinstance(mark, Dots) for _, y in mark.points]
    y = chart.y
    if y.log and heights and not y.ticks:
        y = y._replace(low=min(heights) / HEADROOM, high=max(heights) * HEADROOM)
    return figure._replace(chart=chart._replace(marks=marks, y=y, title=figure.title))
