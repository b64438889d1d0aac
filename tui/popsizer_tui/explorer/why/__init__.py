"""The reason for a method's decision, as lines of text. Only `panel` needs a running app."""

from typing import Protocol

from popsizer.methods.view import Crossing, Posterior, RoundState, Smoothing
from popsizer.session.timeline import Frame
from popsizer_tui.explorer.why import bisections, certified, garl
from popsizer_tui.explorer.why.rows import fitted
from popsizer_tui.widgets.lines import Line, shortened

NARROWEST = 30


class Explained(Protocol):
    """What is needed of a moment."""

    @property
    def frame(self) -> Frame: ...

    @property
    def guaranteed(self) -> bool: ...


def why(moment: Explained, width: int, height: int) -> tuple[str, list[Line]]:
    """The panel's title and its lines. Eight rows hold all that matters."""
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
