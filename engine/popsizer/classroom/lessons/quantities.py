"""The figures that a lesson may name, in its captions and in its conditions."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean, stdev
from typing import Any, NamedTuple

from popsizer.classroom.lessons.state import LessonState
from popsizer.classroom.tally import Spread, Tally
from popsizer.methods.mean_bisection import expected_bisection
from popsizer.methods.priors import prior_rate
from popsizer.stats.intervals import INTERVALS, interval

WHOLE, TENTHS, RATE, PERCENT, PLAIN = ",.0f", ",.1f", ".3f", ".1%", "g"
CURVE = ("curve",)

Value = float | tuple[float, float] | None  # None where there is none yet


class Figure(NamedTuple):
    read: Callable[..., Value]  # given the situation and, for a bar's figure, the size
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


def _interval(method: str, now: LessonState, size: int) -> tuple[float, float]:
    bar = now.bar(size)
    return interval(bar.successes, bar.runs, method)


def _coverage(method: str, now: LessonState, size: int) -> float | None:
    from popsizer.stats.coverage import by_rate  # loads scipy

    runs = now.bar(size).runs
    return float(by_rate(runs, now.rate(size))[method].coverage[0]) if runs else None


def _predicted_stay(now: LessonState) -> float | None:
    descent = now.descent()
    return descent[-1].predicted if descent and len(descent) == len(now.stays) else None


def _of_repeats(read: Callable[[Tally], Value], style: str = WHOLE, **more: Any) -> Figure:
    return Figure(lambda now: read(now.tally), style, ("repeats",), **more)


def _of_runs(read: Callable[[Spread], float]) -> Figure:
    return _of_repeats(lambda tally: tally.runs and read(tally.runs))


def _standard_error(tally: Tally) -> float | None:
    answers = tally.answers
    return stdev(answers) / math.sqrt(len(answers)) if len(answers) > 1 else None


def _mean_rate(now: LessonState) -> float | None:
    return fmean(map(now.rate, now.tally.answers)) if now.tally and now.tally.answers else None


FIGURES = {
    "target": Figure(lambda now: now.goal.target, PLAIN),
    "delta": Figure(lambda now: now.goal.delta, PLAIN),
    "tolerance": Figure(lambda now: now.goal.slack(now.sizer.estimate()), PLAIN),
    "runs": Figure(lambda now: len(now.session.runs)),
    "focus": Figure(lambda now: now.sizer.method.focus()),
    "estimate": Figure(lambda now: now.sizer.estimate()),
    "answer": Figure(_answer),
    "low": Figure(lambda now: now.sizer.interval()[0]),
    "high": Figure(lambda now: now.sizer.interval()[1]),
    "width": Figure(_width),
    "gauge": Figure(lambda now: now.sizer.method.gauges()[0].value, RATE),
    "threshold": Figure(lambda now: now.sizer.method.gauges()[0].threshold, RATE),
    "milestones": Figure(lambda now: len(now.stays)),
    "previous_focus": Figure(lambda now: now.stays[-1].size if now.stays else None),
    "stay": Figure(lambda now: now.stays[-1].runs if now.stays else None),
    "true_size": Figure(lambda now: now.true_size, needs=CURVE),
    "bar_runs": Figure(lambda now, size: now.bar(size).runs, of_bar=True),
    "successes": Figure(lambda now, size: now.bar(size).successes, of_bar=True),
    "observed": Figure(_observed, RATE, of_bar=True),
    "true_rate": Figure(lambda now, size: now.rate(size), RATE, CURVE, of_bar=True),
    "prior_rate": Figure(lambda now, size: prior_rate(now.goal, size), RATE, ("garl",), True),
    **{
        name.replace("-", "_"): Figure(partial(_interval, name), RATE, (), True, is_interval=True)
        for name in INTERVALS
    },
    **{
        name.replace("-", "_") + "_coverage": Figure(partial(_coverage, name), PERCENT, CURVE, True)
        for name in INTERVALS
    },
    "predicted_stay": Figure(_predicted_stay, TENTHS, ("curve", "garl")),
    "predicted_descent": Figure(
        lambda now: sum(handover.predicted for handover in now.descent()), needs=("curve", "garl")
    ),
    "expected_size": Figure(
        lambda now: expected_bisection(now.goal, now.rate).size, TENTHS, ("curve", "bisection")
    ),
    "expected_rate": Figure(
        lambda now: expected_bisection(now.goal, now.rate).rate, RATE, ("curve", "bisection")
    ),
    "repeats": _of_repeats(lambda tally: len(tally.sizings)),
    "wrong": _of_repeats(lambda tally: tally.wrong),
    "unfinished": _of_repeats(lambda tally: tally.unfinished),
    "error_rate": _of_repeats(lambda tally: tally.error_rate, PERCENT),
    "error_interval": _of_repeats(lambda tally: tally.error_interval, PERCENT, is_interval=True),
    "mean_answer": _of_repeats(lambda tally: tally.mean_answer, TENTHS),
    "standard_error": _of_repeats(_standard_error, ".2f"),
    "mean_rate": Figure(_mean_rate, RATE, ("repeats",)),
    "mean_runs": _of_runs(lambda runs: runs.mean),
    "median_runs": _of_runs(lambda runs: runs.median),
    "most_runs": _of_runs(lambda runs: runs.max),
}
