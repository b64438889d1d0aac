"""The pages that need no runs: everything on them is a sum over the binomial."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Rule, Spans, round_up
from popsizer.stats.coverage import RATES, Performance, by_rate, by_runs, runs_needed
from popsizer.stats.intervals import INTERVALS, interval
from popsizer.text import counted
from popsizer_tui.lab.page import TONES, LabPage, LabTable
from popsizer_tui.lab.settings import LabSettings

PAPER_RUNS = range(5, 101)
RATE_POINTS: Sequence[float] = RATES.tolist()
COUNTS_SHOWN = 25
CURVE_SETTINGS = ("runs", "rate", "method", "confidence")
type Results = Mapping[str, Performance]


@lru_cache(maxsize=16)
def _against_rate(runs: int, confidence: float) -> Results:
    """Every interval treats successes and failures alike, so p = 0.5 is a mirror."""
    lower = by_rate(runs, RATES[: len(RATES) // 2 + 1], confidence)
    return {
        method: Performance(*(np.concatenate([half, half[-2::-1]]) for half in performance))
        for method, performance in lower.items()
    }


_against_runs = lru_cache(maxsize=16)(by_runs)
_runs_needed = lru_cache(maxsize=256)(runs_needed)


def intervals_page(settings: LabSettings) -> LabPage:
    successes, runs = settings.successes, settings.runs
    ends = {method: interval(successes, runs, method, settings.confidence) for method in INTERVALS}
    lows, highs = zip(*ends.values(), strict=True)
    table = LabTable(
        f"{settings.level} intervals for {successes:,} of {runs:,} (rate {successes / runs:.4g})",
        ("low", "high", "width"),
        {m: [f"{value:.4f}" for value in (a, b, b - a)] for m, (a, b) in ends.items()},
        ends,
        (math.floor(min(lows) * 20) / 20, math.ceil(max(highs) * 20) / 20),
        successes / runs,
    )
    low, high = ends[settings.method]
    verb = "holds" if low <= settings.rate <= high else "misses"
    coverage = by_rate(runs, settings.rate, settings.confidence)[settings.method].coverage[0]
    sentence = (
        "An interval is the range of true rates that fit the runs. "
        f"{settings.title} gives {low:.4f} to {high:.4f}, which {verb} a true rate of "
        f"{settings.rate:g}. The counts whose intervals hold it come up {coverage:.1%} of the "
        "time: its coverage."
    )
    return LabPage(("successes", *CURVE_SETTINGS), sentence, [_every_count(settings)], table)


def _every_count(settings: LabSettings) -> Chart:
    first = max(0, min(settings.successes - COUNTS_SHOWN // 2, settings.runs + 1 - COUNTS_SHOWN))
    counts = range(first, min(first + COUNTS_SHOWN, settings.runs + 1))
    spans = [(k, *interval(k, settings.runs, settings.method, settings.confidence)) for k in counts]
    holding = [span for span in spans if span[1] <= settings.rate <= span[2]]
    marks: list[Mark] = [
        Rule(f"p = {settings.rate:g}", settings.rate),
        Spans("misses p", [span for span in spans if span not in holding], "muted", ":"),
        Spans("holds p", holding, "primary", "┃"),
        Dots("k/n", [(settings.successes, settings.successes / settings.runs)], "bold accent"),
    ]
    title = f"{settings.title} interval by number of successes, of {settings.runs:,}"
    return Chart(marks, Axis(counts[0], counts[-1], whole=True, label="k"), title=title)


def _curve(method: str, across: Iterable[float], results: Results, of: str) -> Curve:
    points = list(zip(across, getattr(results[method], of).tolist(), strict=True))
    return Curve(INTERVALS[method].title, points, TONES[method])


def _paper_figure(settings: LabSettings, of: str, rules: list[Rule], y: list[Axis]) -> list[Chart]:
    """Against the rate at fixed n and against n at a fixed rate, or one of those for all five."""
    runs, rate, confidence = settings.runs, settings.rate, settings.confidence
    fixed = f"by p, at n = {runs:,}", f"by n, at p = {rate:g}"

    def chart(method: str, half: int, name: str, title: str) -> Chart:
        if half == 0:
            x, across, results = Axis(0, 1, label="p"), RATE_POINTS, _against_rate(runs, confidence)
        else:
            x, across = Axis(0, PAPER_RUNS[-1], label="n"), PAPER_RUNS
            results = _against_runs(PAPER_RUNS, rate, confidence)
        curve = _curve(method, across, results, of)._replace(name=name)
        return Chart([*rules, curve], x, y[half], title=title)

    if (half := settings.compared) is not None:
        return [chart(method, half, fixed[half], INTERVALS[method].title) for method in INTERVALS]
    return [chart(settings.method, n, settings.title, f"{of.title()} {fixed[n]}") for n in (0, 1)]


def _here(settings: LabSettings) -> tuple[Results, str]:
    results = by_rate(settings.runs, settings.rate, settings.confidence)
    return results, f"{counted(settings.runs, 'run')} at a true rate of {settings.rate:g}"


def coverage_page(settings: LabSettings) -> LabPage:
    here, where = _here(settings)
    overall = _against_rate(settings.runs, settings.confidence)
    y = Axis(max(0, 1 - 4 * (1 - settings.confidence)), 1)
    table = LabTable(
        f"Coverage with {where}",
        ("coverage", "mean over p"),
        {m: (f"{here[m].coverage[0]:.4f}", f"{overall[m].coverage.mean():.4f}") for m in INTERVALS},
        {method: (0, here[method].coverage[0]) for method in INTERVALS},
        (y.low or 0, 1),
        settings.confidence,
        essential=False,
    )
    sentence = (
        f"With {where}, {settings.title}'s {settings.level} interval holds that rate "
        f"{here[settings.method].coverage[0]:.1%} of the time. Counts are whole numbers, so "
        "coverage jumps about: one more run can lower it."
    )
    promise = Rule(
        settings.level if settings.compared is None else "", settings.confidence, "muted"
    )
    return LabPage(
        CURVE_SETTINGS, sentence, _paper_figure(settings, "coverage", [promise], [y, y]), table
    )


def width_page(settings: LabSettings) -> LabPage:
    here, where = _here(settings)
    overall = _against_rate(settings.runs, settings.confidence)
    at_half = {method: overall[method].width[len(RATES) // 2] for method in INTERVALS}
    widest = round_up(max(at_half.values()))
    table = LabTable(
        f"Expected width with {where}",
        ("width", "at p = 0.5"),
        {m: (f"{here[m].width[0]:.4f}", f"{at_half[m]:.4f}") for m in INTERVALS},
        {method: (0, here[method].width[0]) for method in INTERVALS},
        (0, widest),
        essential=False,
    )
    sentence = (
        f"With {where}, {settings.title}'s {settings.level} interval is on average "
        f"{here[settings.method].width[0]:.3f} wide. Intervals are widest at p = 0.5, and half "
        "the width takes about four times the runs."
    )
    with_fewest = by_rate(PAPER_RUNS[0], settings.rate, settings.confidence).values()
    tops = [widest, round_up(max(result.width[0] for result in with_fewest))]
    figures = _paper_figure(settings, "width", [], [Axis(0, top) for top in tops])
    return LabPage(CURVE_SETTINGS, sentence, figures, table)


def runs_needed_page(settings: LabSettings) -> LabPage:
    rate, confidence = settings.rate, settings.confidence
    # runs_needed never gives None for the widths that the lab allows.
    needed = {m: _runs_needed(settings.width, rate, m, confidence) or 1 for m in INTERVALS}
    coverage = {m: by_rate(needed[m], rate, confidence, [m])[m].coverage[0] for m in INTERVALS}
    most = max(needed.values())
    table = LabTable(
        f"Runs for an expected width of {settings.width:g} at a true rate of {rate:g}",
        ("runs", "coverage there"),
        {method: (f"{needed[method]:,}", f"{coverage[method]:.4f}") for method in INTERVALS},
        {method: (0, needed[method]) for method in INTERVALS},
        (0, round_up(most)),
    )
    across = tuple(sorted(set(np.geomspace(2, max(20, 3 * most), 30).astype(int).tolist())))
    marks: list[Mark] = [
        Rule(f"width {settings.width:g}", settings.width, "muted"),
        Rule("", needed[settings.method], "muted", upright=True),
        _curve(settings.method, across, _against_runs(across, rate, confidence), "width"),
    ]
    x, y = Axis(log=True, whole=True, label="n"), Axis(0, min(1, 4 * settings.width))
    chart = Chart(marks, x, y, title="Expected width by n")
    sentence = (
        f"{settings.title}'s {settings.level} interval needs "
        f"{counted(needed[settings.method], 'run')}, and then holds the true rate "
        f"{coverage[settings.method]:.1%} of the time. If the rate is unknown, plan with p = 0.5."
    )
    setting_names = ("width", "rate", "method", "confidence")
    return LabPage(setting_names, sentence, [chart], table)
