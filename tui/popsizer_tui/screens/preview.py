"""What the browser shows of the chosen session: its main facts, and its runs."""

from collections.abc import Iterator
from textwrap import wrap

from popsizer.chart import Axis, Chart, Dots, Mark, Rule
from popsizer.errors import PopsizerError
from popsizer.job.methods import METHODS
from popsizer.session.listing import Entry
from popsizer.session.session import Session
from popsizer.text import one_line
from popsizer_tui.widgets.lines import Drawing, percent
from popsizer_tui.widgets.wording import range_words

LABEL_WIDTH = 8
MOST_RUNS = 20_000  # A longer session takes too long to read in passing.
TITLE = "Success rate by size"


def _facts(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.status == "unreadable":
        yield "Cause", entry.subject
        return
    yield "GA", entry.subject
    if entry.target and entry.method in METHODS:
        yield "Goal", f"{percent(entry.target)} success, by {METHODS[entry.method].title}"
    if entry.size:
        yield "Answer", f"{entry.size:,}"
    if entry.interval:
        yield "Range", range_words(entry.interval)
    if entry.likely:
        yield "Likely", range_words(entry.likely, 0)
    if entry.origin:
        parent = entry.parent or "a session that is not saved"
        yield "Fork", f"{entry.origin.describe()}, from run {entry.origin.run:,} of {parent}"
    left = f", about {entry.runs_left:,} left" if entry.runs_left else ""
    yield "Runs", f"{entry.runs:,}{left}"


def facts(entry: Entry, width: int, height: int) -> Drawing:
    return one_line(entry.name), [
        [(("" if place else label).ljust(LABEL_WIDTH), "muted"), (part, "")]
        for label, fact in _facts(entry)
        for place, part in enumerate(wrap(one_line(fact, 300), max(width - LABEL_WIDTH, 1)))
    ]


def rates(entry: Entry) -> Chart:
    """It reads the session's file, so call it off the UI thread."""
    if entry.runs > MOST_RUNS:
        return Chart(note="Open it to see its runs", title=TITLE)
    try:
        bars = Session.read(entry.session).sizing().result().bars
    except PopsizerError:
        return Chart(note="Nothing to plot", title=TITLE)
    marks: list[Mark] = [Rule("target", entry.target)] if entry.target else []
    marks.append(Dots("seen", [(bar.size, bar.successes / bar.runs) for bar in bars if bar.runs]))
    x = Axis(log=True, whole=True, label="size")
    return Chart(marks, x, Axis(0, 1), "" if bars else "No runs yet", TITLE)
