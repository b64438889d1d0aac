"""What the study screen says."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.document import amount
from popsizer.study.run.work import CellState
from popsizer.study.spec.cell import Case
from popsizer.text import counted, size_range

HELP = (
    "Each cell is one GA on one problem. It is sized, then measured with fresh seeds at that size "
    "and at both ends of its interval. Every run is saved: leave at any time, and the same study "
    "carries on from there."
)
GLOSSARY = (
    ("~62  run 300", "Being sized: the best guess so far, and the runs done."),
    ("62  2,985", "The size found, and the mean evaluations of its successful runs."),
    ("best", "Needs fewer evaluations than each other GA, even at the least favourable sizes."),
    ("≤5", "Saturated: the smallest size may be enough."),
    ("below target", "Its measured success rate is too low, so it is left out of the verdict."),
)


def winners_of(comparisons: Sequence[Comparison]) -> set[tuple[Case, str]]:
    """The cells that beat every rival on their case."""
    wins = Counter((each.case, each.winner) for each in comparisons)
    rivals: dict[Case, set[str]] = defaultdict(set)
    for each in comparisons:
        if each.ratio is not None:
            rivals[each.case] |= {each.first, each.second}
    return {
        (case, ga) for case, gas in rivals.items() for ga in gas if wins[case, ga] == len(gas) - 1
    }


def under_way(state: CellState) -> str:
    if state.phase == "waiting":
        return f"{state.cell} is waiting for a worker, or for the curve of a shorter length."
    if state.phase == "sizing":
        start = (
            f", starting from the prior a {state.prior.a:.1f}, x0 {state.prior.x0:.1f}"
            if state.prior
            else ""
        )
        return f"{state.cell} is being sized{start}: {counted(state.runs, 'run')} so far."
    return f"{state.cell} has size {state.estimate}, and is being measured there and at the ends."


def finished(cell: CellResult, comparisons: Sequence[Comparison]) -> str:
    facts = []
    if cell.ends:
        facts.append(f"n* {cell.size:,} ({size_range(cell.ends)})")
    if cell.point:
        facts.append(f"{cell.point.successes} of {cell.point.runs} succeeded")
    if cell.effort:
        facts.append(f"{amount(cell.effort.mean)} ± {amount(cell.effort.margin)} evaluations")
    own = [
        c.sentence for c in comparisons if c.case == cell.case and cell.ga in (c.first, c.second)
    ]
    words = [", ".join(facts) + "."] * bool(facts) + (cell.notes or own[:1])
    return f"{cell.state.cell}: {' '.join(words)}"
