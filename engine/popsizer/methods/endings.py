"""How the certified method ends without an answer: falling success, a plateau, or the ceiling."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from popsizer.job.goal import Goal
from popsizer.methods.base import Verdict
from popsizer.methods.evidence.wealth import Evidence, gain_per_run
from popsizer.methods.reach import FIRST_SIZE, REACH, size_in_reach, smallest_safe_size
from popsizer.outcome import Bar

ASSUMPTION = "assumes that success never falls as size grows"

CLEAR_FALL = math.log(10_000)
CLEARLY_LARGER = 1.5
PROBE_RUNS = 40  # at any one size
PROBE_GAP = 1.3  # the widest ratio left between a size that stands out and its neighbours
BARREN_GAP = 1.6  # and between the cheap sizes past the last success
SKIPPED_GAP = 2.5  # and between any two, where none has succeeded
CHEAP_SHARE = 1 / 8  # of the ceiling

HUGE_SIZE = 1000
HUGE_RATIO = 16  # to the size at which the rate came near the target
HUGE_ANYWAY = 60_000  # but at least twice that size
HUGE_RUNS_SEEN = 100
HUGE_RUNS_LEFT = 200
CLEAR_PROMISE = 6.0
SCOUT_FAILURES = 2  # at each larger size, before it too counts as part of the plateau


class Fall(NamedTuple):
    """A bar that did better than the larger sizes, pooled from `larger.size` up."""

    peak: Bar
    larger: Bar

    def evidence(self) -> float:
        """The log of an e-value against the two having one rate, which holds at any time."""
        both = _pool([self.peak, self.larger])
        best_fit = sum(n * math.log(n / both.runs) for n in (both.successes, both.failures))
        return _log_marginal(self.peak) + _log_marginal(self.larger) - best_fit


def _rate(bar: Bar) -> float:
    return bar.successes / bar.runs


def _pool(bars: list[Bar]) -> Bar:
    return Bar(bars[0].size, sum(b.successes for b in bars), sum(b.failures for b in bars))


def _log_marginal(bar: Bar) -> float:
    """The log-probability of a bar's outcomes under Jeffreys' prior."""
    beta = math.lgamma(bar.successes + 0.5) + math.lgamma(bar.failures + 0.5)
    return beta - math.lgamma(bar.runs + 1) - math.log(math.pi)


def falls(bars: list[Bar]) -> Iterator[Fall]:
    sizes = [bar.size for bar in bars]
    successes = list(accumulate(bar.successes for bar in reversed(bars)))[::-1]
    failures = list(accumulate(bar.failures for bar in reversed(bars)))[::-1]
    for peak in bars[:-1]:
        first = min(bisect_left(sizes, CLEARLY_LARGER * peak.size), len(bars) - 1)
        if peak.successes * failures[first] > successes[first] * peak.failures:
            yield Fall(peak, Bar(sizes[first], successes[first], failures[first]))


def not_monotone(bars: list[Bar]) -> Verdict | None:
    fall = max(falls(bars), key=Fall.evidence, default=None)
    if fall is None or fall.evidence() < CLEAR_FALL:
        return None
    peak, larger = fall
    ceiling = round(math.sqrt(peak.size * larger.size))  # n* may lie a little past the peak's size
    return Verdict(
        "not_monotone",
        None,
        f"Success falls as size grows: {peak.successes:,} of {peak.runs:,} runs succeeded at size "
        f"{peak.size:,}, but {larger.successes:,} of {larger.runs:,} from size {larger.size:,} up. "
        f"The interval {ASSUMPTION}, so it does not hold. An evaluation budget can cause this: "
        f"raise it, or start a new session with `max_size={ceiling}`.",
        estimate=peak.size,
    )


def next_probe(goal: Goal, bars: list[Bar]) -> int | None:
    """A size to try before giving up, in case the search has jumped over a hump."""
    sizes = [bar.size for bar in bars]
    smallest = smallest_safe_size(goal, {bar.size: (bar.successes, bar.failures) for bar in bars})
    gaps = list(pairwise([smallest - 1, *sizes]))
    stark = [fall for fall in falls(bars) if _rate(fall.peak) > 2 * _rate(fall.larger)]
    stark.sort(key=lambda fall: -fall.peak.successes / (fall.peak.runs + 1))
    for peak, larger in stark:
        if size := _fill_gap(goal, (gap for gap in gaps if peak.size in gap), PROBE_GAP):
            return size
        if peak.runs < PROBE_RUNS and _rate(peak) > goal.target / 5:
            if peak.runs <= larger.runs:
                return peak.size
            return min((bar for bar in bars if bar.size >= larger.size), key=_rate).size
    barren = max((bar.size for bar in bars if bar.successes), default=0)
    cheap = [size for size in sizes if barren <= size <= CHEAP_SHARE * goal.sizes[-1]]
    size = _fill_gap(goal, pairwise(cheap), BARREN_GAP)
    return size if size or barren else _skipped(goal, sizes)


def _skipped(goal: Goal, sizes: list[int]) -> int | None:
    """One of the small sizes that a prior or another method has leapt over."""
    first = goal.nearest_size(FIRST_SIZE)
    if sizes and sizes[0] > SKIPPED_GAP * first:
        return first
    return _fill_gap(goal, pairwise(sizes), SKIPPED_GAP)


def _fill_gap(goal: Goal, gaps: Iterable[tuple[int, int]], widest: float) -> int | None:
    """The middle of the first gap whose ends are too far apart."""
    for left, right in gaps:
        middle = goal.nearest_size(math.sqrt(left * right))
        if right > widest * left and left < middle < right:
            return middle
    return None


def out_of_range(goal: Goal, bars: list[Bar]) -> Verdict:
    ceiling = goal.sizes[-1]
    seen = ""
    if bars:
        top = bars[-1]
        seen = f" ({top.successes:,} of {top.runs:,} runs succeeded at size {top.size:,})"
    return Verdict(
        "out_of_range",
        None,
        f"No size up to {ceiling:,} reaches a success rate of {goal.target:g}{seen}. "
        f"This {ASSUMPTION}: under an evaluation budget, a narrow range of good sizes can be "
        "missed. Resume with a higher `max_size`, or start a new session with a lower `target` "
        "or a larger budget for the GA.",
    )


def _promise(goal: Goal, bar: Bar) -> float:
    """The log-likelihood ratio in favour of a bar being above the target."""
    return bar.runs * gain_per_run(goal.target, max(_rate(bar), goal.target))


def next_scout(goal: Goal, top: Bar) -> int | None:
    """A size to try before giving up on a plateau, in case it rises again under the ceiling."""
    if top.failures < SCOUT_FAILURES or _promise(goal, top) > 1:
        return top.size
    larger = min(size_in_reach(goal, top.size), goal.nearest_size(REACH * top.size))
    return larger if larger > top.size else None


def _is_near(goal: Goal, bar: Bar, evidence_needed: float) -> bool:
    """Whether proving a rate like this one to be under the target would take very many runs."""
    return evidence_needed > HUGE_RUNS_LEFT * gain_per_run(
        goal.target, min(_rate(bar), goal.target)
    )


def levelled_off(goal: Goal, evidence: Evidence, bars: list[Bar]) -> Verdict | None:
    """Give up on a long plateau just under the target, unless the largest size shows promise."""
    if not bars or bars[-1].size < HUGE_SIZE or _promise(goal, bars[-1]) > CLEAR_PROMISE:
        return None
    near = (bar.size for bar in bars if bar.runs >= 10 and _is_near(goal, bar, evidence.threshold))
    if (start := next(near, None)) is None:
        return None
    least = max(HUGE_SIZE, 2 * start, min(HUGE_RATIO * start, HUGE_ANYWAY))
    huge = [bar for bar in bars if bar.size >= least]
    if sum(bar.runs for bar in huge) < HUGE_RUNS_SEEN or evidence.against_high > 1:
        return None
    seen, needed = _pool(huge), evidence.threshold - evidence.against(goal.sizes[-1])
    if _rate(seen) >= goal.target or not _is_near(goal, seen, needed):
        return None
    return Verdict(
        "undecided",
        None,
        f"The success rate seems to level off just under the target of {goal.target:g}: it is "
        f"near it at size {start:,}, yet only {seen.successes:,} of {seen.runs:,} runs succeeded "
        f"from size {seen.size:,} to {bars[-1].size:,}. Proving that would take hundreds more "
        f"runs at huge sizes. The interval {ASSUMPTION}. Start a new session with a lower "
        f"`target`, or resume with `max_size={seen.size // 2}` to settle the smaller sizes.",
        estimate=goal.nearest_size(max(start, evidence.interval(goal.sizes)[0])),
    )
