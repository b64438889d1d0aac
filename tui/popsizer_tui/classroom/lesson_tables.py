"""The pictures that lessons draw as text. Each returns its title and lines for the room given."""

from collections.abc import Sequence

from popsizer.classroom.truth import true_size
from popsizer.job import Goal
from popsizer.methods.priors import prior_rate
from popsizer.outcome import Bar
from popsizer.seeds import derive_uniform
from popsizer.session.timeline import Frame
from popsizer.stats.intervals import INTERVALS, interval
from popsizer.text import counted
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.lines import Drawing, Line, Piece, ruler

SAMPLE_RATES = (0.02, 0.2, 0.5, 0.95, 0.999)
SAMPLE_RUNS = 10
LABEL_WIDTH = 19
COLUMN_WIDTH, WIDEST_COLUMN = 9, 14


def _spaced(rows: Sequence[Line], height: int) -> list[Line]:
    """With a blank line between the rows, where there is room."""
    if height < 2 * len(rows) - 1:
        return list(rows)
    return [line for row in rows for line in (row, ())][:-1]


def _outcome(success: bool, width: int) -> Piece:
    """A solid tile, which also differs by its sign where there is no colour."""
    sign, tone = ("✓", "success") if success else ("✗", "error")
    return sign.center(width), f"bold reverse {tone}"


def _sample_sizes(moment: Moment) -> list[int]:
    """Sizes from one that seldom succeeds to one that nearly always does."""
    assert moment.truth, "the lesson's file was checked for a curve"
    ceiling = max(moment.frame.job.goal.max_size, Goal.max_size)
    goals = (Goal(target=rate, max_size=ceiling) for rate in SAMPLE_RATES)
    sizes = {size for goal in goals if (size := true_size(goal, moment.truth.rate))}
    return sorted(sizes or {moment.frame.job.goal.max_size})


def samples(moment: Moment, width: int, height: int) -> Drawing:
    """Runs of their own, which the sizing never sees."""
    assert moment.truth
    seed, sizes = moment.frame.job.seed, _sample_sizes(moment)
    tile = 7 if width >= 110 else 3 if width >= 68 else 1
    digits = len(f"{sizes[-1]:,}")
    is_tall = height >= 4 * len(sizes)
    lines: list[Line] = []
    for size in sizes:
        draws = (derive_uniform(seed, "sample", size, index) for index in range(SAMPLE_RUNS))
        outcomes = [draw < moment.truth.rate(size) for draw in draws]
        tiles = [piece for success in outcomes for piece in (_outcome(success, tile), (" ", ""))]
        count = f" {sum(outcomes):>2} of {SAMPLE_RUNS} succeed"
        row = [(f"size {size:>{digits},}  ", "bold"), *tiles, (count, "")]
        blank = [(" " * len(text), tone) for text, tone in row]
        lines += [blank, row, blank, ()] if is_tall else [row]
    title = f"{SAMPLE_RUNS} runs at each of {counted(len(sizes), 'size')}"
    return title, lines[:-1] if is_tall else _spaced(lines, height)


def _outcomes_at(moment: Moment, size: int, width: int) -> Line:
    outcomes = [run.success for run in moment.runs[: moment.frame.run] if run.size == size]
    if 4 * len(outcomes) <= width:
        return [piece for success in outcomes for piece in (_outcome(success, 3), (" ", ""))]
    return [_outcome(success, 1) for success in outcomes[-width:]]


def five_intervals(moment: Moment, width: int, height: int, hidden: bool = False) -> Drawing:
    """For the size in focus. A `hidden` one shows the runs alone."""
    frame = moment.frame
    size = frame.last.size if hidden and frame.last else frame.focus
    bar = next((bar for bar in frame.bars if bar.size == size and bar.runs), None)
    if bar is None or moment.truth is None:
        return "Five intervals", [[(f"No runs at size {size:,} yet", "muted")]]
    title = f"Size {size:,}: {bar.successes:,} of {counted(bar.runs, 'run')} succeeded"
    room = max(width - LABEL_WIDTH - 9, 10)
    runs = [("runs".ljust(LABEL_WIDTH), "muted"), *_outcomes_at(moment, size, room)]
    if hidden:
        return title, [runs]
    truth = moment.truth.rate(size)
    ends = {method: interval(bar.successes, bar.runs, method) for method in INTERVALS}
    first = int(10 * min(truth, *(low for low, _ in ends.values()))) / 10

    def column(rate: float) -> int:
        return round((rate - first) / max(1 - first, 0.1) * (room - 1))

    rows: list[Line] = [runs]
    for method, (low, high) in ends.items():
        verb, tone = ("holds", "primary") if low <= truth <= high else ("misses", "error")
        cells = [("█" if column(low) <= x <= column(high) else " ", tone) for x in range(room)]
        cells[column(truth)] = ("┃", "bold accent")
        name = INTERVALS[method].title.ljust(LABEL_WIDTH)
        rows.append([(name, "bold"), *cells, (f" {verb:<6}", tone)])
    tenths = {column(n / 10): f"{n / 10:g}" for n in range(10, round(10 * first) - 1, -1)}
    scale = [("success rate".ljust(LABEL_WIDTH) + ruler(tenths, room), "muted")]
    pointer = ruler({column(truth): f"true {truth:.3f}"}, room)
    return title, [*_spaced(rows, height - 2), [(" " * LABEL_WIDTH + pointer, "accent")], scale]


def _bars_to_judge(frame: Frame, choices: Sequence[int], most: int) -> list[Bar]:
    """Chosen by the question and the last run alone, so that they cannot hint at the answer."""
    # A bisection lists its next size before that has any runs. GARL's bars never change.
    bars = [bar for bar in frame.bars if bar.runs or frame.job.goal.method == "garl"]
    if not bars:
        return []
    if choices:
        middle = (choices[0] + choices[-1]) / 2
    else:
        middle = frame.last.size if frame.last else bars[-1].size
    return sorted(sorted(bars, key=lambda bar: abs(bar.size - middle))[:most])


def _real_runs(bar: Bar) -> str:
    joint = " of " if bar.runs < 100 else "/"
    return f"{bar.successes:,}{joint}{bar.runs:,}" if bar.runs else "none"


def _count(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"


def evidence(moment: Moment, choices: Sequence[int], width: int, height: int) -> Drawing:
    """All that the method knows, and nothing that it has concluded: for a question."""
    frame, goal = moment.frame, moment.frame.job.goal
    title = f"After {counted(frame.run, 'run')}" if frame.run else "Before the first run"
    narrowest = max(COLUMN_WIDTH, 1 + len(_real_runs(Bar(0, frame.run, 0))))
    fitting = max(1, (width - LABEL_WIDTH) // narrowest)
    bars = _bars_to_judge(frame, choices, min(fitting, len(choices) + 2 if choices else 7))
    if not bars:
        return title, [[("No runs yet", "muted")]]
    cell = max(min((width - LABEL_WIDTH) // len(bars), WIDEST_COLUMN), narrowest)

    def row(label: str, cells: Sequence[str], tone: str = "") -> Line:
        return [(label.ljust(LABEL_WIDTH), tone), *((text.rjust(cell), tone) for text in cells)]

    real = [_real_runs(bar) for bar in bars]
    rows = [row("size", [f"{bar.size:,}" for bar in bars], "bold primary")]
    if goal.method == "garl":
        weights = [goal.prior_weight if bar.size in frame.view.sizes else 0 for bar in bars]
        made_up = [w * prior_rate(goal, bar.size) for w, bar in zip(weights, bars, strict=True)]
        successes = [bar.successes + prior for bar, prior in zip(bars, made_up, strict=True)]
        runs = [bar.runs + weight for bar, weight in zip(bars, weights, strict=True)]
        rows += [
            row("real successes", real, "muted"),
            row("prior's successes", [f"{value:,.2f}" for value in made_up], "muted"),
            row("successes in all", [f"{value:,.2f}" for value in successes], "bold"),
            row("runs in all", [_count(value) for value in runs], "bold"),
        ]
    else:
        rows.append(row("successes", real, "bold"))
    if frame.last:
        last = (f"run {frame.run:,}".ljust(LABEL_WIDTH), "")
        words = "succeeded" if frame.last.success else "failed"
        said = (f" {words} at size {frame.last.size:,}", "")
        rows.append([last, _outcome(frame.last.success, 3), said])
    return title, _spaced(rows, height)
