"""The explorer's keys. Those shown come in order of need, as the key bar drops what won't fit.

Help and the command palette list each one by its meaning.
"""

from textual.binding import Binding


def _key(
    keys: str, action: str, meaning: str, label: str = "", shown_as: str | None = None
) -> Binding:
    return Binding(keys, action, label, bool(label), shown_as, tooltip=meaning)


ELSEWHERE = {  # each is called with the explorer's screen
    "lessons": "popsizer_tui.classroom.entry:open_lessons",
    "race": "popsizer_tui.classroom.entry:open_race",
    "repeat": "popsizer_tui.classroom.entry:open_repeat",
    "what_if": "popsizer_tui.classroom.entry:open_what_if",
    "study": "popsizer_tui.study.entry:open_study",
    "lab": "popsizer_tui.lab.screen:open_lab",
}
_EVENT = "hand-over, decision or narrowing"

BINDINGS = (
    _key("escape", "restore", "Go back to the usual panels", "restore"),
    _key("exclamation_mark", "show_error", "Show the error that paused the job", "error"),
    _key("y", "control('enter', True)", "Enter a success of your own run", "success"),
    _key("x", "control('enter', False)", "Enter a failure of your own run", "failure"),
    _key("u", "control('undo')", "Undo the last outcome that you entered", "undo"),
    _key("T", "control('take_over')", "Take over the job from another process", "take over"),
    _key("space", "control('play')", "Play: do one run after another", "play"),
    _key("space", "control('pause')", "Pause", "pause"),
    _key("space", "control('replay')", "Replay from the start", "replay"),
    _key("right", "control('step')", "Step one run on", "step", "←/→"),
    _key("left", "control('back')", "Step one run back; a running job carries on", "step", "←/→"),
    _key("end", "newest", "Go to the newest run", "newest"),
    _key("h", "next_milestone", f"Go on to the next {_EVENT}", "event"),
    _key("H", "previous_milestone", f"Go back to the last {_EVENT}"),
    _key("e", "control('to_the_end')", "Run flat out to the end", "end"),
    _key("p,m", "present", "Present: show one large panel, or all again", "present"),
    _key("0", "choose('why')", "Show why the method chose as it did"),
    _key(
        "1", "choose('rate')", "Plot the success rate by size (2 to 5: other plots)", "plot", "1-5"
    ),
    _key("2", "choose('sizes')", "Plot the size tried by run"),
    _key("3", "choose('gauges')", "Plot how near the method is to deciding"),
    _key("4", "choose('widths')", "Plot the widths of the rates' intervals"),
    _key("5", "choose('interval')", "Plot what is proven by run"),
    _key("6", "choose('fork')", "Plot this fork over its parent"),
    _key("n", "new", "Start a new job", "new"),
    _key("o", "browse", "Open, rename or delete a saved session", "open"),
    _key("l", "visit('lessons')", "Lessons: the papers' ideas, shown live", "lessons"),
    _key("plus,equals_sign", "control('faster')", "Play faster", "speed", "+/-"),
    _key("minus", "control('slower')", "Play slower", "speed", "+/-"),
    _key("P", "control('pause_job')", "Pause the job while looking back"),
    _key("tab", "next_panel(1)", "Present the next panel"),
    _key("shift+tab", "next_panel(-1)", "Present the panel before"),
    _key("pageup", "control('leap', -1)", "Leap a tenth of the history back"),
    _key("pagedown", "control('leap', 1)", "Leap a tenth of the history on"),
    _key("home", "control('go_to', 0)", "Go back to the start"),
    _key("g", "ask_for_run", "Go to a run by its number"),
    _key("c", "control('certify')", "Certify: carry on to a guaranteed answer", "certify"),
    _key("a", "adjust", "Adjust the tolerance, budget or sizes; give imported runs a GA", "adjust"),
    _key("d", "detach", "Detach: quit, and leave the job running", "detach"),
    _key("N", "rename", "Name or rename this session"),
    _key("r", "visit('race')", "Race the methods on this subject", "race"),
    _key("R", "visit('repeat')", "Repeat this job hundreds of times, simulated", "repeat"),
    _key("w", "visit('what_if')", "What if: fork the session here with other settings", "what if"),
    _key("b", "visit('lab')", "Open the interval lab: coverage, width, binomiality", "lab"),
    _key("C", "visit('study')", "Compare GAs: run a study file", "compare"),
    _key("i", "next_interval", "Use the next of the five kinds of interval", "interval"),
    _key("z", "zoom", "Zoom the plot of success rates", "zoom"),
    _key("up", "pick(-1)", "Pick the next smaller size in the table"),
    _key("down", "pick(1)", "Pick the next larger size in the table"),
    _key("enter", "last_run_of_size", "Go to the picked size's last run"),
)
