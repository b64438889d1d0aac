"""The plots that only lessons show."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from popsizer.chart import Axis, Chart, Columns, Curve, Dots, Mark, Rule, round_up
from popsizer.classroom.lessons.state import HandOver
from popsizer.methods.garl_grid import grid
from popsizer.methods.priors import prior_rate
from popsizer_tui.explorer.viewer import Moment

CURVE_POINTS = 120
MOST_COLUMNS = 36
RATE_AXIS = Axis(0, 1, label="success rate")


def _sampled(rate: Callable[[float], float], top: float) -> list[tuple[float, float]]:
    sizes = (top * step / CURVE_POINTS for step in range(CURVE_POINTS + 1))
    return [(size, rate(size)) for size in sizes]


def _size_axis(top: float) -> Axis:
    return Axis(0, top, whole=True, label="size")


def true_curve(moment: Moment) -> Chart:
    truth, goal = moment.truth, moment.frame.job.goal
    assert truth, "the lesson's file was checked for a curve"
    top = round_up(1.7 * truth.size) if truth.size else goal.max_size
    marks: list[Mark] = [Rule(f"target {goal.target:g}", goal.target)]
    # Where `min_size` holds n* up, a line there would seem to contradict the curve.
    if truth.size and truth.rate(truth.size - goal.size_step) < goal.target:
        marks.append(Rule(f"n* {truth.size:,}", truth.size, "secondary", upright=True))
    marks.append(Curve("true success rate", _sampled(truth.rate, top), "success"))
    return Chart(marks, _size_axis(top), RATE_AXIS, title="Success rate by size")


def prior(moment: Moment) -> Chart:
    goal = moment.frame.job.goal
    bars = [(size, prior_rate(goal, size)) for size in grid(goal)]
    # A prior that levels off early is shown only as far as it says something.
    level_from = next((size for size, rate in bars if rate > 0.999), goal.max_size)
    true_size = moment.truth.size if moment.truth else None
    top = min(goal.max_size, round_up(max(level_from, 1.5 * (true_size or 0))))
    marks: list[Mark] = [Rule(f"target {goal.target:g}", goal.target)]
    if moment.truth:
        marks.append(Curve("true success rate", _sampled(moment.truth.rate, top), "success"))
    marks.append(Curve("prior", _sampled(partial(prior_rate, goal), top), "primary"))
    marks.append(Dots("bar", [(size, 0) for size, _ in bars], "bold secondary", "▲"))
    return Chart(marks, _size_axis(top), RATE_AXIS, title="The first guess, by size")


def _columns(heights: Iterable[tuple[int, float]], gap: int) -> list[tuple[float, float, float]]:
    return [(size - 0.35 * gap, size + 0.35 * gap, height) for size, height in heights if height]


def _smallest_gap(sizes: Iterable[int]) -> int:
    return min(right - left for left, right in pairwise(sorted([0, *sizes])))


def runs_by_size(moment: Moment) -> Chart:
    title = f"Runs by size, {moment.frame.run:,} in all"
    bars = [bar for bar in moment.frame.bars if bar.runs]
    if not bars:
        return Chart(note="No runs yet", title=title)
    true_size = moment.truth.size if moment.truth else None
    top = round_up(1.1 * max(bars[-1].size, true_size or 0))
    gap = min(_smallest_gap(bar.size for bar in bars), math.ceil(top / 10))
    # Sizes that are too close to be drawn apart share a column, at the one with the most runs.
    gap = max(gap, math.ceil(top / MOST_COLUMNS))
    runs, successes = Counter[int](), Counter[int]()
    for bar in sorted(bars, key=lambda bar: -bar.runs):
        column = next((size for size in runs if abs(size - bar.size) < gap), bar.size)
        runs[column] += bar.runs
        successes[column] += bar.successes
    marks: list[Mark] = []
    if true_size:
        marks.append(Rule(f"n* {true_size:,}", true_size, "secondary", upright=True))
    # Each column is drawn whole in its rarer outcome's colour, and the commoner one covers its
    # foot. So a column that is too low to show both shows the commoner.
    failures = runs - successes
    failing = {size for size in runs if failures[size] > successes[size]}
    under = [(size, runs[size]) for size in failing if successes[size]]
    red = [(size, count if size in failing else runs[size]) for size, count in failures.items()]
    over = [(size, successes[size]) for size in runs if size not in failing]
    marks += [
        Columns("successes", _columns(under, gap), "success"),
        Columns("failures", _columns(red, gap), "error", "▓"),
        Columns("successes", _columns(over, gap), "success"),
    ]
    y = Axis(0, round_up(max(runs.values())), whole=True, label="runs")
    return Chart(marks, _size_axis(top), y, title=title)


def hand_overs(descent: Sequence[HandOver], run: int) -> Chart:
    """Eq. 16 for the whole descent, and the real cost of each step up to `run`."""
    title = "Runs at each bar until its hand-over"
    if not descent:
        return Chart(note="No hand-over to the left yet", title=title)
    sizes = [stay.size for stay, _ in descent]
    real = [(stay.size, stay.runs) for stay, _ in descent if stay.until <= run]
    marks: list[Mark] = [
        Columns(
            "real", _columns(real, min(_smallest_gap(sizes), math.ceil(sizes[0] / 10))), "primary"
        ),
        Dots("predicted", [(stay.size, cost) for stay, cost in descent], "bold accent"),
    ]
    highest = max(max(stay.runs, cost) for stay, cost in descent)
    y = Axis(0, round_up(highest), whole=True, label="runs")
    return Chart(marks, _size_axis(round_up(1.05 * sizes[0])), y, title=title)
