"""The five plots of a moment."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

from popsizer.chart import (
    BRAILLE,
    Axis,
    Chart,
    Curve,
    Dots,
    Mark,
    Rule,
    Spans,
    round_up,
)
from popsizer.stats.intervals import INTERVALS, interval
from popsizer_tui.explorer.viewer import Moment

MOST_DOTS = 256
MOST_RUNS_SEEN = 2048
TRUTH_POINTS = 60
BAND_COLUMNS = 300
CURVE_TONES = ("primary", "secondary", "success")
NO_RUNS = "No runs yet"

bar_interval = lru_cache(4096)(interval)


class Lens(NamedTuple):
    """How the viewer has chosen to look."""

    interval: str = "wilson"
    zoomed: bool = True


class Titled(NamedTuple):
    title: str
    chart: Chart


def _by_run(moment: Moment) -> Axis:
    return Axis(0, round_up(max(moment.frame.run, 10)), whole=True)


def _spread(numbers: Sequence[int], most: int = MOST_DOTS) -> list[int]:
    """At most about `most` of them, which stay the same as more arrive, and the last."""
    stride = 1 << (len(numbers) // most).bit_length()
    # A plain stride would show only one of two sizes that take turns.
    places = (block * stride + block % stride for block in range(len(numbers) // stride))
    return [*(numbers[place] for place in places), *numbers[-1:]]


def _sizes_that_matter(moment: Moment) -> Axis:
    """Round the recent runs, with room for the curve to rise on their left."""
    frame = moment.frame
    recent = _spread(range(max(0, frame.run - max(20, frame.run // 3)), frame.run))
    sizes = [frame.focus, frame.estimate, *(moment.runs[index].size for index in recent)]
    if frame.job.goal.method != "certified":
        sizes += frame.view.bracket or ()
    margin = 2 * frame.job.goal.slack(frame.estimate)
    low, high = max(0, min(sizes) - 2 * margin), max(sizes) + margin
    high = min(high, max(*sizes, frame.job.goal.max_size))
    step = 10.0 ** math.floor(math.log10(max(high - low, 2) / 2))
    return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, whole=True)


def _all_sizes(moment: Moment) -> Axis:
    return Axis(0, round_up(moment.frame.bars[-1].size), whole=True)


def rate(moment: Moment, lens: Lens) -> Titled:
    frame, target = moment.frame, moment.frame.job.goal.target
    zoomed = lens.zoomed and (frame.run or len(frame.bars) == 1)
    x = _sizes_that_matter(moment) if zoomed else _all_sizes(moment)
    low, high = x.low or 0, x.high or 1
    bars = [bar for bar in frame.bars if bar.runs and low <= bar.size <= high]
    marks: list[Mark] = [Rule(f"p* {target:g}", target)]
    for place, (name, points) in reversed(list(enumerate(frame.view.curves))):
        marks.append(Curve(name, points, "muted" if place else "primary", dotted=place > 0))
    if truth := moment.truth:
        sizes = (low + (high - low) * step / TRUTH_POINTS for step in range(TRUTH_POINTS + 1))
        marks.insert(1, Curve("true", [(size, truth.rate(size)) for size in sizes], "success"))
    spans = [(bar.size, *bar_interval(bar.successes, bar.runs, lens.interval)) for bar in bars]
    marks.append(Spans("", spans, "secondary"))
    rates = [(bar.size, bar.successes / bar.runs) for bar in bars]
    marks.append(Dots("p̂ and its interval", rates, "secondary"))
    return Titled("Success rate by size", Chart(marks, x, Axis(0, 1)))


def sizes(moment: Moment, lens: Lens) -> Titled:
    frame = moment.frame
    seen = _spread(range(1, frame.run + 1), MOST_RUNS_SEEN)
    # Thinned apart, so that the rarer outcome is shown in full for as long as it fits.
    kinds = ([n for n in seen if moment.runs[n - 1].success == kind] for kind in (True, False))
    runs = [(number, moment.runs[number - 1]) for kind in kinds for number in _spread(kind)]
    tried = [run.size for _, run in runs] or [frame.focus]
    low, high = min(tried), max(tried)
    # The top is left to the milestones.
    y = Axis(low / 1.1, high * max(high / low, 4) ** 0.2, log=True, whole=True)
    marks = [
        Dots(
            frame.milestone_name,
            [(n, y.high or 0) for n in _spread(moment.milestones)],
            "accent",
            "▾",
        ),
        Dots("success", [(n, run.size) for n, run in runs if run.success], "success", BRAILLE),
        Dots("failure", [(n, run.size) for n, run in runs if not run.success], "error", "×"),
    ]
    return Titled("Size sampled by run", Chart(marks, _by_run(moment), y, NO_RUNS * (not runs)))


def gauges(moment: Moment, lens: Lens) -> Titled:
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
    y = Axis(1, math.exp(first.top), log=True) if first.is_logarithm else Axis(0, first.top)
    if first.is_logarithm:
        marks = list(map(_exponential, marks))
    return Titled(frame.gauge_title, Chart(marks, _by_run(moment), y, NO_RUNS * (not frame.run)))


def _exponential(mark: Mark) -> Mark:
    if isinstance(mark, Curve):
        return mark._replace(points=[(x, math.exp(y)) for x, y in mark.points])
    return mark._replace(at=math.exp(mark.at)) if isinstance(mark, Rule) else mark


def _widths_of(size: int, moment: Moment, method: str) -> Iterator[tuple[float, float]]:
    for point in moment.trace:
        successes, failures = point.counts.get(size, (0, 0))
        if successes + failures:
            low, high = bar_interval(successes, successes + failures, method)
            yield point.run, high - low


def widths(moment: Moment, lens: Lens) -> Titled:
    """Of the bars with the most runs."""
    bars = sorted((bar for bar in moment.frame.bars if bar.runs), key=lambda bar: -bar.runs)
    marks = [
        Curve(f"n={size:,}", list(_widths_of(size, moment, lens.interval)), tone)
        for size, tone in zip(sorted(bar.size for bar in bars[:3]), CURVE_TONES, strict=False)
    ]
    chart = Chart(marks[::-1], _by_run(moment), Axis(0, 1), NO_RUNS * (not bars))
    return Titled(f"{INTERVALS[lens.interval].title} interval widths by run", chart)


def _round_the_interval(moment: Moment, lens: Lens) -> Axis:
    frame = moment.frame
    low, high = frame.interval
    if not lens.zoomed:
        highest = max(point.interval[1] or point.estimate for point in moment.trace)
        return Axis(0, round_up(1.2 * max(highest, low)), whole=True)
    high = high or max(low, frame.estimate)
    margin = round_up(max(0.7 * (high - low), 3 * frame.job.goal.slack(high)))
    step = margin / 2
    return Axis(max(0, (low - margin) // step * step), (high + margin) // step * step, whole=True)


def closing_in(moment: Moment, lens: Lens) -> Titled:
    frame, trace = moment.frame, moment.trace
    x, y = _by_run(moment), _round_the_interval(moment, lens)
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
        marks.insert(1, Rule("true n*", moment.truth.size, "success"))
    title = "Interval for n* by run" + ", no top yet" * (frame.interval[1] is None)
    return Titled(title, Chart(marks, x, y, NO_RUNS * (not frame.run)))


PLOTS: dict[str, Callable[[Moment, Lens], Titled]] = {
    "rate": rate,
    "sizes": sizes,
    "gauges": gauges,
    "widths": widths,
    "interval": closing_in,
}
