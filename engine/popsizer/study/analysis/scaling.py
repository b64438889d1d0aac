"""How each GA's cost and n* grow with the length of a problem."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from popsizer.stats.effort import Estimate
from popsizer.stats.fits import PowerLaw, fit_power_law
from popsizer.study.analysis.summary import Summary


class Scaling(NamedTuple):
    ga: str
    problem: str
    lengths: tuple[int, ...]
    evaluations: PowerLaw  # of the study's cost; the expected cost, if any GA is not sized
    size: PowerLaw | None

    def to_json(self) -> dict[str, Any]:
        return {
            "ga": self.ga,
            "problem": self.problem,
            "lengths": self.lengths,
            "exponent": self.evaluations.exponent,
            "interval": self.evaluations.interval,
            "size_exponent": self.size and self.size.exponent,
            "size_interval": self.size and self.size.interval,
        }


def scalings_of(summaries: Sequence[Summary]) -> list[Scaling]:
    """One for each GA and problem with a cost at two lengths or more."""
    costs: dict[tuple[str, str], dict[int, Estimate]] = defaultdict(dict)
    sizes: dict[tuple[str, str], dict[int, Estimate]] = defaultdict(dict)
    any_fixed = any(each.fixed for each in summaries)
    for each in summaries:
        cost, length = each.expected if any_fixed else each.cost, each.case.length
        if length and cost and cost.interval and not all(cell.held_up for cell in each.cells):
            costs[each.ga, each.case.problem][length] = cost
            if each.size:
                sizes[each.ga, each.case.problem][length] = each.size
    return [
        Scaling(*series, tuple(sorted(own)), law, _power_law(sizes[series]))
        for series, own in costs.items()
        if (law := _power_law(own))
    ]


def _power_law(by_length: Mapping[int, Estimate]) -> PowerLaw | None:
    if len(by_length) < 2:
        return None
    return fit_power_law(list(by_length), *zip(*by_length.values(), strict=True))
