"""What the figures of a comparison show."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from popsizer.curves import Logistic
from popsizer.outcome import Bar
from popsizer.stats.fits import PowerLaw
from popsizer.stats.intervals import interval
from popsizer.study.analysis.cell_result import AnyCell, CellResult
from popsizer.study.analysis.scaling import scalings_of
from popsizer.study.report.document import Dot, Figure, Series
from popsizer.study.report.sections import by_problem, titled
from popsizer.study.run.folder import slug

MOST_CURVES = 8
FEWEST_RUNS_SHOWN = 5
CURVE_POINTS = 120


def figures_of(cells: Sequence[CellResult]) -> list[Figure]:
    """For each problem: evaluations by length, n* by length, and the fitted curves."""
    return [
        numbered(figure, number, problem)
        for number, (problem, own) in enumerate(by_problem(cells).items(), start=1)
        for draw in (effort_figure, size_figure, fits_figure)
        if (figure := draw(problem, own)).series
    ]


def numbered(figure: Figure, number: int, problem: str) -> Figure:
    """The number keeps the files of two problems apart where their names differ only in signs."""
    return figure._replace(name=f"{figure.name}-{number}-{slug(problem)}".rstrip("-"))


def effort_figure(problem: str, cells: Sequence[CellResult]) -> Figure:
    series = _by_length(cells, _effort_dot, {s.ga: s.evaluations for s in scalings_of(cells)})
    title = titled("Evaluations by length", problem)
    return Figure("evaluations", title, "length", "mean evaluations at n*", series, True, True)


def size_figure(problem: str, cells: Sequence[CellResult]) -> Figure:
    series = _by_length(cells, _size_dot, {s.ga: s.size for s in scalings_of(cells)})
    title = titled("Sizes by length", problem)
    return Figure("sizes", title, "length", "population size n*", series, True, True)


def first_curves(cells: list[AnyCell], problem: str) -> tuple[list[AnyCell], str]:
    """As many as one figure can show, and words for its title that admit it."""
    if len(cells) <= MOST_CURVES:
        return cells, problem
    return cells[:MOST_CURVES], f"{problem} (first {MOST_CURVES} of {len(cells)})".strip()


def fits_figure(problem: str, cells: Sequence[CellResult]) -> Figure:
    fitted, subject = first_curves([cell for cell in cells if cell.state.fit], problem)
    curves = [
        curve_series(short_name(cell), cell.state.sizing.bars, cell.state.fit)
        for cell in fitted
        if cell.state.sizing
    ]
    return success_figure("fits", subject, curves, cells[0].goal.target if cells else None)


def short_name(cell: CellResult) -> str:
    return " ".join(str(part) for part in (cell.ga, cell.length, cell.instance) if part)


def _effort_dot(cell: CellResult) -> Dot | None:
    effort = cell.effort
    return Dot(cell.length or 0, effort.mean, effort.interval) if effort and effort.mean else None


def _size_dot(cell: CellResult) -> Dot | None:
    if not (cell.size and cell.ends):
        return None
    return Dot(cell.length or 0, cell.size, (cell.ends[0], cell.ends[1] or cell.goal.max_size))


def _by_length(
    cells: Sequence[CellResult],
    dot_of: Callable[[CellResult], Dot | None],
    laws: dict[str, PowerLaw],
) -> list[Series]:
    dots: dict[str, tuple[list[Dot], list[Dot]]] = defaultdict(lambda: ([], []))
    for cell in cells:
        if cell.length and (dot := dot_of(cell)):
            dots[cell.ga][cell.below_target].append(dot)
    series = []
    for ga, (sound, doubtful) in dots.items():
        if law := laws.get(ga):
            line = [(end.x, law.at(end.x)) for end in (min(sound), max(sound))]
            series.append(Series(ga, sound, line, doubtful, f"exponent {law.exponent:z.2f}"))
        else:
            series.append(Series(ga, sound, (), doubtful))
    return series


def curve_series(name: str, bars: Sequence[Bar], fit: Logistic | None) -> Series:
    """The success rate at each size that has enough runs to show one, and the fitted curve."""
    dots = [
        Dot(bar.size, bar.successes / bar.runs, interval(bar.successes, bar.runs))
        for bar in bars
        if bar.runs >= min(FEWEST_RUNS_SHOWN, max(other.runs for other in bars))
    ]
    if fit is None:
        return Series(name, dots)
    first = max(0.0, min(dots[0].x, fit.size_at(0.01)))
    last = max(dots[-1].x, min(fit.size_at(0.995), 2 * dots[-1].x))
    sizes = [first + (last - first) * step / CURVE_POINTS for step in range(CURVE_POINTS + 1)]
    line = [(size, fit.rate(size)) for size in sizes]
    return Series(name, dots, line, detail=f"a {fit.a:.2f}, x0 {fit.x0:.1f}")


def success_figure(
    name: str, problem: str, series: Sequence[Series], target: float | None
) -> Figure:
    title = titled("Success rate by size", problem)
    return Figure(name, title, "population size", "success rate", series, level=target)
