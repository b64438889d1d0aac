"""GARL's reasons: the sums behind two rivals' smoothed rates, and which is nearer the target."""

import math

from popsizer.chart import round_up
from popsizer.digits import percent_against
from popsizer.methods.view import Crossing, SmoothedRate, Smoothing
from popsizer.session.timeline import Frame
from popsizer_tui.explorer.why.rows import WhyRow, gap, words
from popsizer_tui.widgets.lines import meter, percent, ruler, written

LABELS = 10  # columns for the names of the rows
WIDEST_COLUMN = 16
type Part = tuple[int, str, str]


def smoothing_title(frame: Frame, why: Smoothing) -> str:
    greedy, upcoming = why.greedy.size, frame.next_size
    if frame.is_milestone:
        title = f"Why {greedy:,} takes over from {why.rival.size:,}"
    elif upcoming == greedy:
        return f"Why {greedy:,} is next"
    else:
        title = f"Why it works on {greedy:,}"
    if upcoming not in (None, greedy) and greedy >= frame.job.goal.sizes[0]:
        return f"{title} (a random step tries {upcoming:,} next)"
    return title


def smoothing_rows(frame: Frame, why: Smoothing, width: int) -> list[WhyRow]:
    pooling = "1. Each size pools its runs with its neighbours'"
    choices = f"{pooling}, and with a prior: a first guess.", f"{pooling} and the prior."
    if not (frame.job.goal.window and frame.job.goal.neighbour_weight):
        choices = "1. Each size adds its runs to a prior: a first guess.", "1. Runs and prior."
    return [
        words(width, *choices, need=6),
        gap(3),
        *(_windows(frame, why, width) or _sums(why, width)),
        gap(8),
        words(width, "2. The size whose smoothed rate is nearest the target goes next.", need=6),
        gap(2),
        *_distances(frame, why, width),
    ]


def _amount(value: float) -> str:
    """With two decimals, or more where a light prior would otherwise vanish in the rounding."""
    fraction = round(abs(value - round(value)), 9)
    if not fraction or value >= 10_000:
        return f"{value:,.0f}"
    return f"{value:,.{min(max(2, 1 - math.ceil(math.log10(fraction))), 5)}f}"


def _tone(why: Smoothing, rate: SmoothedRate) -> str:
    return "accent" if rate is why.greedy else "primary"


def _rivals(why: Smoothing) -> list[SmoothedRate]:
    return sorted((why.greedy, why.rival))


def _quotient(rate: SmoothedRate, digits: int) -> str:
    return f"{_amount(rate.successes)} / {_amount(rate.runs)} = {rate.rate:.{digits}f}"


def _prior_share(rate: SmoothedRate) -> str:
    return f"{rate.prior_runs / rate.runs:.0%} prior"


def _windows(frame: Frame, why: Smoothing, width: int) -> list[WhyRow]:
    """A column for each bar, with the two windows under them. Empty if they don't fit."""
    bars, quotients = why.bars, [_quotient(rate, why.digits) for rate in _rivals(why)]
    sums_width = max(len("successes / runs"), *map(len, quotients))
    column = min((width - LABELS - sums_width - 2) // len(bars), WIDEST_COLUMN)
    for of in (" of ", "/"):
        real = [f"{bar.successes:,}{of}{bar.runs:,}" if bar.runs else "none" for bar in bars]
        prior = [f"{_amount(bar.prior_successes)}{of}{_amount(bar.prior_runs)}" for bar in bars]
        sizes = [f"{bar.size:,}" for bar in bars]
        if max(map(len, real + prior + sizes)) < column:
            break
    else:
        return []
    right = LABELS + column * len(bars) + 2
    tones = {rate.size: f"bold {_tone(why, rate)}" for rate in _rivals(why)}
    just_run = frame.last and frame.last.size

    def row(label: str, cells: list[str], tone_of: list[str], note: str = "") -> WhyRow:
        parts = (
            (LABELS + place * column, cell.center(column), tone)
            for place, (cell, tone) in enumerate(zip(cells, tone_of, strict=True))
        )
        return WhyRow(written(width, (0, label, "muted"), *parts, (right, note, "muted")))

    weight = frame.job.goal.neighbour_weight
    last_tone = "bold success" if frame.last and frame.last.success else "bold error"
    real_tones = [
        last_tone if bar.size == just_run else "" if bar.runs else "muted" for bar in bars
    ]
    weights = "" if weight == 1 else f"neighbour ×{weight:g}"
    rows = [
        row("size", sizes, [tones.get(bar.size, "bold") for bar in bars], weights),
        row("real runs", real, real_tones, "smoothed rate:"),
        row("prior", prior, ["muted"] * len(bars), "successes / runs"),
    ]
    places = {bar.size: place for place, bar in enumerate(bars)}
    for rate, quotient in zip(_rivals(why), quotients, strict=True):
        first, last = (places[size] for size in rate.window)
        inside = (last - first + 1) * column - 3
        name = f" for {rate.size:,}, {_prior_share(rate)} "
        name = name if len(name) <= inside else f"{rate.size:,}"
        bracket = (LABELS + first * column, f"╰{name.center(inside, '─')}╯", _tone(why, rate))
        rows.append(WhyRow(written(width, bracket, (right, quotient, tones[rate.size]))))
    return rows


def _sums(why: Smoothing, width: int) -> list[WhyRow]:
    """A column for each rival, for windows that are too wide to show bar by bar."""
    labels = ("size", "pools", "real runs", "prior", "smoothed")
    parts: list[list[Part]] = [[(0, label, "muted")] for label in labels]
    for place, rate in enumerate(_rivals(why)):
        real = max(rate.successes - rate.prior_successes, 0), max(rate.runs - rate.prior_runs, 0)
        prior = f"{_amount(rate.prior_successes)} of {_amount(rate.prior_runs)}"
        cells = (
            f"{rate.size:,}",
            "sizes {:,} to {:,}".format(*rate.window),
            " of ".join(map(_amount, real)),
            f"{prior} ({_prior_share(rate)})",
            _quotient(rate, why.digits),
        )
        for row, cell in zip(parts, cells, strict=True):
            row.append((LABELS + place * (width - LABELS) // 2, f" {cell}", _tone(why, rate)))
    return [WhyRow(written(width, *row)) for row in parts]


def _distances(frame: Frame, why: Smoothing, width: int) -> list[WhyRow]:
    """Each rival's gap to the target as a bar, on a scale that the wider gap fills."""
    target = frame.job.goal.target
    span = round_up(max(abs(why.rival.rate - target), 1e-6))
    half = (width - LABELS - 1) // 2
    centre = LABELS + half
    ticks = {centre: f"target {target:g}"}
    for share in (-1, 1, -0.5, 0.5):
        if 0 <= (value := target + share * span) <= 1:
            ticks[centre + round(share * half)] = f"{value:.7g}"
    name = ticks[centre]
    heading = (0, ruler(ticks, width), "muted"), (centre - len(name) // 2, name, "bold")
    rows = [WhyRow(written(width, *heading))]
    for rate in _rivals(why):
        away, tone = rate.rate - target, _tone(why, rate)
        length = min(round(round(abs(away) / span, 8) * half), half)
        bar = (centre + 1 if away > 0 else centre - length, "█" * length, tone), (centre, "┃", "")
        shown = round(rate.rate, why.digits)
        text = f"{abs(shown - target):.{why.digits}f} {'above' if away > 0 else 'below'}"
        text = "on target" if abs(shown - target) < 1e-12 else text
        text += ": a tie" if why.tied else ": nearest" if rate is why.greedy else ""
        note = (centre - 1 - len(text) if away > 0 else centre + 2, text, f"bold {tone}")
        label = (0, f"{'◆' if rate is why.greedy else ' '} {rate.size:,}", f"bold {tone}")
        rows.append(WhyRow(written(width, *bar, note, label), filler=written(width, *bar)))
        rows.append(WhyRow(written(width, bar[1]), 1))
    return rows[:-1]


def crossing_rows(frame: Frame, why: Crossing, width: int) -> list[WhyRow]:
    needed = 1 - frame.job.goal.delta
    chance = why.low_too_small - why.high_too_small
    lines = (
        (f"Chance that {why.low:,} is too small: {why.low_too_small:.1%}", why.low_too_small),
        (
            f"Minus the chance that {why.high:,} is too small as well: {why.high_too_small:.1%}",
            why.high_too_small,
        ),
    )
    rows = []
    for text, share in lines:
        bar = meter(share, width, "primary")
        rows += [words(width, text), WhyRow(bar, filler=bar), gap(5)]
    result = f"Leaves {percent_against(chance, needed)} for a size from {why.low:,} to {why.high:,}"
    bar = meter(chance, width, "success", [needed])
    stops = f"{result}. GARL stops past {percent(needed)}."
    return [*rows, words(width, stops, result, tone="bold"), WhyRow(bar, filler=bar)]
