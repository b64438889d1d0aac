"""The two lines at the top: the job, and where in its history the screen is."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual import events
from textual.message import Message

from popsizer.job.methods import METHODS
from popsizer.session.timeline import Frame
from popsizer.text import one_line
from popsizer_tui.explorer.player import Player
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, line_width, shortened

NAME = "popsizer  "
SHORTEST_TRACK = 12


def _state(player: Player) -> Piece:
    snapshot = player.snapshot
    speed = f"{player.pace:,}/s" if player.pace else "flat out"
    if snapshot.preparing:
        return "… compiling" if player.session.job.subject.ga else "… loading", "bold accent"
    if player.replaying:
        return f"▶ {speed}", "bold accent"
    if snapshot.playing:
        return f"▶ {speed}", "bold success"
    if player.cursor is not None:
        return f"◀ rewound, {speed}", "bold accent"
    if snapshot.error:
        return "! paused by error", "bold error"
    if snapshot.following:
        return "▶ following", "bold secondary"
    if snapshot.finished:
        return "■ finished", "bold success"
    if player.session.job.subject.manual:
        return "▸ your turn", "bold accent"
    return ("▸ working", "bold") if snapshot.busy else (f"║ paused, {speed}", "bold")


class Header(Canvas):
    DEFAULT_CSS = "Header { height: 2; padding: 0 1; background: $surface; }"

    class Jump(Message):
        def __init__(self, run: int) -> None:
            super().__init__()
            self.run = run

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.frame: Frame | None = None
        self._track = range(0)  # the columns that stand for the history

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return [self._job_line(width), self._position_line(width)]

    def _job_line(self, width: int) -> Line:
        snapshot = self.player.snapshot
        job = self.frame.job if self.frame else snapshot.history.job
        goal = job.goal
        saving = "saved" if snapshot.saved else "not saved" if snapshot.runs else ""
        if snapshot.playing and not snapshot.error and self.player.session.has_file:
            saving = "saving"
        facts = f"   target {goal.target:g} ±{goal.tolerance}  δ {goal.delta:g}"
        facts += f"  seed {job.seed}" * (width >= 100)
        label = f"{METHODS[goal.method].title} · {one_line(job.subject.label)}"
        facts = spell(self, facts)
        room = width - len(f"{facts}  not saved")
        name = NAME * (cell_len(NAME + label) <= room)
        line = [(name, "bold primary"), (shortened(label, room), "bold"), (facts, "")]
        return [*line, (saving.rjust(width - line_width(line)), "muted")]

    def _position_line(self, width: int) -> Line:
        player, frame = self.player, self.frame
        run, total = frame.run if frame else player.run, player.snapshot.runs
        where = f"run {run:,}" + f" of {total:,}" * (player.cursor is not None)
        state, tone = _state(player)
        left = self.spelled([(state.ljust(20) + " ", tone), (where.ljust(16) + " ", "")])
        cost = ""
        if frame and frame.evaluations is not None:
            cost = f"{frame.evaluations:,} evaluations".rjust(22)
        if width - line_width(left) - len(cost) < SHORTEST_TRACK:
            cost = ""
        self._track = range(line_width(left), width - len(cost))
        length = len(self._track) - 1
        if length < 1 or not total:
            return left
        past = length if player.cursor is None else length * run // total
        track = [("━" * past + "●", "primary"), ("─" * (length - past), "faint")]
        return [*left, *track, (cost, "muted")]

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        if place and place.y == 1 and place.x in self._track and len(self._track) > 1:
            share = (place.x - self._track.start) / (len(self._track) - 1)
            self.post_message(self.Jump(round(share * self.player.snapshot.runs)))
