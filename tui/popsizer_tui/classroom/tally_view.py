from textual.app import ComposeResult
from textual.widget import Widget

from popsizer.classroom.tally import Tally
from popsizer_tui.classroom import charts
from popsizer_tui.widgets.plot import Plot


class TallyView(Widget):
    """The histograms of answers and runs, over the error rate."""

    def __init__(self) -> None:
        super().__init__()
        self.answers, self.runs = Plot("Answers"), Plot("Runs per sizing")
        self.errors = Plot("Wrong answers", id="errors")

    def compose(self) -> ComposeResult:
        yield from (self.answers, self.runs, self.errors)

    def show(self, tally: Tally, repeats: int) -> None:
        self.answers.show(charts.answers(tally))
        self.runs.show(charts.runs(tally))
        self.errors.show(charts.errors(tally, repeats), "Wrong answers in %, by repeat")
