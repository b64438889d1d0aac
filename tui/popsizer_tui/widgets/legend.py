"""The character that each mark of a chart is drawn with, and the legend that explains them."""

from itertools import cycle

from popsizer.chart import BRAILLE, Chart, Curve, Dots, Mark, Rule
from popsizer_tui.widgets.lines import Line

SOLID = "hd"  # plotext's marker with four blocks to a cell
_SAMPLES = {SOLID: "━━", BRAILLE: "⠒⠒"}


def markers_of(chart: Chart, plain: bool) -> list[str]:
    """Where the terminal is `plain`, with no colour or no Unicode, each curve has its own sign."""
    signs = cycle("*+:=%&")

    def marker(mark: Mark) -> str:
        if isinstance(mark, Rule):
            return "╎" if mark.upright else "╌"
        if not isinstance(mark, Curve):
            return "." if plain and mark.marker == BRAILLE else mark.marker
        if mark.dotted:
            return "." if plain else BRAILLE
        return next(signs) if plain else SOLID

    return [marker(mark) for mark in chart.marks]


def legend_of(chart: Chart, markers: list[str]) -> dict[str, Line]:
    """One entry for each name. A series of several marks is known by its first dots."""
    entries: dict[str, Line] = {}
    pairs = list(zip(chart.marks, markers, strict=True))
    for mark, marker in sorted(pairs, key=lambda pair: not isinstance(pair[0], Dots)):
        sample = _SAMPLES.get(marker, marker)
        entries.setdefault(mark.name, [(sample, mark.tone), (f" {mark.name}  ", "muted")])
    return {mark.name: entries[mark.name] for mark in chart.marks if mark.name}
