"""Figures as PDF and PNG. The only module that needs matplotlib; it leaves pyplot's state alone."""

import warnings
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from popsizer.study.report.document import Figure, Series
from popsizer.study.run.folder import Folder

# Okabe and Ito's colours, which stay apart for colour-blind readers; markers do so in print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
MARKERS = "os^Dv<>P"
MOST_IN_LEGEND = 12
MOST_LENGTH_TICKS = 8


def save_figure(figure: Figure, folder: Folder, written: list[Path]) -> None:
    # Names are text, never mathematics; publishers refuse Type 3 fonts.
    style = mpl.rc_context({"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42})
    with style, warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning)  # glyphs missing from the font
        canvas = Canvas(figsize=(6, 4))
        canvas.subplots_adjust(left=0.15, bottom=0.13, right=0.97, top=0.92)
        _draw(figure, canvas.add_subplot())
        with folder.replacing(f"{figure.name}.pdf", written) as draft:
            canvas.savefig(draft, metadata={"CreationDate": None})
        with folder.replacing(f"{figure.name}.png", written) as draft:
            canvas.savefig(draft, dpi=200)


def _draw(figure: Figure, axes: Axes) -> None:
    axes.set(title=figure.title, xlabel=figure.x_label, ylabel=figure.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    looks = zip(figure.series, cycle(COLOURS), cycle(MARKERS), strict=False)
    keys = [_draw_series(axes, *look) for look in looks][:MOST_IN_LEGEND]
    names = [series.label for series in figure.series][:MOST_IN_LEGEND]
    if any(series.doubtful for series in figure.series):
        keys.append(Line2D([], [], color="0.3", marker="o", fillstyle="none", linestyle=""))
        names.append("hollow: below the target")
    if figure.level:
        keys.append(axes.axhline(figure.level, color="0.4", linestyle="--", linewidth=0.8))
        names.append(f"target {figure.level:g}")
    _scale(figure, axes)
    # Labels are set afterwards, as the legend would drop one that starts with an underscore.
    legend = axes.legend(keys, [""] * len(keys), fontsize="small", framealpha=0.85)
    for label, name in zip(legend.get_texts(), names, strict=True):
        label.set_text(name)


def _draw_series(axes: Axes, series: Series, colour: str, marker: str) -> Line2D:
    for dots, face in ((series.dots, colour), (series.doubtful, "white")):
        spans = [(dot.x, *dot.interval) for dot in dots if dot.interval]
        if spans:
            axes.vlines(*zip(*spans, strict=True), color=colour, linewidth=0.9, alpha=0.6)
        xs, ys = [dot.x for dot in dots], [dot.y for dot in dots]
        axes.plot(xs, ys, marker, color=colour, markerfacecolor=face, markersize=4.5)
    if series.line:
        axes.plot(*zip(*series.line, strict=True), color=colour, linewidth=1.2)
    return Line2D([], [], color=colour, marker=marker, markersize=4.5, linewidth=1.2)


def _scale(figure: Figure, axes: Axes) -> None:
    axes.set(xscale="log" if figure.log_x else "linear", yscale="log" if figure.log_y else "linear")
    for axis, log in ((axes.xaxis, figure.log_x), (axes.yaxis, figure.log_y)):
        if log:
            low, high = axis.get_view_interval()
            multiples = (1, 2, 3, 5) if high < 30 * low else (1, 3) if high < 2000 * low else (1,)
            axis.set_major_locator(LogLocator(subs=multiples))
            axis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
            axis.set_minor_formatter(NullFormatter())
    places = {dot.x for series in figure.series for dot in (*series.dots, *series.doubtful)}
    if figure.log_x and len(places) <= MOST_LENGTH_TICKS:
        axes.set_xticks(sorted(places))
        axes.set_xticks([], minor=True)
