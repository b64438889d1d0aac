"""The five plots of a moment."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Rule, Spans, round_up
from popsizer.stats.intervals import INTERVALS, interval
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.lines import percent
from popsizer_tui.widgets.wording import has_guess

MOST_DOTS = 256
MOST_RUNS_SEEN = 2048
TRUTH_POINTS = 60
BAND_COLUMNS = 300
CURVE_TONES = ("primary", "secondary", "success")
ZOOMS = 3
AXIS_COLUMNS = 7  # those of a panel that its border and axis take

bar_interval = lru_cache(4096)(interval)


class Lens(NamedTuple):
    """How the viewer has chosen to look."""

    interval: str = "wilson"
    zoom: int = 1  # 0 shows everything, and each step goes closer to the target
    size: int | None = None  # the bar that the viewer has picked
    columns: int = 60  # the plot's width


def _chart_by_run(title: str, marks: Sequence[Mark], y: Axis, moment: Moment) -> Chart:
    if not moment.frame.run:
        return Chart((), _by_run(moment), y, "No runs yet", title)
    return Chart(marks, _by_run(moment), y, title=title)


def _by_run(moment: Moment) -> Axis:
    return Axis(0, round_up(max(moment.frame.run, 10)), whole=True, label="run")


def _spread(numbers: Sequence[int], most: int = MOST_DOTS) -> list[int]:
    """At most about `most` of them, which stay the same as more arrive, and the last."""
    stride = 1 << (len(numbers) // most).bit_length()
    # A plain stride would show only one of two sizes that take turns.
    places = (block * stride + block % stride for block in range(len(numbers) // stride))
    return [*(numbers[place] for place in places), *numbers[-1:]]


def _found_no_size(moment: Moment) -> bool:
    verdict = moment.frame.verdict
    return verdict is not None and verdict.status == "out_of_range"


def _sizes_that_matter(moment: Moment) -> Axis:
    """Round the recent runs, with room for the curve to rise on their left."""
    frame = moment.frame
    recent = _spread(range(max(0, frame.run - max(20, frame.run // 3)), frame.run))
    sizes = [frame.focus, frame.estimate, *(moment.runs[index].size for index in recent)]
    if _found_no_size(moment):
        sizes = [bar.size for bar in frame.bars if bar.successes] or sizes
    elif not frame.proves:
        sizes += frame.view.bracket or ()
    margin = 2 * frame.job.goal.slack(frame.estimate)
    low, high = max(0, min(sizes) - 2 * margin), max(sizes) + margin
    high = min(high, max(*sizes, frame.job.goal.max_size))
    step = 10.0 ** math.floor(math.log10(max(high - low, 2) / 2))
    return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, whole=True)


def _all_sizes(moment: Moment) -> Axis:
    return Axis(0, round_up(moment.frame.bars[-1].size), whole=True)


def _rates_that_matter(target: float, zoom: int) -> Axis:
    if not zoom:
        return Axis(0, 1)
    reach = max(min(target, 1 - target, 0.1), 0.01) * (3 if zoom == 1 else 1)
    return Axis(max(round(target - reach, 6), 0), min(round(target + reach, 6), 1))


def rate(moment: Moment, lens: Lens) -> Chart:
    frame, target = moment.frame, moment.frame.job.goal.target
    x = _sizes_that_matter(moment) if lens.zoom else _all_sizes(moment)
    y = _rates_that_matter(target, 0 if _found_no_size(moment) else lens.zoom)
    low, high, floor, ceiling = x.low or 0, x.high or 1, y.low or 0, y.high or 1
    bars = [bar for bar in frame.bars if bar.runs and low <= bar.size <= high]
    marks: list[Mark] = [Rule(f"target {percent(target)}", target, "muted")]
    marks.append(Rule("working", frame.focus, upright=True))
    if truth := moment.truth:
        sizes = (low + (high - low) * step / TRUTH_POINTS for step in range(TRUTH_POINTS + 1))
        marks.append(Curve("true", [(n, truth.rate(n)) for n in sizes], "success", dotted=True))
    curves = frame.view.curves if has_guess(frame) else ()
    for place, (name, points) in reversed(list(enumerate(curves))):
        marks.append(Curve(name, points, "muted" if place else "primary", dotted=place > 0))
    # Intervals play no part in a decision, so close up only the picked bar has one.
    spanned = [bar for bar in bars if not lens.zoom or bar.size == lens.size]
    spans = [(bar.size, *bar_interval(bar.successes, bar.runs, lens.interval)) for bar in spanned]
    rates = [(bar.size, bar.successes / bar.runs) for bar in bars]
    marks += [
        Spans("", spans, "secondary", "┃"),
        Dots("", [(n, floor) for n, seen in rates if seen < floor], "secondary", "▼"),
        Dots("", [(n, ceiling) for n, seen in rates if seen > ceiling], "secondary", "▲"),
        Dots("seen", rates, "secondary"),
        Dots("", [point for point in rates if point[0] == frame.focus], "bold accent", "◆"),
    ]
    x, y = x._replace(label="size"), y._replace(label="success rate")
    return Chart(marks, x, y, title="Success rate by size")


def sizes(moment: Moment, lens: Lens) -> Chart:
    """Runs at one size that share a column are one mark, so that no outcome hides the other."""
    frame, x = moment.frame, _by_run(moment)
    per_column = max((x.high or 1) / max(lens.columns - AXIS_COLUMNS - 1, 1), 1)
    outcomes: dict[tuple[float, int], list[bool]] = defaultdict(list)
    for number in _spread(range(1, frame.run + 1), MOST_RUNS_SEEN):
        run = moment.runs[number - 1]
        outcomes[round(number / per_column) * per_column, run.size].append(run.success)
    shares = {place: sum(each) / len(each) for place, each in outcomes.items()}
    tried = [size for _, size in shares] or [frame.focus]
    low, high = min(tried), max(tried)
    top = high * max(high / low, 4) ** 0.2  # it is left to the milestones
    marks = [
        Dots(frame.milestone_name, [(n, top) for n in _spread(moment.milestones)], "primary", "▾"),
        Dots("failed", [at for at, share in shares.items() if share < 0.5], "bold error", "×"),
        Dots("ok", [at for at, share in shares.items() if share == 1], "success", "■"),
        Dots("mixed", [at for at, share in shares.items() if 0.5 <= share < 1], "accent", "▒"),
    ]
    y = Axis(low / 1.1, top, log=True, whole=True, label="size")
    return _chart_by_run("Size tried by run", marks, y, moment)


def gauges(moment: Moment, lens: Lens) -> Chart:
    frame = moment.frame
    first = frame.gauges[0]
    marks: list[Mark] = [Rule("needed", first.threshold)]
    if first.low_threshold is not None:
        marks.append(Rule("", first.low_threshold))
    for gauge, tone in zip(frame.gauges, cycle(CURVE_TONES)):
        points = [
            (point.run, earlier.value)
            for point in moment.trace
            for earlier in point.gauges
            if earlier.name == gauge.name
        ]
        marks.append(Curve(gauge.name, points, tone))
    return _chart_by_run(f"{frame.gauge_title} by run", marks, Axis(0, first.top), moment)


def _widths_of(size: int, moment: Moment, method: str) -> Iterator[tuple[float, float]]:
    for point in moment.trace:
        successes, failures = point.counts.get(size, (0, 0))
        if successes + failures:
            low, high = bar_interval(successes, successes + failures, method)
            yield point.run, high - low


def widths(moment: Moment, lens: Lens) -> Chart:
    """Of the bars with the most runs."""
    bars = sorted((bar for bar in moment.frame.bars if bar.runs), key=lambda bar: -bar.runs)
    marks = [
        Curve(f"size {size:,}", list(_widths_of(size, moment, lens.interval)), tone)
        for size, tone in zip(sorted(bar.size for bar in bars[:3]), CURVE_TONES, strict=False)
    ]
    title = f"{INTERVALS[lens.interval].title} interval widths by run"
    return _chart_by_run(title, marks[::-1], Axis(0, 1, label="width"), moment)


def _round_the_interval(moment: Moment, lens: Lens) -> Axis:
    frame = moment.frame
    low, high = frame.interval
    if not lens.zoom:
        highest = max(point.interval[1] or point.estimate for point in moment.trace)
        return Axis(0, round_up(1.2 * max(highest, low)), whole=True)
    high = high or max(low, frame.estimate)
    margin = round_up(max(0.7 * (high - low), 3 * frame.job.goal.slack(high)))
    step = margin / 2
    return Axis(max(0, (low - margin) // step * step), (high + margin) // step * step, whole=True)


def closing_in(moment: Moment, lens: Lens) -> Chart:
    frame, trace = moment.frame, moment.trace
    x, y = _by_run(moment), _round_the_interval(moment, lens)._replace(label="size")
    beyond = 1000 * (y.high or 0)  # stands for an open end
    lows = [(point.run, point.interval[0]) for point in trace]
    highs = [(point.run, point.interval[1] or beyond) for point in trace]
    band = []
    for column in range(BAND_COLUMNS + 1):
        if (run := column * (x.high or 0) / BAND_COLUMNS) <= frame.run:
            place = bisect_right(trace, run, key=lambda point: point.run) - 1
            band.append((run, lows[place][1], highs[place][1]))
    marks: list[Mark] = [
        Spans("not ruled out", band, "faint", "░"),
        Curve("high", highs, "secondary"),
        Curve("low", lows, "primary"),
    ]
    if moment.truth and moment.truth.size:
        marks.insert(1, Rule("true size", moment.truth.size, "success"))
    return _chart_by_run("Sizes not yet ruled out, by run", marks, y, moment)


PLOTS: dict[str, Callable[[Moment, Lens], Chart]] = {
    "rate": rate,
    "sizes": sizes,
    "gauges": gauges,
    "widths": widths,
    "interval": closing_in,
}
