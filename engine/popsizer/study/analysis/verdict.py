"""A contest's outcome as plain values and a sentence, and the GAs of a case in order."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from popsizer.stats.effort import Estimate
from popsizer.study.analysis.contest import Contest, Standing
from popsizer.study.analysis.costs import Measure
from popsizer.study.analysis.summary import Summary
from popsizer.study.spec.cell import Case, Study
from popsizer.text import counted

DETOURS = 1.3  # a verdict takes this much more than its cheapest plan, as n* is not known


@dataclass(frozen=True)
class Comparison:
    """Two GAs on one case. `first` seems the cheaper; ratios are first / second, at the true n*."""

    case: Case
    first: str
    second: str
    measure: Measure
    outcome: Standing
    ratio: float | None = None
    ratio_interval: tuple[float, float] | None = None
    winner: str | None = None
    instances: int | None = None  # where the ratio is a geometric mean over instances
    first_cheaper_on: int | None = None  # of those, by the estimates
    runs_to_settle: int | None = None
    seconds_to_settle: float | None = None  # on one worker
    sentence: str = ""

    def to_json(self) -> dict[str, Any]:
        values = asdict(self)
        # Timings differ from one run of a study to the next, and its files should not.
        del values["case"], values["seconds_to_settle"]
        return self.case._asdict() | values


def comparison_of(contest: Contest, study: Study) -> Comparison:
    names, ratio = (contest.first.ga, contest.second.ga), contest.ratio
    found = Comparison(contest.case, *names, contest.measure, contest.standing, *(ratio or ()))
    if found.outcome == "winner":
        found = replace(found, winner=found.first)
    if ratio and contest.pairs[0][0].instance:
        cheaper = sum(each < 0 for each in contest.log_ratios)
        found = replace(found, instances=len(contest.pairs), first_cheaper_on=cheaper)
    if price := contest.runs_to_settle:
        seconds = sum(runs * cell.state.cost_of_run("seconds") for cell, runs in price.items())
        runs = math.ceil(float(f"{DETOURS * sum(price.values()):.2g}"))
        found = replace(found, runs_to_settle=runs, seconds_to_settle=DETOURS * seconds)
    return replace(found, sentence=" ".join(_sentences(found, contest, study)))


def _sentences(found: Comparison, contest: Contest, study: Study) -> list[str]:
    first, second = found.first, found.second
    if found.outcome == "not_compared":
        cells = (cell for pair in contest.left_out for cell in pair)
        causes = {cell.ga: f"{cell.ga} {why}" for cell in cells if (why := contest.obstacle(cell))}
        return [f"{first} and {second} are not compared: {'; '.join(causes.values())}."]
    if found.ratio is None:
        return [f"{first} and {second} have too few runs to be compared."]
    cost = f"expected {study.cost}" if found.measure == "expected" else study.cost
    times = f"{found.ratio:.3g} times as many"
    if found.ratio_interval:
        times += " ({:.3g} to {:.3g})".format(*found.ratio_interval)
    if found.winner:
        said = [f"{first} needs fewer {cost} than {second}: {times}.", *_reversal(contest)]
    elif found.outcome == "within_margin":
        margin = f"{100 * study.margin:.3g}%"
        said = [f"{first} and {second} need the same {cost} to within {margin}: {times}."]
    else:
        said = [f"No winner between {first} and {second}: {first} seems to need {times} {cost}."]
        said += _advice(found, contest, study)
    if found.instances:
        said.append(
            f"That is the geometric mean over {counted(found.instances, 'instance')}; "
            f"{first} seems cheaper on {found.first_cheaper_on:,}."
        )
    if contest.left_out:
        said.append(f"It leaves out {len(contest.left_out):,} where a GA has no figure.")
    return said


def _reversal(contest: Contest) -> list[str]:
    """The mean is over successful runs, and a GA's failures may be what costs most."""
    mine, theirs = contest.first.expected, contest.second.expected
    if contest.measure == "mean" and mine and theirs and mine.value > theirs.value:
        return [f"With failed runs counted, it took {mine.value / theirs.value:.3g} times as many."]
    return []


def _advice(found: Comparison, contest: Contest, study: Study) -> list[str]:
    if found.runs_to_settle:
        price = f"about {counted(found.runs_to_settle, 'more run')}"
        if study.until != "verdict":
            return [f'With until = "verdict", {price} should settle it.']
        return [f"It should be settled by {price}."]
    if held := next((cell for _, cell in contest.pairs if cell.held_up), None):
        return [
            f"But {found.second} may need fewer under its smallest size, {held.goal.sizes[0]}. "
            "A lower min_size or size_step might settle it."
        ]
    return []


class Place(NamedTuple):
    rank: int  # by the estimates; only `beats` and `beaten_by` are proven
    summary: Summary
    cost: Estimate
    beats: int
    beaten_by: int


class Ranking(NamedTuple):
    """The GAs that have a cost on one case, the cheapest first."""

    case: Case
    measure: Measure
    places: list[Place]

    def to_json(self) -> dict[str, Any]:
        places = [
            {"rank": rank, "ga": summary.ga, "params": dict(summary.params), "cost": cost.value}
            | {"cost_interval": cost.interval, "beats": beats, "beaten_by": beaten_by}
            for rank, summary, cost, beats, beaten_by in self.places
        ]
        return self.case._asdict() | {"measure": self.measure, "places": places}


def rankings_of(summaries: Sequence[Summary], contests: Sequence[Contest]) -> list[Ranking]:
    decided = [each for each in contests if each.standing == "winner"]
    wins = Counter((each.case, each.first.ga) for each in decided)
    losses = Counter((each.case, each.second.ga) for each in decided)
    by_case: dict[Case, list[Summary]] = defaultdict(list)
    for summary in summaries:
        by_case[summary.case].append(summary)
    rankings = []
    for case, rivals in by_case.items():
        restarts = any(each.fixed for each in rivals)
        costs = {s: cost for s in rivals if (cost := s.expected if restarts else s.cost)}
        places = [
            Place(rank, each, costs[each], wins[case, each.ga], losses[case, each.ga])
            for rank, each in enumerate(sorted(costs, key=lambda s: costs[s].value), start=1)
        ]
        if len(places) > 1:
            rankings.append(Ranking(case, "expected" if restarts else "mean", places))
    return rankings
