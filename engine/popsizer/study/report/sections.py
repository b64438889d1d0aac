"""The tables and sentences of a comparison."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from popsizer.curves import Logistic
from popsizer.study.analysis.cell_result import AnyCell, CellResult
from popsizer.study.analysis.point import Point
from popsizer.study.analysis.scaling import Scaling
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.document import Section, amount, span, table_of
from popsizer.study.spec.cell import Case
from popsizer.text import counted, size_range

CASE = ("length", "<instance")


def titled(title: str, problem: str) -> str:
    return f"{title}: {problem}" if problem else title


def case_words(case: Case) -> list[str]:
    return [amount(case.length), case.instance or ""]


def by_problem(cells: Sequence[AnyCell]) -> dict[str, list[AnyCell]]:
    """Within a problem, each GA's cells stand together."""
    groups: dict[str, dict[str, list[AnyCell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        groups[cell.problem][cell.ga].append(cell)
    return {name: [c for own in gas.values() for c in own] for name, gas in groups.items()}


def success_words(point: Point | None) -> list[str]:
    return (
        [f"{point.successes}/{point.runs}", span(point.rate_interval, ".2f")] if point else [""] * 2
    )


def expected_words(point: Point | None) -> list[str]:
    expected = point.expected if point else None
    return [amount(expected.value), span(expected.interval)] if expected else [""] * 2


def curve_words(curve: Logistic | None) -> list[str]:
    return [f"{curve.a:.2f}", f"{curve.x0:.2f}"] if curve else [""] * 2


def sizes_section(problem: str, cells: Sequence[CellResult]) -> Section:
    rows = []
    for cell in cells:
        known = cell.ends or (cell.state.sizing and cell.state.sizing.interval)
        sized = [amount(cell.size), size_range(known) if known else ""]
        rows.append(
            [cell.ga, *case_words(cell.case), *sized, *success_words(cell.point), cell.mark]
        )
    columns = ("<GA", *CASE, "n*", "interval", "success", "95% Wilson", "<note")
    return Section(titled("Population sizes", problem), table_of(columns, rows), notes_of(cells))


def notes_of(cells: Sequence[CellResult]) -> list[str]:
    """A note that several cells of one GA share is given once."""
    places: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for cell in cells:
        for note in cell.notes:
            places[cell.ga, note].append(cell)
    return [
        f"{own[0].state.cell}{f' and {len(own) - 1} more' if own[1:] else ''}: {note}"
        for (_, note), own in places.items()
    ]


def effort_section(problem: str, cells: Sequence[CellResult]) -> Section:
    rows = [
        [
            cell.ga + " (!)" * cell.below_target,
            *case_words(cell.case),
            amount(effort.mean),
            "" if effort.sd is None else amount(effort.margin),
            amount(effort.sd),
            amount(effort.median),
            *expected_words(cell.point),
        ]
        for cell in cells
        if (effort := cell.effort)
    ]
    columns = ("<GA", *CASE, "mean", "±", "sd", "median", "expected", "95% interval")
    warning = ["(!) is below the target."] * any(c.below_target and c.effort for c in cells)
    return Section(titled("Evaluations at n*", problem), table_of(columns, rows), warning)


def _p_value(value: float | None) -> str:
    if value is None:
        return ""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def ratios_section(problem: str, comparisons: Sequence[Comparison]) -> Section:
    rows = [
        [
            *case_words(each.case),
            f"{each.first} / {each.second}",
            f"{each.ratio:.3f}",
            span(each.ratio_interval, ".3f"),
            _p_value(each.p_holm),
            _p_value(each.p_holm_at_ends),
            each.winner or "none",
        ]
        for each in comparisons
        if each.ratio is not None
    ]
    columns = (*CASE, "<GAs", "ratio", "95% interval", "p", "p, ends", "<winner")
    return Section(titled("Ratios of mean evaluations", problem), table_of(columns, rows))


def scaling_section(scalings: Sequence[Scaling]) -> Section:
    rows = [
        [
            each.ga,
            each.problem,
            f"{each.evaluations.exponent:z.2f}",
            span(each.evaluations.interval, "z.2f"),
            f"{each.size.exponent:z.2f}",
            span(each.size.interval, "z.2f"),
        ]
        for each in scalings
    ]
    columns = ("<GA", "<problem", "evaluations", "95% interval", "n*", "95% interval")
    return Section("Scaling exponents in the length", table_of(columns, rows))


def fits_section(problem: str, cells: Sequence[CellResult]) -> Section:
    rows = [
        [
            cell.ga,
            *case_words(cell.case),
            amount(len(cell.state.sizing_runs)),
            *curve_words(cell.state.fit),
            *curve_words(cell.state.prior),
        ]
        for cell in cells
        if cell.state.sizing_runs
    ]
    columns = ("<GA", *CASE, "sizing runs", "fit a", "fit x0", "prior a", "prior x0")
    return Section(titled("Sizing runs and logistic fits", problem), table_of(columns, rows))


def verdict_section(comparisons: Sequence[Comparison]) -> Section:
    sentences = [
        f"{each.case}: {each.sentence}" if str(each.case) else each.sentence for each in comparisons
    ]
    nothing = ["No two GAs share a problem and a length, so none are compared."]
    return Section("Verdict", None, [*sentences, *_tallies(comparisons)] or nothing)


def _tallies(comparisons: Sequence[Comparison]) -> list[str]:
    """One sentence for each pair of GAs that met more than once on a problem."""
    winners: dict[tuple[str, ...], Counter[str | None]] = defaultdict(Counter)
    for each in comparisons:
        ending = "" if each.ratio is None else each.winner
        winners[each.case.problem, *sorted((each.first, each.second))][ending] += 1
    sentences = []
    for (problem, *names), wins in winners.items():
        parts = [f"{name} wins {wins[name]}" for name in names if wins[name]]
        parts += [f"{wins[None]} {'has' if wins[None] == 1 else 'have'} no winner"] * (None in wins)
        parts += [f"{wins['']} not compared"] * ("" in wins)
        if wins.total() > 1:
            cases = counted(wins.total(), "case")
            sentences.append(
                f"{' against '.join(names)} on {problem}, {cases}: {', '.join(parts)}."
            )
    return sentences
