"""The plots of repeated sizings: their answers, their cost and how often they are wrong."""

import math
from collections import Counter
from collections.abc import Callable, Mapping

from popsizer.chart import Axis, Chart, Columns, Curve, Mark, Rule, round_up
from popsizer.classroom.tally import Tally
from popsizer.classroom.truth import CONCLUSIONS
from popsizer.stats.intervals import interval
from popsizer_tui.widgets.lines import percent

MOST_BINS = 30
MOST_POINTS = 200
WAITING = "No sizings yet"


def _columns(
    counts: Mapping[int, int], edge: Callable[[float], float]
) -> list[tuple[float, float, float]]:
    """`edge` turns a position that is counted in bins into one on the axis."""
    return [(edge(index + 0.08), edge(index + 0.92), count) for index, count in counts.items()]


def _count_axis(counts: Counter[int]) -> Axis:
    return Axis(0, round_up(max(counts.values(), default=1)), whole=True, label="how often")


def answers(tally: Tally) -> Chart:
    title = "How often each answer came up"
    goal, truth = tally.job.goal, tally.true_size
    if not tally.answers:
        return Chart(note="No answers" if tally.sizings else WAITING, title=title)
    sizes = [*tally.answers, truth] if truth else tally.answers
    margin = math.ceil(goal.slack(truth or min(sizes))) + 1
    low, high = max(0, min(sizes) - margin), max(sizes) + margin
    width = math.ceil((high - low + 1) / MOST_BINS)

    def edge(position: float) -> float:
        return low - 0.5 + position * width

    every = Counter((n - low) // width for n in tally.answers)
    wrong = Counter((s.size - low) // width for s in tally.sizings if s.size and tally.is_wrong(s))
    allowed = "its tolerance" if goal.budget else goal.tolerance
    # The wrong ones cover the foot of a bin that has both kinds.
    with_right = {index: count for index, count in every.items() if count > wrong[index]}
    marks: list[Mark] = [
        Columns(f"within {allowed} of n*", _columns(with_right, edge), "success"),
        Columns("further off", _columns(wrong, edge), "error", "▓"),
    ]
    if truth:
        marks.insert(0, Rule(f"n* {truth:,}", truth, "secondary", upright=True))
    x = Axis(edge(0), edge((high - low) // width + 1), whole=True, label="answer")
    return Chart(marks, x, _count_axis(every), title=title)


def costs(tally: Tally) -> Chart:
    """The axis is logarithmic, as a few sizings take far longer than the rest."""
    title = "How many sizings took each number of runs"
    if tally.runs is None:
        return Chart(note=WAITING, title=title)
    least = max(1, min(sizing.runs for sizing in tally.sizings))
    low = 2.0 ** math.floor(math.log2(least * 0.9))
    high = 2.0 ** math.ceil(math.log2(max(1, tally.runs.max) * 1.1))
    span = math.log(high / low)

    def bin_of(runs: int) -> int:
        return int(MOST_BINS * math.log(max(1, runs) / low) / span)

    def edge(position: float) -> float:
        return low * math.exp(span * position / MOST_BINS)

    every = Counter(bin_of(sizing.runs) for sizing in tally.sizings)
    cut_short = Counter(bin_of(s.runs) for s in tally.sizings if s.status not in CONCLUSIONS)
    finished = {index: count for index, count in every.items() if count > cut_short[index]}
    marks: list[Mark] = [Columns("finished", _columns(finished, edge), "primary")]
    if cut_short:
        marks.append(Columns("no answer", _columns(cut_short, edge), "error", "▓"))
    marks.insert(0, Rule(f"median {tally.runs.median:,.0f}", tally.runs.median, upright=True))
    return Chart(marks, Axis(low, high, log=True, label="runs"), _count_axis(every), title=title)


def errors(tally: Tally, repeats: int) -> Chart:
    """The error rate and its interval after each repeat."""
    goal = tally.job.goal
    stride = repeats // MOST_POINTS + 1
    rates, lows, highs = [], [], []
    wrong = concluded = 0
    for number, sizing in enumerate(tally.sizings, start=1):
        if sizing.status in CONCLUSIONS:
            concluded += 1
            wrong += tally.is_wrong(sizing)
        if concluded and (number % stride == 0 or number == len(tally.sizings)):
            low, high = interval(wrong, concluded)
            rates.append((number, 100 * wrong / concluded))
            lows.append((number, 100 * low))
            highs.append((number, 100 * high))
    highest = tally.error_interval[1] if concluded else 0
    top = round_up(100 * max(2 * goal.delta, 1.2 * highest))
    marks: list[Mark] = [
        Rule(f"{percent(goal.delta)} allowed", 100 * goal.delta),
        Curve("95% interval", lows, "secondary", dotted=True),
        Curve("95% interval", highs, "secondary", dotted=True),
        Curve("share so far", rates, "primary"),
    ]
    x = Axis(0, repeats, whole=True, label="sizings")
    y = Axis(0, min(100, top), label="% wrong")
    return Chart(marks, x, y, title="Wrong answers in %, as the sizings add up")
