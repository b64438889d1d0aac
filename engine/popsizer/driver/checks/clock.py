"""Finding a quick GA that seeds from the clock: its results vary only from second to second."""

import math
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from popsizer.driver.checks.patterns import (
    ENOUGH_EVIDENCE,
    USE_THE_SEED,
    all_alike,
    by_outcome,
    by_size,
    evidence_of_cause,
    evidence_of_streaks,
    result_of,
)
from popsizer.driver.checks.record import CheckRuns
from popsizer.driver.checks.redo import SavedRuns, repeats
from popsizer.errors import NotIndependent
from popsizer.grouping import grouped
from popsizer.outcome import Run

QUICK_SECONDS = 0.25  # Such runs share a second of the clock with others.
RUNS_A_SECOND = 8  # More runs in one second tell little more.
SETTLING_SECONDS = 0.05  # A program's clock may lag behind Python's.
MOST_RUNS = 200
UNSETTLED = (
    "Runs that started in the same second always gave the same result. A GA that seeds from the "
    "clock does that too, so nothing is guaranteed. Resume with room for more runs."
)


def check_clock(checks: CheckRuns, saved: SavedRuns) -> None:
    """Raises NotIndependent."""
    runs, second_of = list(saved.runs), checks.subject.second_of
    varied = [here for here in saved.at.values() if not all_alike(here)]
    if checks.record.doubt == UNSETTLED:
        checks.record.doubt = None
    if checks.record.seed_matters or not varied or not _follows_clock(runs, second_of):
        return
    _weigh(runs, second_of)
    # Done again one after the other, two runs that differed would now agree.
    pair = list({result_of(run): run for run in varied[0]}.values())[:2]
    if checks.left >= 2:
        if all(repeats(checks, saved, run) for run in pair):
            checks.record.seed_matters = True
            return
        checks.record.repeatable = False
    elif checks.record.repeatable and checks.record.luck < 1:
        return  # Its runs have repeated so far, and a resume must not alter which ones it does.
    if not checks.session.job.schedule:
        _run_across_seconds(checks, runs, varied[0][0].size)


def _run_across_seconds(checks: CheckRuns, runs: list[Run], near: int) -> None:
    second_of = checks.subject.second_of
    for done in range(MOST_RUNS):
        if not checks.can_add_run:
            break
        if done % RUNS_A_SECOND == 0:
            size = _most_uncertain(runs, near)
            if done and second_of.get(runs[-RUNS_A_SECOND].seed or 0) == int(time.time()):
                time.sleep(1 + SETTLING_SECONDS - time.time() % 1)
        runs.append(checks.add_run(size))
        if not _follows_clock(runs, second_of):
            checks.record.seed_matters = True
            return
        _weigh(runs, second_of)
    checks.record.doubt = UNSETTLED


def _follows_clock(runs: Sequence[Run], second_of: Mapping[int, int]) -> bool:
    timed = [run for run in runs if run.seed in second_of]
    if 2 * len(timed) < len(runs) or fmean(run.seconds for run in runs) > QUICK_SECONDS:
        return False
    groups = grouped(timed, lambda run: (run.size, second_of[run.seed or 0]))
    return all(map(all_alike, groups.values()))


def _most_uncertain(runs: Sequence[Run], near: int) -> int:
    """The size, not far below `near`, whose success rate seems closest to a half."""
    rates = {
        size: (sum(run.success for run in here) + 1) / (len(here) + 2)
        for size, here in by_size(runs).items()
        if 2 * size > near
    }
    return min(rates, key=lambda size: (abs(rates[size] - 0.5), abs(math.log(size / near))))


def _weigh(runs: Sequence[Run], second_of: Mapping[int, int]) -> None:
    def second(seed: int | None) -> int:
        return second_of.get(seed or 0, -(seed or 0))

    sizes = by_size(runs).values()
    alike = [[(run.seed or 0, result_of(run)) for run in runs] for runs in by_outcome(sizes)]
    evidence = evidence_of_cause(alike, second)
    for here in sizes:
        in_turn = sorted(here, key=lambda run: second(run.seed))
        copying = [0, *(second(a.seed) == second(b.seed) for a, b in pairwise(in_turn))]
        evidence += evidence_of_streaks([run.success for run in in_turn], copying)
    if evidence > ENOUGH_EVIDENCE:
        raise NotIndependent(
            "The GA seems to seed from the clock: runs that start in the same second give the same "
            f"result, whatever their seed. {USE_THE_SEED}"
        )
