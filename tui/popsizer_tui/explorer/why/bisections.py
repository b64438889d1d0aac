"""The bisections' reasons: how the size in hand is judged, and the range that is still open."""

import math
from statistics import fmean

from popsizer.digits import percent_against
from popsizer.methods.bracket import Bracket
from popsizer.methods.view import Posterior, RoundState
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.explorer.why.rows import WhyRow, gap, words
from popsizer_tui.widgets.lines import EIGHTHS, joined, meter, ruler, written

LABELS = 12  # columns for the name of the strip of sizes
TALLEST_CURVE = 18


def bisection_title(frame: Frame, size: int, large_enough: bool | None) -> str:
    if large_enough is not None:
        return f"Why {size:,} counts as {'large enough' if large_enough else 'too small'}"
    tried = frame.last and frame.last.size == size
    return f"Why it stays at {size:,}" if tried else f"Why {size:,} is next"


def _bracket_rows(frame: Frame, width: int) -> list[WhyRow]:
    first, last = Bracket.whole(frame.job.goal)
    low, high = frame.view.bracket or (first, last)
    size = frame.next_size or Bracket(low, high).middle(frame.job.goal)

    def column(value: int) -> int:
        return LABELS + round((value - first) / (last - first) * (width - LABELS - 1))

    strip = written(
        width,
        (0, "Sizes left", "bold primary"),
        (LABELS, "░" * width, "faint"),
        (column(low), "█" * (column(high) - column(low) + 1), "primary"),
        (column(size), "◆", "reverse accent"),
    )
    ticks = {column(value): f"{value:,}" for value in (low, high, size)}
    ticks |= {column(end): f"{end:,}" for end in (first, last) if column(end) not in ticks}
    middle = f" Their middle, {size:,}, is next."
    left = f"This bisection is now between {low:,} and {high:,}."
    return [
        words(width, left + middle if frame.next_size and size < high else left, left, need=7),
        WhyRow(strip),
        WhyRow([(ruler(ticks, width), "muted")]),
    ]


def posterior_rows(frame: Frame, why: Posterior, width: int, height: int) -> list[WhyRow]:
    target, runs = frame.job.goal.target, why.successes + why.failures
    seen = f"{why.successes:,} of {runs:,} succeeded" if runs else "no runs yet"
    opening = f"Size {why.size:,}: {seen}."
    belief = "is probably here" if runs else "could be anything"
    needed = 1 - why.residual
    sides = (
        (f"{percent_against(why.chance_below, needed)} too small", "bold error"),
        (f"{percent_against(1 - why.chance_below, needed)} large enough", "bold success"),
    )
    rule = f"either side wins at {100 * needed:.4g}%"
    shares = written(
        width,
        ((width - len(rule)) // 2, rule if width >= 62 else "", "muted"),
        (0, *sides[0]),
        (width - len(sides[1][0]), *sides[1]),
    )
    curve_height = min(max(height - 8, min(height - 5, 3), 1), TALLEST_CURVE)
    return [
        words(width, f"{opening} Its true success rate {belief}:", opening),
        *_density(why, target, width, curve_height),
        WhyRow(shares),
        gap(5),
        *_bracket_rows(frame, width),
    ]


def _density(why: Posterior, target: float, width: int, height: int) -> list[WhyRow]:
    """The Beta posterior, on a scale that holds its bulk and the target."""
    a, b = why.successes + 1, why.failures + 1
    mean = a / (a + b)
    spread = 3.5 * math.sqrt(mean * (1 - mean) / (a + b + 1))
    step = 10.0 ** math.floor(math.log10(spread))
    low = max(0, math.floor(min(mean - spread, target - spread / 3) / step) * step)
    high = min(1, math.ceil(max(mean + spread, target + spread / 3) / step) * step)
    rates = [low + (high - low) * (column + 0.5) / width for column in range(width)]
    logs = [why.successes * math.log(p) + why.failures * math.log1p(-p) for p in rates]
    peak = max(logs)
    levels = [round(8 * height * math.exp(log - peak)) for log in logs]
    at = min(int((target - low) / (high - low) * width), width - 1)
    rows = []
    for row in reversed(range(height)):
        cells = [
            (EIGHTHS[min(max(level - 8 * row, 0), 8)], "error" if rate < target else "success")
            for rate, level in zip(rates, levels, strict=True)
        ]
        cells[at] = "┃", "bold"
        rows.append(WhyRow(joined(cells)))
    ticks = {at: f"target {target:g}", 0: f"{low:.6g}", width - 1: f"{high:.6g}"}
    return [*rows, WhyRow([(ruler(ticks, width), "muted")])]


def round_rows(frame: Frame, why: RoundState, width: int) -> list[WhyRow]:
    goal = frame.job.goal
    needed, runs = goal.round_threshold + 1, goal.round_runs
    rule = f"Size {why.size:,} passes if {needed:,} of {runs:,} runs succeed."
    tally = f"{why.successes:,} succeeded and {why.failures:,} failed"
    if why.passed is None:
        fails = counted(runs - needed + 1 - why.failures, "failure")
        state = f"it needs {needed - why.successes:,} more, and {fails} would end it"
    else:
        state = "it passes" if why.passed else f"it can no longer reach {needed:,}"
    if (each := width // runs) >= 2:
        marks = [("█", "success")] * why.successes + [("×", "bold error")] * why.failures
        marks += [("░", "faint")] * (runs - len(marks))
        boxes = joined((mark * (each - 1) + " ", tone) for mark, tone in marks)
    else:
        boxes = meter(why.successes / runs, width, "success", [needed / runs])
    done = f"{len(why.results):,} of {counted(goal.bisections, 'bisection')} done"
    mean = f"mean {fmean(why.results):,.1f}" if why.results else "the answer will be their mean"
    listed = "".join(f"{size:,}, " for size in why.results)
    return [
        words(width, f"{rule} The target plays no part.", rule),
        WhyRow(boxes, filler=boxes),
        words(width, f"{tally}: {state}.", f"{tally}.", tone="bold"),
        gap(5),
        *_bracket_rows(frame, width),
        gap(4),
        words(width, f"{done}: {listed}{mean}.", f"{done}: {mean}.", f"{done}.", need=8),
    ]
