"""The explorer's keys. Those shown come in order of need, as the key bar drops what won't fit."""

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
_PLAY = "Play or pause; when all is done, replay from the start"
_STEP = "One run back or on; rewinding never changes the session"
_EVENT = "On to the next event, or back to the last: a hand-over, decision or narrowing"
_SPEED = "Faster or slower"
_PLOT = "Show one of the five plots or, if it is in view, maximise it"
_SCROLL = "Scroll the bars"
_LEAP = "A tenth of the history back or on"
_MANUAL = "With manual outcomes: enter a success, enter a failure, undo"

BINDINGS = (
    _key("escape", "restore", "Restore a maximised panel", "restore"),
    _key("exclamation_mark", "show_error", "Show the error that paused it", "error", "!"),
    _key("y", "control('enter', True)", _MANUAL, "success"),
    _key("x", "control('enter', False)", _MANUAL, "failure"),
    _key("u", "control('undo')", _MANUAL, "undo"),
    _key(
        "T",
        "control('take_over')",
        "Take over a session that another process is running",
        "take over",
    ),
    _key("space", "control('play')", _PLAY, "play"),
    _key("space", "control('pause')", _PLAY, "pause"),
    _key("space", "control('replay')", _PLAY, "replay"),
    _key("right", "control('step')", _STEP, "step", "←/→"),
    _key("left", "control('back')", _STEP, "step", "←/→"),
    _key("h", "control('next_milestone')", _EVENT, "event"),
    _key("H", "control('previous_milestone')", _EVENT),
    _key("e", "control('to_the_end')", "Run flat out to the end", "end"),
    _key("plus,equals_sign", "control('faster')", _SPEED, "speed", "+/-"),
    _key("minus", "control('slower')", _SPEED, "speed", "+/-"),
    *(_key(str(number), f"plot({number})", _PLOT, "plot", "1-5") for number in range(1, 6)),
    _key("pageup", "control('leap', -1)", _LEAP),
    _key("pagedown", "control('leap', 1)", _LEAP),
    _key("home", "control('go_to', 0)", "Back to the start"),
    _key("end", "newest", "On to the newest run"),
    _key("g", "ask_for_run", "Go to a run by its number; or click on the track at the top"),
    _key("n", "new", "Start a new job", "new"),
    _key("o", "browse", "Open a saved session", "open"),
    _key(
        "c", "control('certify')", "Carry on from these runs with the certified method", "certify"
    ),
    _key("a", "adjust", "Tighten the tolerance, raise the budget or change the sizes", "adjust"),
    _key("d", "control('detach')", "Detach: quit, and leave the job running", "detach"),
    _key("l", "visit('lessons')", "Lessons: the papers' ideas, shown live", "lessons"),
    _key("r", "visit('race')", "Race the methods on this subject", "race"),
    _key("R", "visit('repeat')", "Repeat this job hundreds of times, simulated", "repeat"),
    _key("w", "visit('what_if')", "What if: fork the session here with other settings", "what if"),
    _key("b", "visit('lab')", "The interval lab: coverage, width, binomiality", "lab"),
    _key("C", "visit('study')", "Compare GAs: run a study file", "compare"),
    _key("i", "next_interval", "Cycle the five kinds of interval", "interval"),
    _key("z", "zoom", "Zoom the plots of rate and of n* out, or in on what matters now", "zoom"),
    _key("m", "maximise", "Maximise the panel in focus; Tab moves the focus", "maximise"),
    _key("up", "scroll_bars(-1)", _SCROLL, shown_as="↑/↓"),
    _key("down", "scroll_bars(1)", _SCROLL, shown_as="↑/↓"),
)
