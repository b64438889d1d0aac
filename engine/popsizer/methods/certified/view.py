"""What the certified method shows: the sentence for each run, its two gauges and its curve."""

import numpy as np

from popsizer.methods.base import Verdict
from popsizer.methods.certified.plan import Step
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.view import Claim, Column, Gauge, Proof, RateCurve, View
from popsizer.methods.wording import proven_words
from popsizer.text import size_range

CURVE_POINTS = 30  # round the estimate, where the curve bends, and as many over all the bars


def reason(knowledge: Knowledge, step: Step, narrowed: bool) -> str:
    if not knowledge.runs:
        where = "where the prior puts n*" if knowledge.goal.prior else "as small runs are cheap"
        return f"Starting at size {step.size:,}, {where}."
    result = f"That proves that {proven_words(knowledge.interval())}. " if narrowed else ""
    return f"{result}Next is size {step.size:,}, {_purpose(knowledge, step)}."


def _purpose(knowledge: Knowledge, step: Step) -> str:
    if step.purpose == "check":
        if knowledge.fit.fall:
            return "to find the best size, as larger ones seem to do worse"
        return "to check for a good size that the search has missed"
    if step.purpose != "locate":
        done = _claim(knowledge, step.size, step.purpose == "large enough").progress
        return f"to prove that it is {step.purpose} ({_percent(done)} proven)"
    if likely := knowledge.likely_range():
        return f"to locate n*, which is likely {size_range(likely)}"
    return "as no run has succeeded yet"


def _percent(share: float) -> str:
    """Rounded down, so that 100% is said only of a finished proof."""
    return f"{int(100 * share)}%"


def _claim(knowledge: Knowledge, size: int, large_enough: bool) -> Claim:
    evidence = knowledge.evidence
    if size >= evidence.high if large_enough else size < evidence.low:
        return Claim(size, large_enough, 1.0)
    missing = evidence.missing([size])[large_enough][0]
    return Claim(size, large_enough, min(max(1 - missing / evidence.threshold, 0.0), 0.99))


def _claims(knowledge: Knowledge, step: Step | Verdict) -> tuple[Claim, ...]:
    if isinstance(step, Verdict) or step.purpose in ("locate", "check"):
        return ()
    return (_claim(knowledge, step.size, step.purpose == "large enough"),)


def gauges(knowledge: Knowledge, step: Step | Verdict) -> tuple[Gauge, Gauge]:
    """For each end, the proof that is under way, or else the last one finished."""
    goal, (low, high) = knowledge.goal, knowledge.interval()
    claims = {claim.large_enough: claim for claim in _claims(knowledge, step)}
    if low > goal.sizes[0]:
        claims.setdefault(False, Claim(low - goal.size_step, False, 1.0))
    if high:
        claims.setdefault(True, Claim(high, True, 1.0))
    return _gauge("low end", claims.get(False)), _gauge("high end", claims.get(True))


def _gauge(name: str, claim: Claim | None) -> Gauge:
    if claim is None:
        return Gauge(name, 0.0, 1.0, 1.0, "nothing is proven yet")
    statement = f"{claim.size:,} is {'large enough' if claim.large_enough else 'too small'}"
    state = "proven" if claim.progress == 1 else f"{_percent(claim.progress)} proven"
    return Gauge(name, claim.progress, 1.0, 1.0, f"{statement}: {state}")


def view(
    knowledge: Knowledge,
    step: Step | Verdict,
    estimate: int,
    progress: float,
    narrowings: list[tuple[int, tuple[int, int | None]]],
) -> View:
    fit, (low, high) = knowledge.fit, knowledge.interval()
    next_sizes = (step.size,) if isinstance(step, Step) else ()
    sizes = sorted({*knowledge.counts, *next_sizes}) or [estimate]
    spread = np.union1d(
        np.linspace(0.6 * estimate, 1.4 * estimate, CURVE_POINTS),
        np.geomspace(sizes[0] / 2, sizes[-1] * 1.25, CURVE_POINTS),
    )
    # The fit describes only the rising side of a hump.
    sizes, points = (
        [size for size in each if not fit.is_past_hump(size)] for each in (sizes, spread.tolist())
    )
    fitted = fit.posterior.mean_rates
    claims = _claims(knowledge, step)
    is_check = isinstance(step, Step) and step.purpose == "check"
    is_search = isinstance(step, Step) and step.purpose == "locate"
    return View(
        sizes=next_sizes,
        columns=(Column("rate", dict(zip(sizes, fitted(sizes), strict=True)), name="fitted"),),
        curves=(RateCurve("fit", tuple(zip(points, fitted(points), strict=True))),),
        bracket=(low, high or max(low, knowledge.goal.sizes[-1])),
        decisions=tuple(f"Run {run:,}: {proven_words(interval)}" for run, interval in narrowings),
        why=Proof(progress, "check" if is_check else "search" if is_search else "prove", claims),
    )
