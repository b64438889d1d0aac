"""The plots of repeats, of a race, and of hand-overs against Eq. 16."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Rule, Spans, round_up
from popsizer.classroom.lessons.state import HandOver
from popsizer.classroom.tally import Tally
from popsizer.classroom.truth import CONCLUSIONS, is_right
from popsizer.job.methods import METHODS
from popsizer.stats.intervals import interval
from popsizer_tui.explorer.viewer import Moment

STROKES = 240  # across a histogram: enough to leave no column of a wide panel blank
MOST_BINS = 30
MOST_POINTS = 200
METHOD_TONES = ("primary", "accent", "secondary", "error")
WAITING = "No sizings yet"

Stretch = Callable[[float], float]


def _columns(
    counts: Mapping[int, int], bins: int, place: Stretch
) -> list[tuple[float, float, float]]:
    """Strokes that fill each bin. `place` turns a position in bins into one on the axis."""
    each = max(1, STROKES // bins)
    return [
        (place(index + 0.15 + 0.7 * (stroke + 0.5) / each), 0, count)
        for index, count in counts.items()
        for stroke in range(each)
    ]


def _up_to(counts: Iterable[int]) -> Axis:
    return Axis(0, round_up(max(counts, default=1)), whole=True)


def answers(tally: Tally) -> Chart:
    goal, truth = tally.job.goal, tally.true_size
    if not tally.answers:
        return Chart(note="No answers" if tally.sizings else WAITING)
    landmarks = [*tally.answers, *([truth] if truth else [])]
    margin = math.ceil(goal.slack(truth or min(landmarks))) + 1
    low, high = max(0, min(landmarks) - margin), max(landmarks) + margin
    width = math.ceil((high - low + 1) / MOST_BINS)
    bins = (high - low) // width + 1
    wrong = Counter((n - low) // width for n in tally.answers if not is_right(goal, truth, n))
    every = Counter((n - low) // width for n in tally.answers)

    def place(position: float) -> float:
        return low - 0.5 + position * width

    right = {index: count for index, count in every.items() if count > wrong[index]}
    marks: list[Mark] = [Rule(f"n* {truth:,}", truth, upright=True)] if truth else []
    marks.append(Spans("right", _columns(right, bins, place), "success", "█"))
    marks.append(Spans("wrong", _columns(wrong, bins, place), "error", "×"))
    return Chart(marks, Axis(place(0), place(bins), whole=True), _up_to(every.values()))


def runs(tally: Tally) -> Chart:
    """On a logarithmic axis, as a few sizings take far longer than the rest."""
    if tally.runs is None:
        return Chart(note=WAITING)
    least = max(1, min(sizing.runs for sizing in tally.sizings))
    low = 2.0 ** math.floor(math.log2(least * 0.9))
    high = 2.0 ** math.ceil(math.log2(max(1, tally.runs.max) * 1.1))
    span = math.log(high / low)

    def bin_of(count: int) -> int:
        return int(MOST_BINS * math.log(max(1, count) / low) / span)

    def place(position: float) -> float:
        return low * math.exp(span * position / MOST_BINS)

    every = Counter(bin_of(sizing.runs) for sizing in tally.sizings)
    cut_short = Counter(bin_of(s.runs) for s in tally.sizings if s.status not in CONCLUSIONS)
    marks: list[Mark] = [
        Rule(f"median {tally.runs.median:,.0f}", tally.runs.median, upright=True),
        Spans("", _columns(every, MOST_BINS, place), "primary", "█"),
    ]
    if cut_short:
        marks.append(Spans("no answer", _columns(cut_short, MOST_BINS, place), "error", "?"))
    return Chart(marks, Axis(low, high, log=True), _up_to(every.values()))


def errors(tally: Tally, repeats: int) -> Chart:
    """The error rate and its interval after each repeat."""
    goal = tally.job.goal
    stride = repeats // MOST_POINTS + 1
    rates, lows, highs = [], [], []
    wrong = concluded = 0
    for number, sizing in enumerate(tally.sizings, start=1):
        if sizing.status in CONCLUSIONS:
            concluded += 1
            wrong += not is_right(goal, tally.true_size, sizing.size)
        if concluded and (number % stride == 0 or number == len(tally.sizings)):
            low, high = interval(wrong, concluded)
            rates.append((number, 100 * wrong / concluded))
            lows.append((number, 100 * low))
            highs.append((number, 100 * high))
    top = round_up(100 * max(2 * goal.delta, 1.2 * tally.error_interval[1] * bool(concluded)))
    marks: list[Mark] = [
        Rule(f"δ {100 * goal.delta:g}%", 100 * goal.delta),
        Curve("", lows, "secondary", dotted=True),
        Curve("95% interval", highs, "secondary", dotted=True),
        Curve("wrong", rates, "error"),
    ]
    return Chart(marks, Axis(0, repeats, whole=True), Axis(0, min(100, top)))


def method_key(method: str) -> tuple[str, str]:
    """The digit and the tone that stand for a method in a race."""
    place = list(METHODS).index(method)
    return str(place + 1), METHOD_TONES[place % len(METHOD_TONES)]


def guesses(moments: Sequence[Moment]) -> Chart:
    """Each method's best guess by run. Its digit marks where it has got to."""
    truth = moments[0].truth and moments[0].truth.size
    lines: list[Mark] = [Rule("true n*", truth, "success")] if truth else []
    heads: list[Mark] = []
    for moment in moments:
        method = moment.frame.job.goal.method
        digit, tone = method_key(method)
        points = [(max(point.run, 1), point.estimate) for point in moment.trace]
        lines.append(Curve("", points, tone))
        heads.append(Dots(method, points[-1:], f"bold {tone}", digit))
    sizes = [point.estimate for moment in moments for point in moment.trace]
    sizes += [truth] if truth else []
    longest = max(moment.frame.run for moment in moments)
    x = Axis(1, round_up(max(100, longest)), log=True)  # one method may take ten times another's
    return Chart(lines + heads[::-1], x, Axis(min(sizes) / 1.2, max(sizes) * 1.2, log=True))


def hand_overs(descent: Sequence[HandOver], run: int) -> Chart:
    """Eq. 16 for the whole descent, and the real cost of each step up to `run`."""
    if not descent:
        return Chart(note="No hand-over to the left yet")
    predicted = [(stay.size, cost) for stay, cost in descent]
    real = [(stay.size, 0, stay.runs) for stay, _ in descent if stay.until <= run]
    highest = max(max(stay.runs, cost) for stay, cost in descent)
    marks: list[Mark] = [
        Spans("real", real, "primary", "█"),
        Dots("Eq. 16", predicted, "accent", "o"),
    ]
    x = Axis(0, round_up(1.05 * descent[0].stay.size), whole=True)
    return Chart(marks, x, Axis(0, round_up(highest), whole=True))
