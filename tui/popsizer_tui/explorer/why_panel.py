"""The Why panel: which of the drawings in `why/` explains a moment."""

from popsizer.methods.view import Crossing, Posterior, RoundState, Smoothing
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.explorer.why import bisections, certified, garl
from popsizer_tui.explorer.why.rows import fitted
from popsizer_tui.widgets.lines import Drawing, shortened

NARROWEST = 30


def why(moment: Moment, width: int, height: int) -> Drawing:
    """Eight rows hold all that matters."""
    frame = moment.frame
    if width < NARROWEST:
        return "Why", [[(shortened("No room to show why", width), "muted")]]
    title = f"Why {frame.next_size:,} is next" if frame.next_size else "Why it has stopped"
    match numbers := frame.view.why:
        case Smoothing():
            title = garl.smoothing_title(frame, numbers)
            rows = garl.smoothing_rows(frame, numbers, width)
        case Crossing():
            rows = garl.crossing_rows(frame, numbers, width)
        case Posterior():
            title = bisections.bisection_title(frame, numbers.size, numbers.large_enough)
            rows = bisections.posterior_rows(frame, numbers, width, height)
        case RoundState():
            title = bisections.bisection_title(frame, numbers.size, numbers.passed)
            rows = bisections.round_rows(frame, numbers, width)
        case _ if frame.verdict and frame.verdict.status == "out_of_range":
            title, rows = "Why no size was found", certified.shortfall_rows(frame, width)
        case _:
            rows = certified.proof_rows(frame, numbers, width, moment.guaranteed)
    if frame.verdict and frame.verdict.size:
        title = f"Why the answer is {frame.verdict.size:,}"
    return title, fitted(rows, height)
