"""Figures and lists in the words of a report."""

import math
from collections.abc import Iterable

from popsizer.stats.effort import Estimate
from popsizer.stats.measurement import Measurement
from popsizer.study.spec.cell import Study

MOST_NAMES = 4  # in one sentence of a verdict


def amount(value: float | None) -> str:
    """A count or a mean, with no more digits than a reader needs."""
    if value is None:
        return ""
    if math.isinf(value):
        return "∞"
    if abs(value) >= 1e12 or 0 < abs(value) < 1e-5:
        return f"{value:.3g}"
    if abs(value) >= 100 or isinstance(value, int) or not value:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


def span(interval: tuple[float, float | None] | None, pattern: str | None = None) -> str:
    if interval is None:
        return ""
    low, high = interval
    first = format(low, pattern) if pattern else amount(low)
    if high is None or math.isinf(high):
        return f"{first} or more"
    return f"{first} to {format(high, pattern) if pattern else amount(high)}"


def listing(items: Iterable[object], most: int = 12, joiner: str = "and") -> str:
    """`a, b and c`, or with too many `a, b and 5 more`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def estimate_words(estimate: Estimate | None) -> list[str]:
    return [amount(estimate.value), span(estimate.interval)] if estimate else ["", ""]


def success_words(point: Measurement | None) -> list[str]:
    return [f"{point.successes}/{point.runs}", span(point.interval, ".3f")] if point else ["", ""]


def margin_words(study: Study) -> str:
    return f"{100 * study.margin:.3g}%"
