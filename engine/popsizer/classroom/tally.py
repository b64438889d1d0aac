"""What many sizings of one simulated job add up to."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median
from typing import Any, NamedTuple

from popsizer.classroom.truth import CONCLUSIONS, is_right
from popsizer.job import Job
from popsizer.stats.intervals import interval


class Sizing(NamedTuple):
    """How one repeat ended. `popsizer size` with this seed does the same again."""

    seed: int
    status: str
    size: int | None
    runs: int


class Spread(NamedTuple):
    """A percentile is a value that occurred and that at least its share did not pass."""

    mean: float
    median: float
    p90: int
    p99: int
    max: int


def spread(values: list[int]) -> Spread | None:
    if not values:
        return None
    ordered = sorted(values)
    p90, p99 = (ordered[math.ceil(percent * len(ordered) / 100) - 1] for percent in (90, 99))
    return Spread(fmean(ordered), median(ordered), p90, p99, ordered[-1])


@dataclass(frozen=True)
class Tally:
    job: Job
    true_size: int | None  # None where no allowed size reaches the target
    sizings: tuple[Sizing, ...]

    @cached_property
    def answers(self) -> list[int]:
        return [sizing.size for sizing in self.sizings if sizing.size is not None]

    @property
    def mean_answer(self) -> float | None:
        return fmean(self.answers) if self.answers else None

    @cached_property
    def runs(self) -> Spread | None:
        """Over all sizings: an unfinished one counts the runs that it spent."""
        return spread([sizing.runs for sizing in self.sizings])

    @cached_property
    def statuses(self) -> Counter[str]:
        return Counter(sizing.status for sizing in self.sizings)

    @property
    def concluded(self) -> int:
        return sum(self.statuses[status] for status in CONCLUSIONS)

    @property
    def unfinished(self) -> int:
        """Sizings that claimed nothing about n*, and so are neither right nor wrong."""
        return len(self.sizings) - self.concluded

    @cached_property
    def wrong(self) -> int:
        return sum(
            not is_right(self.job.goal, self.true_size, sizing.size)
            for sizing in self.sizings
            if sizing.status in CONCLUSIONS
        )

    @property
    def error_rate(self) -> float | None:
        return self.wrong / self.concluded if self.concluded else None

    @property
    def error_interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        return interval(self.wrong, self.concluded)

    def truth_words(self) -> str:
        return f"n* is {self.true_size:,}" if self.true_size else "n* is above the ceiling"

    def runs_words(self) -> str:
        if (runs := self.runs) is None:
            return ""
        # A sizing that ended undecided would have needed more runs than it had.
        spent = (sizing.runs for sizing in self.sizings if sizing.status == "undecided")
        cut = min(spent, default=math.inf)
        middle, p90, p99, most = (f"{n:,.0f}" + "+" * (n >= cut) for n in runs[1:])
        mean = f"{runs.mean:,.0f}" + "+" * (cut < math.inf)
        return f"median {middle}, mean {mean}; 90th percentile {p90}, 99th {p99}, most {most}"

    def answer_words(self) -> str:
        if not self.answers:
            return ""
        low, high = min(self.answers), max(self.answers)
        if low == high:
            return f"always {low:,}"
        return f"mean {self.mean_answer:,.1f}, from {low:,} to {high:,}"

    def unfinished_words(self) -> str:
        causes = {"undecided": "undecided", "not_monotone": "not monotone"}
        counts = [
            f"{self.statuses[k]:,} {words}" for k, words in causes.items() if self.statuses[k]
        ]
        return f"{' and '.join(counts)}: neither right nor wrong" if counts else ""

    def error_words(self) -> str:
        """The error rate against δ."""
        if self.error_rate is None:
            return "no sizing has reached a conclusion"
        (low, high), delta = self.error_interval, self.job.goal.delta
        side = "below" if high < delta else "above" if low > delta else "spanning"
        return (
            f"{self.wrong:,} of {self.concluded:,} wrong: {self.error_rate:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}), {side} δ = {100 * delta:g}%"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "curve": self.job.subject.curve,
            "method": self.job.goal.method,
            "seed": self.job.seed,
            "true_size": self.true_size,
            "repeats": len(self.sizings),
            "right": self.concluded - self.wrong,
            "wrong": self.wrong,
            "unfinished": self.unfinished,
            "error_rate": self.error_rate,
            "error_interval": list(self.error_interval),
            "delta": self.job.goal.delta,
            "mean_answer": self.mean_answer,
            "runs": self.runs and self.runs._asdict(),
            "sizings": [sizing._asdict() for sizing in self.sizings],
        }

    def __repr__(self) -> str:
        return (
            f"Tally(repeats={len(self.sizings)}, wrong={self.wrong}, "
            f"unfinished={self.unfinished}, true_size={self.true_size}, runs={self.runs})"
        )
