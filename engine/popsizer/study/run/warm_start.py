"""Longer problems start from a success curve that is extrapolated from the shorter ones'."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from popsizer.curves import Logistic
from popsizer.job.methods import METHODS
from popsizer.methods.evidence.shapes import USUAL_SLOPE
from popsizer.stats.fits import extrapolate
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.run.steps import CellStep, Round
from popsizer.study.spec.pairing import GOAL_KEYS

STARTED_PER_NEW = 4  # a long series starts several lengths at once, or it would take many rounds


def _starts_warm(cell: CellResult) -> bool:
    takes_prior = GOAL_KEYS["prior"].applies_to(cell.goal.method) and not cell.goal.prior
    return takes_prior and bool(cell.length) and not (cell.fixed or cell.instance)


def warm_started(steps: Mapping[CellResult, CellStep], cells: Sequence[CellResult]) -> Round:
    """A cell's first step waits for that of the shorter lengths, and gets its prior from them."""
    series: dict[tuple[str, str], list[CellResult]] = defaultdict(list)
    for cell in sorted(filter(_starts_warm, cells), key=lambda cell: cell.length or 0):
        series[cell.ga, cell.problem].append(cell)
    changed: Round = dict(steps)
    for own in series.values():
        new = [cell for cell in own if cell in steps and not cell.state.sizing]
        started = [cell for cell in own if cell.state.sizing]
        changed.update(dict.fromkeys(new))
        for cell in new[: max(1, len(started) // STARTED_PER_NEW)]:
            changed[cell] = steps[cell]._replace(prior=_prior(cell, started))
    return changed


def _curve(cell: CellResult) -> Logistic | None:
    """A coarse sizing tells where its curve crosses the target, but hardly how steep it is."""
    state = cell.state
    if not METHODS[cell.goal.method].proves or state.fit is None or not state.estimate:
        return state.fit
    width = state.estimate / USUAL_SLOPE
    return Logistic(width, state.estimate - Logistic(width, 0).size_at(cell.goal.target))


def _prior(cell: CellResult, started: Sequence[CellResult]) -> str | None:
    length = cell.length or 0
    shorter = {other.length or 0: other for other in started if (other.length or 0) < length}
    fits = {at: curve for at, other in shorter.items() if (curve := _curve(other))}
    prior = extrapolate(fits, length, cell.goal.target)
    return str(prior) if prior and max(prior) < cell.goal.max_size else None
