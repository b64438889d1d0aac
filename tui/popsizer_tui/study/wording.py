"""What the study screen says."""

import math
from collections.abc import Sequence

from popsizer.study.analysis.state import CellState
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.wording import amount, span
from popsizer.text import counted, duration
from popsizer_tui.study.board import Board, BoardEntry
from popsizer_tui.widgets.lines import Piece
from popsizer_tui.widgets.wording import range_words

HELP = (
    "A study compares GAs fairly. For each GA on each problem, called a cell, it finds the "
    "smallest population size that reaches the target, and what a success costs there. Cells are "
    "narrowed by turns, so the top of the screen can say what is proven at any moment. Every run "
    "is saved: leave at any time, and the same command carries on."
)
GLOSSARY = (
    ("~62", "A best guess: the cell has not been narrowed to the tolerance."),
    ("≤5", "The smallest allowed size may be enough."),
    ("cheapest", "Proven to cost less than every other GA on this problem."),
    ("cheaper", "Proven to cost less than the baseline."),
    ("dearer", "Proven to cost more than another GA, or than the baseline."),
    ("alike", "Proven to cost the same as its rivals, to within the margin."),
    ("ltga: 1.4", "Under a plot: this GA's figure grows as the length to the power of 1.4."),
    ("none", "This GA has no population size, so it is measured as it is."),
)
STANDING_TONES = {"cheapest": "bold success", "cheaper": "bold success", "alike": "accent"}
MOST_COMPARISONS = 300


def _is_done(entry: BoardEntry) -> bool:
    return all(cell.state.phase == "done" for cell in entry.cells)


def figures(entry: BoardEntry) -> tuple[str, str]:
    """The size and the cost."""
    cell = entry.cells[0]
    states = [each.state for each in entry.cells]
    is_narrow = _is_done(entry) if cell.fixed else all(state.sizing_ended for state in states)
    guess = "" if is_narrow else "~"
    if cell.fixed:
        size = amount(cell.size) or "none"
    elif entry.size and entry.size.interval and is_narrow and all(c.saturated for c in entry.cells):
        size = f"≤{math.ceil(entry.size.interval[1]):,}"
    elif entry.size:
        size = f"{guess}{round(entry.size.value):,}"
    else:
        size = f"~{states[0].estimate:,}" if states[0].estimate and not states[0].hopeless else "-"
    if entry.cost is None:
        return size, "-"
    cost = guess + amount(entry.cost.value)
    return size, cost if len(cost) < 10 else f"{guess}{entry.cost.value:.2e}"


def note(entry: BoardEntry) -> Piece:
    """The one word that matters most: what went wrong, what is proven, or what it is doing."""
    states = [cell.state for cell in entry.cells]
    if all(state.hopeless for state in states):
        return "error" if states[0].error else "no size", "error"
    if entry.standing:
        return entry.standing, STANDING_TONES.get(entry.standing, "muted")
    if any(state.phase in ("sizing", "measuring") for state in states):
        return "running", "secondary"
    return "" if any(state.runs for state in states) else "waiting", "muted"


def details(entry: BoardEntry, cost_label: str) -> str:
    cell = entry.cells[0]
    runs = sum(each.state.runs for each in entry.cells)
    if entry.cells[1:]:
        name = f"{cell.ga}, mean of {counted(len(entry.cells), 'instance')}"
    else:
        name = str(cell.state.cell)
    if not (runs or cell.state.error):
        if note(entry)[0] == "waiting":
            return f"{name} is waiting for its turn."
        wait = " A built-in GA has to be compiled for its first run."
        return f"{name} is starting.{wait if cell.state.cell.job.subject.ga else ''}"
    facts = []
    if entry.size and entry.size.interval:
        low, high = map(round, entry.size.interval)
        facts.append(f"size {range_words((low, high), cell.goal.sizes[0])}")
    if entry.cost and entry.cost.interval:
        facts.append(f"{cost_label} {span(entry.cost.interval)}")
    facts.append(f"{counted(runs, 'run')}{'' if _is_done(entry) else ' so far'}")
    remarks = cell.notes if _is_done(entry) and not entry.cells[1:] else []
    return " ".join([f"{name}: {', '.join(facts)}.", *remarks[:1]])


def settled(comparisons: Sequence[Comparison]) -> str:
    compared = [each for each in comparisons if each.outcome != "not_compared"]
    if not compared:
        return ""
    count = sum(each.outcome != "open" for each in compared)
    return f"{count:,} of {counted(len(compared), 'comparison')} settled"


def progress(states: Sequence[CellState], work_left: tuple[int, float] | None) -> str:
    runs = counted(sum(state.runs for state in states), "run")
    return f"{runs}, about {duration(work_left[1])} left" if work_left else f"{runs} so far"


def full_verdict(board: Board) -> str:
    """The verdict, and then each comparison with its figures."""
    listed = board.comparisons[:MOST_COMPARISONS]
    lines = [f"{each.case}: {each.sentence}".removeprefix(": ") for each in listed]
    if rest := len(board.comparisons) - len(listed):
        lines.append(f"The report has {rest:,} more.")
    return "\n\n".join([*board.verdict, *lines])
