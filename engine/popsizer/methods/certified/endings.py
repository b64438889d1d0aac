"""How the certified method ends without an answer. None of these endings is a proof."""

from popsizer.job.goal import Goal
from popsizer.methods.base import Verdict
from popsizer.methods.certified.plan import Step
from popsizer.methods.certified.proofs import shortest_proof
from popsizer.methods.certified.search import Search, best_bar
from popsizer.methods.evidence.falls import evaluation_cap, is_ruled_out, pooled, rate
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.wealth import gain_per_run
from popsizer.methods.reach import REACH, size_in_reach
from popsizer.outcome import Bar
from popsizer.text import counted

SEARCH_RUNS, PROOFS_ALLOWED = 60, 4
HOPEFUL, LONG_PATIENCE = 0.3, 8  # Patience lasts longer while the larger sizes promise this much.
BARREN_RATIO = 32
HUGE_SIZE = 1000
HUGE_RATIO = 16  # to the size at which the rate came near the target
HUGE_ANYWAY = 60_000  # but at least twice that size
HUGE_RUNS_SEEN = 100
HUGE_RUNS_LEFT = 200
CLEAR_PROMISE = 6.0
SCOUT_FAILURES = 2  # at each larger size, before it too counts as part of the plateau
PEAK_RUNS = 4000  # at the top of a hump, before a rate this near the target is left undecided


def without_good_size(fit: Fit) -> Step | Verdict | None:
    """What to do while no size is proven good. None leaves it to the fitted, rising curve."""
    goal, search, fall = fit.goal, Search(fit), fit.fall
    bars = search.bars
    if fit.evidence.low > goal.sizes[-1]:
        return _out_of_range(goal, bars, "")
    if not bars:
        return None
    if fall and (step := search.climb(fall)):
        return _peak_at_target(goal, bars) or step
    cap = evaluation_cap(fit.longest_failures)
    top_is_bad = is_ruled_out(bars[-1], goal.target)
    if cap and bars[-1].size >= cap and not bars[-1].successes:
        cause = f"Its runs stop at about {cap:,} evaluations, so larger sizes cannot do better."
    elif fall and (fall.is_clear or _is_long_past(bars)):
        cause = f"{fall} A limit on evaluations or time can cause this."
    elif top_is_bad and bars[-1].size == goal.sizes[-1]:
        cause = ""
    elif verdict := _levelled_off(fit, bars):
        return _scout(goal, bars[-1]) or verdict
    else:
        is_failing = fall or not pooled(bars).successes
        step = search.glance_back() if is_failing else None
        return step or (search.go_up() if fall or pooled(bars).runs > _patience(fit) else None)
    return search.last_look(fall) or _out_of_range(goal, bars, cause)


def _patience(fit: Fit) -> float:
    """The runs after which the fitted curve is no longer trusted to lead to a good size."""
    runs = SEARCH_RUNS + PROOFS_ALLOWED * shortest_proof(fit)
    (middle,) = fit.quantiles([0.5])
    above = [bar for bar in fit.bars if bar.size > middle]
    is_on_its_way = bool(above) and _promise(fit.goal, pooled(above)) > HOPEFUL
    return runs * (LONG_PATIENCE if is_on_its_way else 1)


def _is_long_past(bars: list[Bar]) -> bool:
    """Whether several runs succeeded, all of them far under the largest size tried."""
    last = max(bar.size for bar in bars if bar.successes or bar is bars[0])
    return pooled(bars).successes >= 3 and bars[-1].size >= BARREN_RATIO * last


def _best_seen(bars: list[Bar]) -> str:
    best = best_bar(bars)
    if not best.successes:
        return "No run succeeded."
    return (
        f"The best was size {best.size:,}, where {best.successes:,} of "
        f"{counted(best.runs, 'run')} succeeded ({rate(best):.0%})."
    )


def _out_of_range(goal: Goal, bars: list[Bar], cause: str) -> Verdict:
    """`cause` says why larger sizes would not help, and is empty if they might."""
    advice = "Try a lower `target`, or a higher limit for the GA."
    if not cause:
        advice = "Try a higher `max_size`, or a lower `target`."
    sentences = [
        f"No size was found that reaches a success rate of {goal.target:g}.",
        f"{counted(sum(bar.runs for bar in bars), 'run')} tried {counted(len(bars), 'size')} "
        f"from {bars[0].size:,} to {bars[-1].size:,}. {_best_seen(bars)}"
        if bars
        else "",
        cause,
        "This is not a proof: good sizes may lie between those tried.",
        advice,
    ]
    estimate = best_bar(bars).size if bars else None
    return Verdict("out_of_range", None, " ".join(filter(None, sentences)), estimate)


def _promise(goal: Goal, bar: Bar) -> float:
    """The log-likelihood ratio in favour of a bar being above the target."""
    return bar.runs * gain_per_run(goal.target, max(rate(bar), goal.target))


def _peak_at_target(goal: Goal, bars: list[Bar]) -> Verdict | None:
    busiest = max(bars, key=lambda bar: bar.runs)
    if busiest.runs < PEAK_RUNS or max(_promise(goal, bar) for bar in bars) > 2:
        return None
    return Verdict(
        "undecided",
        None,
        f"Success rises and then falls with size, and its peak is too near the target of "
        f"{goal.target:g} to tell whether it gets there. {_best_seen(bars)} "
        "Try a lower `target`, or a higher limit for the GA.",
        best_bar(bars).size,
    )


def _scout(goal: Goal, top: Bar) -> Step | None:
    """A size to try before giving up on a plateau, in case it rises again under the ceiling."""
    if top.failures < SCOUT_FAILURES or _promise(goal, top) > 1:
        return Step(top.size, "check")
    larger = min(size_in_reach(goal, top.size), goal.nearest_size(REACH * top.size))
    return Step(larger, "check") if larger > top.size else None


def _is_near(goal: Goal, bar: Bar, evidence_needed: float) -> bool:
    """Whether proving a rate like this one to be under the target would take very many runs."""
    return evidence_needed > HUGE_RUNS_LEFT * gain_per_run(goal.target, min(rate(bar), goal.target))


def _levelled_off(fit: Fit, bars: list[Bar]) -> Verdict | None:
    """Give up on a long plateau just under the target, unless the largest size shows promise."""
    goal, evidence = fit.goal, fit.evidence
    if bars[-1].size < HUGE_SIZE or _promise(goal, bars[-1]) > CLEAR_PROMISE:
        return None
    near = (bar.size for bar in bars if bar.runs >= 10 and _is_near(goal, bar, evidence.threshold))
    if (start := next(near, None)) is None:
        return None
    least = max(HUGE_SIZE, 2 * start, min(HUGE_RATIO * start, HUGE_ANYWAY))
    huge = [bar for bar in bars if bar.size >= least]
    if sum(bar.runs for bar in huge) < HUGE_RUNS_SEEN:
        return None
    seen = pooled(huge)
    if rate(seen) >= goal.target or not _is_near(goal, seen, evidence.threshold):
        return None
    return Verdict(
        "undecided",
        None,
        f"The success rate seems to level off just under the target of {goal.target:g}: it is "
        f"near it at size {start:,}, yet only {seen.successes:,} of {seen.runs:,} runs succeeded "
        f"from size {seen.size:,} to {bars[-1].size:,}. Settling that would take hundreds more "
        f"runs at huge sizes. Try a lower `target`, or "
        f"`max_size={seen.size // 2}` to settle the smaller sizes.",
        estimate=start,
    )
