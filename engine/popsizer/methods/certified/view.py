"""What the certified method shows: the sentence for each run, its two gauges and its curve."""

import math

import numpy as np

from popsizer.methods.base import Verdict
from popsizer.methods.certified.planning import Plan, Window
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.view import Column, Curve, Gauge, View
from popsizer.text import size_range

CURVE_POINTS = 30  # round the estimate, where the curve bends, and as many over all the bars


def reason(knowledge: Knowledge, plan: Plan, next_size: int, narrowed: bool) -> str:
    if knowledge.latest is None:
        where = "where the prior puts n*" if knowledge.goal.prior else "as small runs are cheap"
        return f"Starting at n={next_size:,}, {where}."
    _, _, forecast = knowledge.latest
    result = f"; now n* is {size_range(knowledge.interval())}" * narrowed
    purpose = _purpose(knowledge, plan, next_size)
    no_bet = abs(forecast - knowledge.goal.target) < 5e-4
    bet = "Little or nothing was bet on it" if no_bet else f"It bet on a rate of {forecast:.3f}"
    return f"{bet}{result}. Next n={next_size:,}, {purpose}."


def _purpose(knowledge: Knowledge, plan: Plan, size: int) -> str:
    if plan.last_check:
        return "to check for a good size that the search has missed, before giving up"
    if plan.window:
        return f"to prove {gauges(knowledge, plan)[size == plan.window.top].text}"
    low, high = knowledge.interval()
    lower, upper = (
        knowledge.goal.nearest_size(min(max(crossing, low), high or math.inf))
        for crossing in knowledge.fit.posterior.quantiles([0.1, 0.9])
    )
    return f"to locate n*: the fit puts it at {lower:,}–{upper:,}"


def gauges(knowledge: Knowledge, step: Plan | Verdict) -> tuple[Gauge, Gauge]:
    """The evidence for each end, on a logarithmic scale, on which it grows steadily."""
    goal, evidence = knowledge.goal, knowledge.evidence
    low, high = knowledge.interval()
    window = _window_at_stake(knowledge, step)
    if window.under:
        lower = f"n* > {window.under:,}", evidence.against(window.under)
    else:
        lower = f"n* ≥ {low:,}", math.inf
    if window.top:
        upper = f"n* ≤ {window.top:,}", evidence.against(window.top + 1)
    elif high:
        upper = f"n* ≤ {high:,}", math.inf
    else:
        upper = f"n* ≤ {goal.sizes[-1]:,}", evidence.against(max(goal.sizes[-1] + 1, evidence.low))
    return _gauge("low end", *lower, goal.delta), _gauge("high end", *upper, goal.delta)


def _window_at_stake(knowledge: Knowledge, step: Plan | Verdict) -> Window:
    """While searching, that of the next candidates that could be dropped at each end."""
    if isinstance(step, Verdict) or step.last_check:
        return Window(None, None)
    if step.window:
        return step.window
    cuts = knowledge.evidence.cuts or step.sizes
    return Window(cuts[0], cuts[-1])


def _gauge(name: str, statement: str, log_wealth: float, delta: float) -> Gauge:
    threshold = -math.log(delta)
    shown = min(log_wealth, threshold)
    state = (
        "settled" if log_wealth == math.inf else f"evidence {math.exp(shown):.3g}/{1 / delta:.3g}"
    )
    text = f"{statement}: {state}"
    return Gauge(name, max(0.0, shown), threshold, threshold, text, is_logarithm=True)


def view(
    knowledge: Knowledge,
    next_sizes: tuple[int, ...],
    estimate: int,
    narrowings: list[tuple[int, tuple[int, int | None]]],
) -> View:
    sizes = sorted({*knowledge.counts, *next_sizes})
    points = np.union1d(
        np.linspace(0.6 * estimate, 1.4 * estimate, CURVE_POINTS),
        np.geomspace(sizes[0] / 2, sizes[-1] * 1.25, CURVE_POINTS),
    ).tolist()
    fitted = knowledge.fit.posterior.mean_rates
    low, high = knowledge.interval()
    return View(
        sizes=tuple(sorted(set(next_sizes))),
        columns=(Column("fit", dict(zip(sizes, fitted(sizes), strict=True))),),
        curves=(Curve("fit", tuple(zip(points, fitted(points), strict=True))),),
        bracket=(low, high or max(low, knowledge.goal.sizes[-1])),
        decisions=tuple(
            f"Run {run:,}: n* is {size_range(interval)}" for run, interval in narrowings
        ),
    )
