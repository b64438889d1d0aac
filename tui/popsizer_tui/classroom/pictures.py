"""Which pictures go with a lesson's slide. The screen and the handout draw the same ones."""

from collections.abc import Callable
from functools import partial

from popsizer.chart import Chart
from popsizer.classroom.lessons.runner import Slide
from popsizer.session.history import History
from popsizer_tui.classroom import lesson_charts, lesson_tables, tally_charts
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.viewer import Moment, Viewer
from popsizer_tui.explorer.why_panel import why
from popsizer_tui.widgets.lines import Drawing, Picture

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


def _same_sizing(first: History, second: History) -> bool:
    shared = min(len(first.runs), len(second.runs))
    return first.stages == second.stages and first.runs[:shared] == second.runs[:shared]


class SlideViewer:
    """The moments of a lesson's slides. Slides of one sizing share a replay of its runs."""

    _viewer: Viewer | None = None

    def moment(self, slide: Slide, run: int) -> Moment:
        history = slide.history
        if self._viewer is None or not _same_sizing(history, self._viewer.timeline.history):
            self._viewer = Viewer(history.up_to(slide.run))
        known = self._viewer.timeline.history.runs
        known += history.runs[len(known) :]
        return self._viewer.moment(run)


def chart_of(name: str, moment: Moment, width: int) -> Chart:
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
