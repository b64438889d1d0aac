"""The steps that bring open contests nearer to a verdict."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import logit

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.contest import Contest, Request
from popsizer.study.run.steps import CellStep

CHEAP_LOW_END = 12  # runs
CHEAP_HIGH_END = 15  # runs for each 1 − p*
FIXED_RUNS = 20
FEW_SUCCESSES = 5
PATIENCE = 5_000  # runs at a fixed size that hardly ever succeeds
SEARCH_RUNS = 11  # With fewer, one lucky success can send the plan far too low.
SEARCH_STEP = 3  # runs
FEWEST_RUNS = 3  # in a step, unless fewer would do
SHARE_OF_PROOF = 0.35  # that one step makes, and at most this share of the runs so far
GROWTH = 0.35
ALIKE_IN_PRICE = 2  # as a factor
LEAST_GROWTH = 0.02  # or a verdict that keeps slipping away would take thousands of rounds
MOST_DOUBT = 0.8  # in n*, as a share of the distance at which its high end is to be proven
TELLING_LOG_ODDS = 1.2  # under the target's: where a run says most about n*


def more_runs(cell: CellResult, count: int) -> CellStep:
    """At the cell's fixed size, or where its own method wants them."""
    total = cell.state.own_runs + count
    return (
        CellStep(schedule=((cell.state.cell.size or 1, total),)) if cell.fixed else CellStep(total)
    )


def grown(cell: CellResult) -> CellStep | None:
    """None if its method has ended."""
    state = cell.state
    if state.error or state.sizing_ended or state.own_runs >= cell.goal.max_runs:
        return None
    return more_runs(cell, max(SEARCH_STEP, int(GROWTH * state.own_runs)))


def needs_own_method(cell: CellResult) -> bool:
    """Until it has a success and a rising curve, there is nothing to plan with."""
    state = cell.state
    if cell.fixed or state.sizing_ended:
        return cell.fixed and not state.runs
    return state.runs < SEARCH_RUNS or state.outlook is None or not cell.costs.success.any()


def step_to_bound(cell: CellResult) -> CellStep | None:
    """A verdict may need only one end of an interval, or none, but a report needs both."""
    state, outlook = cell.state, cell.state.outlook
    if cell.fixed:
        return grown(cell) if state.runs < FIXED_RUNS else None
    own_way = None if state.answer else grown(cell)
    if not (cell.ends and outlook) or state.own_runs >= cell.goal.max_runs:
        return own_way
    low, high = cell.ends
    if high and low > cell.goal.sizes[0]:
        return None
    needed = outlook.runs_for_low if high else outlook.runs_for_high
    fewest = needed.min()
    if not 0 < fewest < (CHEAP_LOW_END if high else CHEAP_HIGH_END / (1 - cell.goal.target)):
        return own_way
    sizes = outlook.sizes[needed <= fewest + 1]
    size, count = (sizes.max(), 1) if high else (sizes.min(), math.ceil(SHARE_OF_PROOF * fewest))
    return CellStep(state.own_runs + count, pin=(int(size), state.own_runs + math.ceil(fewest)))


def steps_to_settle(contests: Iterable[Contest]) -> dict[CellResult, CellStep]:
    """Plain verdicts come first. Of those alike in price, the closest serves the others too."""
    wanted: dict[CellResult, list[tuple[float, Request]]] = defaultdict(list)
    unpriced: list[CellResult] = []
    for contest in contests:
        requests = [each for each in contest.requests or () if each.batch]
        if not requests:
            unpriced += list(filter(_has_yet_to_succeed, contest.cells())) or [
                cell for cell in contest.cells() if not cell.fixed
            ]
        price = sum(each.runs for each in requests) / len(contest.pairs)
        for request in requests:
            wanted[request.cell].append((price, request))
    steps = {cell: grown(cell) for cell in unpriced}
    for cell, priced in wanted.items():
        most = ALIKE_IN_PRICE * min(price for price, _ in priced)
        alike = (request for price, request in priced if price <= most)
        steps[cell] = _step(max(alike, key=lambda request: request.runs))
    return {cell: step for cell, step in steps.items() if step}


def _has_yet_to_succeed(cell: CellResult) -> bool:
    """At a fixed size, each failure raises the least that a success can cost."""
    return cell.fixed and cell.costs.success.sum() < FEW_SUCCESSES and cell.state.runs < PATIENCE


def _is_vague(request: Request) -> bool:
    """Whether n* is too uncertain to tell if the batch is at a size that can be its high end."""
    outlook, batch = request.cell.state.outlook, request.batch
    if not (outlook and batch) or outlook.doubt * outlook.crossing < request.cell.goal.size_step:
        return False
    return 0 < MOST_DOUBT * math.log(batch.size / outlook.crossing) < outlook.doubt


def _step(request: Request) -> CellStep | None:
    cell, _, batch = request
    assert batch is not None
    state, needed = cell.state, math.ceil(batch.runs)
    count = max(FEWEST_RUNS, int(min(SHARE_OF_PROOF * needed, GROWTH * state.runs)))
    done = state.own_runs
    needed = max(needed, int(LEAST_GROWTH * state.runs))
    count = min(max(count, int(LEAST_GROWTH * state.runs)), needed, cell.goal.max_runs - done)
    if count < 1:
        return None
    if state.outlook is None:
        return more_runs(cell, count)
    outlook, size = state.outlook, batch.size
    if _is_vague(request):
        # Runs at a high end say little about n*, and a failure there is dear to win back.
        misses = np.abs(logit(outlook.rates) - logit(cell.goal.target) + TELLING_LOG_ODDS)
        size, needed = int(outlook.sizes[misses.argmin()]), count
    return CellStep(done + count, pin=(size, done + needed))
