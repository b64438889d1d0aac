"""Which pictures go with a lesson's slide. The screen and the handout draw the same ones."""

from collections.abc import Callable
from functools import partial

from popsizer.chart import Chart
from popsizer.classroom.lessons.runner import Slide
from popsizer_tui.classroom import lesson_charts, lesson_tables, tally_charts
from popsizer_tui.classroom.lesson_tables import Drawing
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.explorer.why import why

# A chart with its title, or a function that draws text for a width and a height.
Picture = tuple[str, Chart] | Callable[[int, int], Drawing]

_CHARTS = {
    "curve": lesson_charts.true_curve,
    "prior": lesson_charts.prior,
    "runs-by-size": lesson_charts.runs_by_size,
}
_DRAWINGS: dict[str, Callable[[Moment, int, int], Drawing]] = {
    "why": why,
    "samples": lesson_tables.samples,
    "five-intervals": lesson_tables.five_intervals,
}
_HISTOGRAMS = {"answers": tally_charts.answers, "costs": tally_charts.costs}


def chart_of(name: str, moment: Moment, width: int) -> tuple[str, Chart]:
    """`width` is that of its panel, in characters."""
    return _CHARTS[name](moment) if name in _CHARTS else PLOTS[name](moment, Lens(columns=width))


def picture_of(name: str, moment: Moment, width: int) -> Picture:
    """One of the pictures that need only a moment of a sizing."""
    return partial(_DRAWINGS[name], moment) if name in _DRAWINGS else chart_of(name, moment, width)


def slide_pictures(slide: Slide, moment: Moment, width: int) -> list[Picture]:
    """`moment` is the slide's own, or one on the way to it."""
    name = slide.moment.panel or "why"
    if slide.tally:
        chosen = [name] if name in _HISTOGRAMS else list(_HISTOGRAMS)
        return [_HISTOGRAMS[each](slide.tally) for each in chosen]
    if name == "hand-overs":
        return [lesson_charts.hand_overs(slide.descent, moment.frame.run)]
    return [picture_of(name, moment, width)]


def question_picture(slide: Slide, moment: Moment) -> Picture:
    """It shows runs only, as any other picture could give the answer away."""
    if slide.moment.panel == "five-intervals":
        return partial(lesson_tables.five_intervals, moment, hidden=True)
    return partial(lesson_tables.evidence, moment, slide.moment.choices)
