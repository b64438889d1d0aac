"""The lines at the top: the job, where in its history the screen is, and a fork's change."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events
from textual.message import Message

from popsizer.job.methods import METHODS
from popsizer.text import one_line
from popsizer_tui.explorer.fork import fork_summary
from popsizer_tui.explorer.player import Player
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.clock import speed_label
from popsizer_tui.widgets.lines import Line, Piece, first_that_fits, line_width, percent, shortened
from popsizer_tui.widgets.wording import goal_words

NAME = "popsizer  "
SHORTEST_TRACK = 12


def _state(player: Player) -> Piece:
    snapshot, speed = player.snapshot, speed_label(player.pace)
    if player.cursor is not None:
        looking = f"▶ replay {speed}" if player.replaying else "◀ looking back"
        goes_on = snapshot.playing or snapshot.following
        return f"{looking}, job runs on" if goes_on else looking, "bold accent"
    if snapshot.preparing:
        return "… compiling" if player.session.job.subject.ga else "… loading", "bold accent"
    if snapshot.slow_run:
        return "… slow run", "bold accent"
    if snapshot.playing:
        return f"▶ {speed}", "bold success"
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

    @dataclass
    class Jump(Message):
        run: int

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.moment: Moment | None = None
        self._track = range(0)  # the columns that stand for the history
        if player.session.origin:
            self.styles.height = 3

    def show(self, moment: Moment) -> int:
        self.moment = moment
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        lines = [self._job_line(width), self._position_line(width)]
        if origin := self.player.session.origin:
            wordings = map(one_line, fork_summary(origin, self.moment))
            lines.append([(first_that_fits(width, *wordings), "bold secondary")])
        return lines

    def _job_line(self, width: int) -> Line:
        snapshot = self.player.snapshot
        job = self.moment.frame.job if self.moment else snapshot.history.job
        saving = "saved" if snapshot.saved else "not saved" if snapshot.runs else ""
        if snapshot.playing and not snapshot.error and self.player.session.has_file:
            saving = "saving"
        runs = snapshot.history.runs
        is_import = job.subject.manual and snapshot.runs and runs[0].imported
        subject = "imported runs" if is_import else one_line(job.subject.label)
        label = f"{METHODS[job.goal.method].title} · {subject}"
        aim, stop, _ = goal_words(job.goal)
        if cell_len(f"{label}   {aim}, {stop}  not saved") > width:
            aim = f"{percent(job.goal.target)} success"  # leaves room for when it stops
        room = width - len(f"   {aim}  not saved")
        name = NAME if width >= 100 and cell_len(NAME + label) <= room else ""
        line = [(name, "bold primary"), (shortened(label, room), "bold"), (f"   {aim}", "")]
        for detail in (stop, f"seed {job.seed}"):
            if line_width(line) + len(f", {detail}  not saved") > width:
                break
            line.append((f", {detail}", "muted"))
        return [*line, (saving.rjust(width - line_width(line)), "muted")]

    def _position_line(self, width: int) -> Line:
        player, frame = self.player, self.moment.frame if self.moment else None
        run, total = frame.run if frame else player.run, player.snapshot.runs
        where = f"run {run:,}" if player.cursor is None else f"run {run:,} of {total:,}"
        state, tone = _state(player)
        left = self.spelled([(f"{state:<19}  ", tone), (f"{where:<15}  ", "")])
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
