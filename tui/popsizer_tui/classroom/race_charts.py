"""The plots that show all of a race's methods at once."""

from collections.abc import Sequence

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Rule, round_up
from popsizer.job.methods import METHODS
from popsizer_tui.classroom.pictures import chart_of
from popsizer_tui.explorer.viewer import Moment

# Red and green are left out, as they mean wrong and right.
TONES = dict(zip(METHODS, ("primary", "accent", "secondary", "muted"), strict=True))
MARKERS = dict(zip(METHODS, "●◆▲▼", strict=True))


def guesses(moments: Sequence[Moment]) -> Chart:
    """Each method's best guess by run. Its marker shows where it has got to."""
    truth = moments[0].truth.size if moments[0].truth else None
    lines: list[Mark] = [Rule(f"n* {truth:,}", truth, "success")] if truth else []
    ends: list[Mark] = []
    for moment in moments:
        method = moment.frame.job.goal.method
        points = [(max(point.run, 1), point.estimate) for point in moment.trace]
        lines.append(Curve("", points, TONES[method]))
        title = METHODS[method].title
        ends.append(Dots(title, points[-1:], f"bold {TONES[method]}", MARKERS[method]))
    sizes = [point.estimate for moment in moments for point in moment.trace]
    if truth:
        sizes.append(truth)
    # Both axes are logarithmic, as one method may take ten times another's runs.
    longest = round_up(max(100, *(moment.frame.run for moment in moments)))
    x = Axis(1, longest, log=True, label="run")
    y = Axis(min(sizes) / 1.2, max(sizes) * 1.2, log=True, whole=True)
    return Chart(lines + ends[::-1], x, y, title="Each method's best guess at the size, by run")


def side_by_side(name: str, moments: Sequence[Moment], width: int) -> list[Chart]:
    """One plot for each method, in the table's order."""
    by_method = {moment.frame.job.goal.method: moment for moment in moments}
    charts = [
        chart_of(name, by_method[method], width)._replace(title=entry.title)
        for method, entry in METHODS.items()
        if method in by_method
    ]
    if name != "runs-by-size":
        return charts
    # Columns can be compared by eye only on the same axes.
    x = max((chart.x for chart in charts), key=lambda axis: axis.high or 0)
    y = max((chart.y for chart in charts), key=lambda axis: axis.high or 0)
    return [chart._replace(x=x, y=y) for chart in charts]
