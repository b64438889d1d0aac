"""The figures that a lesson may name, in its captions and in its conditions."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean, stdev
from typing import Any, NamedTuple

from popsizer.classroom.lessons.state import LessonState
from popsizer.classroom.tally import RunSpread, Tally
from popsizer.methods.garl import Garl
from popsizer.methods.mean_bisection import expected_bisection
from popsizer.methods.priors import prior_rate
from popsizer.stats.intervals import INTERVALS, interval
lazy from popsizer.stats.coverage import by_rate

WHOLE, TENTHS, RATE, PERCENT, PLAIN = ",.0f", ",.1f", ".3f", ".1%", "g"
CURVE = ("curve",)

Value = float | tuple[float, float] | None  # None where there is none yet


class Quantity(NamedTuple):
    """How to read one figure from a lesson's state, and how to write it."""

    read: Callable[..., Value]  # given the lesson's state and, for a bar's figure, the size
    style: str = WHOLE
    needs: tuple[str, ...] = ()  # "curve", "repeats" or a method
    of_bar: bool = False
    is_interval: bool = False

    def written(self, value: Value) -> str:
        if isinstance(value, tuple):
            return " to ".join(map(self.written, value))
        return "(none)" if value is None else format(value, self.style)


def _answer(now: LessonState) -> int | None:
    verdict = now.sizer.verdict()
    return verdict.size if verdict else None


def _width(now: LessonState) -> int | None:
    low, high = now.sizer.interval()
    return None if high is None else high - low


def _observed(now: LessonState, size: int) -> float | None:
    bar = now.bar(size)
    return bar.successes / bar.runs if bar.runs else None


def _smoothed(now: LessonState, size: int) -> float | None:
    """None for a size that is not one of GARL's bars."""
    garl = now.sizer.method
    assert isinstance(garl, Garl)
    return garl.smoothed(garl.sizes.index(size)) if size in garl.sizes else None


def _distance(now: LessonState, size: int) -> float | None:
    smoothed = _smoothed(now, size)
    return None if smoothed is None else abs(smoothed - now.goal.target)


def _interval(method: str, now: LessonState, size: int) -> tuple[float, float]:
    bar = now.bar(size)
    return interval(bar.successes, bar.runs, method)


def _coverage(method: str, now: LessonState, size: int) -> float | None:
    runs = now.bar(size).runs
    return float(by_rate(runs, now.rate(size))[method].coverage[0]) if runs else None


def _predicted_stay(now: LessonState) -> float | None:
    descent = now.descent()
    return descent[-1].predicted if descent and len(descent) == len(now.stays) else None


def _of_repeats(read: Callable[[Tally], Value], style: str = WHOLE, **more: Any) -> Quantity:
    return Quantity(lambda now: read(now.tally), style, ("repeats",), **more)


def _of_runs(read: Callable[[RunSpread], float]) -> Quantity:
    return _of_repeats(lambda tally: tally.runs and read(tally.runs))


def _standard_error(tally: Tally) -> float | None:
    answers = tally.answers
    return stdev(answers) / math.sqrt(len(answers)) if len(answers) > 1 else None


def _mean_rate(now: LessonState) -> float | None:
    return fmean(map(now.rate, now.tally.answers)) if now.tally and now.tally.answers else None


def _rate_at_mean(now: LessonState) -> float | None:
    mean = now.tally and now.tally.mean_answer
    return now.rate(round(mean)) if mean else None


QUANTITIES = {
    "target": Quantity(lambda now: now.goal.target, PLAIN),
    "delta": Quantity(lambda now: now.goal.delta, PLAIN),
    "tolerance": Quantity(lambda now: now.goal.slack(now.sizer.estimate()), PLAIN),
    "max_size": Quantity(lambda now: now.goal.max_size),
    "runs": Quantity(lambda now: len(now.session.runs)),
    "focus": Quantity(lambda now: now.sizer.method.focus()),
    "next_size": Quantity(lambda now: now.sizer.ask()),
    "last_size": Quantity(lambda now: now.session.runs[-1].size if now.session.runs else None),
    "estimate": Quantity(lambda now: now.sizer.estimate()),
    "answer": Quantity(_answer),
    "low": Quantity(lambda now: now.sizer.interval()[0]),
    "high": Quantity(lambda now: now.sizer.interval()[1]),
    "width": Quantity(_width),
    "gauge": Quantity(lambda now: now.sizer.method.gauges()[0].value, RATE),
    "threshold": Quantity(lambda now: now.sizer.method.gauges()[0].threshold, RATE),
    "milestones": Quantity(lambda now: len(now.stays)),
    "previous_focus": Quantity(lambda now: now.stays[-1].size if now.stays else None),
    "stay": Quantity(lambda now: now.stays[-1].runs if now.stays else None),
    "true_size": Quantity(lambda now: now.true_size, needs=CURVE),
    "bar_runs": Quantity(lambda now, size: now.bar(size).runs, of_bar=True),
    "successes": Quantity(lambda now, size: now.bar(size).successes, of_bar=True),
    "observed": Quantity(_observed, RATE, of_bar=True),
    "true_rate": Quantity(lambda now, size: now.rate(size), RATE, CURVE, of_bar=True),
    "prior_rate": Quantity(lambda now, size: prior_rate(now.goal, size), RATE, ("garl",), True),
    "smoothed": Quantity(_smoothed, RATE, ("garl",), of_bar=True),
    "distance": Quantity(_distance, RATE, ("garl",), of_bar=True),
    **{
        name.replace("-", "_"): Quantity(partial(_interval, name), RATE, (), True, is_interval=True)
        for name in INTERVALS
    },
    **{
        name.replace("-", "_") + "_coverage": Quantity(
            partial(_coverage, name), PERCENT, CURVE, True
        )
        for name in INTERVALS
    },
    "predicted_stay": Quantity(_predicted_stay, TENTHS, ("curve", "garl")),
    "predicted_descent": Quantity(
        lambda now: sum(handover.predicted for handover in now.descent()), needs=("curve", "garl")
    ),
    "expected_size": Quantity(
        lambda now: expected_bisection(now.goal, now.rate).size, TENTHS, ("curve", "bisection")
    ),
    "expected_rate": Quantity(
        lambda now: expected_bisection(now.goal, now.rate).rate, RATE, ("curve", "bisection")
    ),
    "repeats": _of_repeats(lambda tally: len(tally.sizings)),
    "wrong": _of_repeats(lambda tally: tally.wrong),
    "unfinished": _of_repeats(lambda tally: tally.unfinished),
    "error_rate": _of_repeats(lambda tally: tally.error_rate, PERCENT),
    "error_interval": _of_repeats(lambda tally: tally.error_interval, PERCENT, is_interval=True),
    "mean_answer": _of_repeats(lambda tally: tally.mean_answer, TENTHS),
    "standard_error": _of_repeats(_standard_error, ".2f"),
    "mean_rate": Quantity(_mean_rate, RATE, ("repeats",)),
    "rate_at_mean": Quantity(_rate_at_mean, RATE, ("repeats",)),
    "mean_runs": _of_runs(lambda runs: runs.mean),
    "median_runs": _of_runs(lambda runs: runs.median),
    "most_runs": _of_runs(lambda runs: runs.max),
}
