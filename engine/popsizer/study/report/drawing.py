"""Charts as PDF and PNG. The only module that needs matplotlib; it leaves pyplot's state alone.

A figure is as wide as one column of a two-column paper, and has no title: its caption says that.
"""

import math
import textwrap
import warnings
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.textpath import TextPath
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Affine2D, offset_copy

from popsizer.chart import Axis, Chart, Curve, Dots, Rule, Spans
from popsizer.study.report.marks import MARKERS, SHAPES

WIDTH, PLOT_HEIGHT = 3.33, 2.15  # inches, without the legend
STYLE = {
    "font.size": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "axes.linewidth": 0.6,
    "text.parse_math": False,  # names are text, never mathematics
    "text.hinting": "none",  # It is slow, and does nothing for print.
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
# Okabe and Ito's colours, without the yellow, stay apart for colour-blind readers. Their number
# and that of the dashes share no factor, so 35 series have lines of their own.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9")
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.5, 2.5))
DRAWN_SHAPES = dict(zip(SHAPES, "os^Dvos^DvPX<>*<>*", strict=True))
HOLLOW = "□◇○△▽▷◁☆"
LEGEND_LETTERS = 54  # that fit across the figure
WIDEST_SHIFT = 4.5  # points between the error bars of neighbouring series
MOST_TICKS = 9
LOG_TICKS = {20: (1, 2, 3, 5), 200: (1, 2, 5), 5000: (1, 3)}  # by the factor that the axis spans


def save_chart(chart: Chart, pdf: Path, png: Path) -> None:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning)  # glyphs missing from the font
        figure = draw(chart)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.savefig(png, format="png", dpi=220)


def draw(chart: Chart) -> Figure:
    figure = Figure(figsize=(WIDTH, PLOT_HEIGHT))
    FigureCanvasAgg(figure)
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="0.9", linewidth=0.5)
    axes.set(axisbelow=True, xlabel=chart.x.label, ylabel=chart.y.label)
    series = [mark for mark in chart.marks if isinstance(mark, Dots)]
    _scale(axes, chart)
    step = _shift_between(axes, series)
    looks = {dots.name: _look(dots.marker, step) for dots in series}
    shifts = {dots.name: step * (at - (len(series) - 1) / 2) for at, dots in enumerate(series)}
    keys = {name: Line2D([], [], **look) for name, look in looks.items()}
    # The caps show a bar that is shorter than its marker.
    cap = min(step or WIDEST_SHIFT, WIDEST_SHIFT)
    bar: dict[str, Any] = {"marker": "_", "markersize": cap, "markeredgewidth": 0.5, "lw": 0.7}
    for mark in chart.marks:
        if isinstance(mark, Rule):
            keys[mark.name] = axes.axhline(mark.at, color="0.55", linewidth=0.6)
            continue
        look = looks[mark.name]
        shifted = offset_copy(axes.transData, figure, shifts[mark.name], units="points")
        if isinstance(mark, Spans) and mark.spans:
            # One line with gaps is far quicker to draw than a line for each bar.
            bottom, top = axes.get_ylim()
            xs = [*(x, x, math.nan) for x, _, _ in mark.spans]
            ys = [*(max(low, bottom), min(high, top), math.nan) for _, low, high in mark.spans]
            axes.plot(xs, ys, color=look["color"], transform=shifted, **bar)
        elif isinstance(mark, Dots | Curve) and mark.points:
            without: dict[str, Any] = (
                {"linestyle": ""} if isinstance(mark, Dots) else {"marker": ""}
            )
            axes.plot(*zip(*mark.points, strict=True), **look | without, transform=shifted)
    _lay_out(figure, axes, keys)
    return figure


def _look(marker: str, shift: float) -> dict[str, Any]:
    """All follows from the marker, which a series keeps throughout a report."""
    place = MARKERS.index(marker)
    colour, dashes = COLOURS[place % len(COLOURS)], DASHES[place % len(DASHES)]
    shape: str | MarkerStyle
    if marker in DRAWN_SHAPES:
        shape, edge = DRAWN_SHAPES[marker], 0.8
    else:
        letter = TextPath((0, 0), marker)
        middle = letter.get_extents().get_points().mean(axis=0)
        shape, edge = MarkerStyle(letter.transformed(Affine2D().translate(*-middle))), 0.1
    size = 3.4 if 0 < shift < WIDEST_SHIFT * 0.8 else 4.2
    return {
        "color": colour,
        "linestyle": (0, dashes) if dashes else "-",
        "linewidth": 0.8,
        "marker": shape,
        "markersize": size * (0.85 if marker in "◇◆□■" else 1.0 if marker in "●○▲△▼▽" else 1.25),
        "markeredgewidth": edge,
        "markerfacecolor": "white" if marker in HOLLOW else colour,
    }


def _scale(axes: Axes, chart: Chart) -> None:
    """Fix the limits first, as the marks are then shifted by amounts that depend on them."""
    points = [*mark.points for mark in chart.marks if isinstance(mark, Dots | Curve)]
    spans = [*mark.spans for mark in chart.marks if isinstance(mark, Spans)]
    ends = [*(low, high) for _, low, high in spans]
    places = {x for x, _ in points}
    # With few places, each needs room for the series that stand side by side there.
    margin = max(0.04, 0.4 / max(len(places) - 1, 1)) if chart.x.ticks else 0.04
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    axes.set_xlim(_limits(chart.x, list(places), margin))
    axes.set_ylim(_limits(chart.y, [y for _, y in points] + ends, 0.05))
    _ticks(axes.xaxis, chart.x)
    _ticks(axes.yaxis, chart.y)


def _limits(axis: Axis, values: list[float], margin: float) -> tuple[float, float]:
    if axis.low is not None:
        values = [axis.low, *(value for value in values if value > axis.low)]
    if axis.high is not None:
        values = [axis.high, *(value for value in values if value < axis.high)]
    usable = [v for v in values if math.isfinite(v) and (v > 0 or not axis.log)] or [1.0]
    scaled = [math.log(value) for value in usable] if axis.log else usable
    low, high = min(scaled), max(scaled)
    room = margin * (high - low) or 0.5
    low, high = low - room, high + room
    return (math.exp(low), math.exp(high)) if axis.log else (low, high)


def _ticks(drawn: DrawnAxis, axis: Axis) -> None:
    drawn.set_minor_locator(NullLocator())
    low, high = drawn.get_view_interval()
    if axis.ticks and (len(axis.ticks) <= MOST_TICKS or not axis.log):
        letters = max(6, LEGEND_LETTERS * 4 // 5 // len(axis.ticks))
        texts = [textwrap.fill(text, letters, max_lines=4) for _, text in axis.ticks]
        crowded = len(axis.ticks) > MOST_TICKS
        drawn.set_ticks([place for place, _ in axis.ticks], texts, rotation=90 if crowded else 0)
        return
    if axis.log and high > 4 * low:
        multiples = next((each for most, each in LOG_TICKS.items() if high < most * low), (1,))
        drawn.set_major_locator(LogLocator(subs=multiples, numticks=20))
    else:
        drawn.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=axis.whole))
    drawn.set_major_formatter(EngFormatter(sep="") if high > 2e6 else "{x:,.9g}")


def _shift_between(axes: Axes, series: list[Dots]) -> float:
    """How many points to move each series past the one before, so that their bars stay apart."""
    places = sorted({x for dots in series for x, _ in dots.points})
    if len(places) == sum(len(dots.points) for dots in series):
        return 0.0
    across = [axes.transData.transform((x, 1))[0] * 72 / axes.figure.dpi for x in places]
    width = axes.get_position().width * WIDTH * 72
    if len(places) == 1:
        return min(0.9 * width / len(series), 8 * WIDEST_SHIFT)
    room = 1.7 * (across[0] - axes.get_position().x0 * WIDTH * 72)
    gap = min(0.75 * (right - left) for left, right in pairwise(across))
    return float(min(WIDEST_SHIFT, min(gap, room) / len(series)))


def _lay_out(figure: Figure, axes: Axes, keys: dict[str, Line2D]) -> None:
    """Put the legend under the plot, where it hides nothing, and make the figure tall enough."""
    names = [textwrap.fill(name, LEGEND_LETTERS - 2) for name in keys]
    longest = max((len(line) for name in names for line in name.split("\n")), default=1)
    # The names are set afterwards, as the legend would drop one that starts with an underscore.
    legend = figure.legend(
        list(keys.values()),
        [""] * len(keys),
        loc="lower center",
        frameon=False,
        borderaxespad=0.1,
        borderpad=0.1,
        labelspacing=0.3,
        handlelength=2.6,
        handletextpad=0.5,
        columnspacing=1.0,
        ncols=max(1, min(len(keys), LEGEND_LETTERS // (longest + 7))),
    )
    for label, name in zip(legend.get_texts(), names, strict=True):
        label.set_text(name)
    below = legend.get_window_extent().height / figure.dpi + 0.04
    figure.set_figheight(PLOT_HEIGHT + below)
    figure.tight_layout(pad=0.3, rect=(0, below / (PLOT_HEIGHT + below), 1, 1))
    figure.set_layout_engine(None)  # or else each file would be drawn twice
