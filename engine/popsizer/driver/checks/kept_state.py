"""Finding state that outlives a run, by redoing a run from other state than it began with."""

import math
from functools import partial

from popsizer.driver.checks.patterns import KEEP_NO_STATE
from popsizer.driver.checks.record import LEAST_ALLOWED, SHARE_ALLOWED, CheckRuns
from popsizer.driver.checks.redo import SavedRuns, reproduces
from popsizer.errors import NotIndependent
from popsizer.outcome import Run
from popsizer.text import counted

UNLIKELY = 3e-4  # for an honest GA that seeds itself
SURE_LUCK = 1e-3
STREAK = 20


def check_state(checks: CheckRuns, saved: SavedRuns) -> None:
    """Raises NotIndependent. It also learns whether the GA repeats its runs, for a later resume."""
    record, subject = checks.record, checks.subject
    first_success = next((i for i, run in enumerate(saved.runs) if run.success), len(saved.runs))
    later = saved.runs[first_success:]
    # A hall of fame that outlives the run makes every run succeed after the first that does.
    # Each worker has its own, so with several only the latest runs and smallest size show it.
    latest = [*saved.runs[-STREAK:], *saved.at[min(saved.at)][-1:]]
    if any(len(runs) >= STREAK and all(run.success for run in runs) for runs in (later, latest)):
        if subject.can_run_afresh:
            _redo(checks, saved, saved.most_run[-1], afresh=True)
        elif first_success and all(run.success for run in later):
            order = 1 / math.comb(len(saved.runs), first_success)
            _redo(checks, saved, saved.runs[0], chance=order)
        return
    afresh = subject.can_run_afresh and not subject.runs_in_caller
    # An early run began with as little state as a fresh process has.
    late = set(saved.runs[len(saved.runs) // 2 :] if afresh else saved.runs)
    # One run shows that a GA repeats its details. With only successes to go by, it takes more.
    wanted = 1 if saved.are_detailed else max(1, int(SHARE_ALLOWED * len(saved.runs)))
    if record.luck < 1 and record.runs >= wanted:
        return
    for done, target in enumerate([run for run in saved.rarest_first() if run in late][:wanted]):
        if not record.repeatable or checks.left <= 0 or (done and record.luck <= SURE_LUCK):
            return
        _redo(checks, saved, target, afresh)


def _redo(
    checks: CheckRuns, saved: SavedRuns, target: Run, afresh: bool = False, chance: float = 1.0
) -> None:
    """`chance` is that of what already raised the suspicion."""
    now = checks.redo(target, afresh)
    if reproduces(target, now):
        checks.record.luck *= saved.chance_of(target)
        return
    if afresh and checks.subject.runs_in_caller and now.success == target.success:
        return  # A copy in another process may order a set differently, and so differ in details.
    # A lost success is strong enough a sign to follow up even if the allowance is spent.
    is_lost = afresh and target.success and not now.success
    most = max(checks.left + 1, LEAST_ALLOWED if is_lost else 1)
    found = saved.repeat(target, now, partial(checks.redo, afresh=afresh), most, UNLIKELY / chance)
    if found.chance * chance <= UNLIKELY:
        where = " in a fresh process" if afresh else ""
        raise NotIndependent(
            f"The GA keeps state between runs: {found}, {counted(found.times, 'time')} in a "
            f"row{where}. {KEEP_NO_STATE}"
        )
    checks.record.repeatable = False
