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
    tolerance: str | None = None  # the one that it reached, if it ended at its budget


class RunSpread(NamedTuple):
    """A percentile is a value that occurred and that at least its share did not pass."""

    mean: float
    median: float
    p90: int
    p99: int
    max: int


def spread(values: list[int]) -> RunSpread | None:
    if not values:
        return None
    ordered = sorted(values)
    p90, p99 = (ordered[math.ceil(percent * len(ordered) / 100) - 1] for percent in (90, 99))
    return RunSpread(fmean(ordered), median(ordered), p90, p99, ordered[-1])


@dataclass(frozen=True)
class Tally:
    """What `popsizer.repeat` returns: every sizing, and figures over all of them."""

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
    def runs(self) -> RunSpread | None:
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

    def is_wrong(self, sizing: Sizing) -> bool:
        if sizing.status not in CONCLUSIONS:
            return False
        return not is_right(self.job.goal, self.true_size, sizing.size, sizing.tolerance)

    @cached_property
    def wrong(self) -> int:
        return sum(map(self.is_wrong, self.sizings))

    @property
    def error_rate(self) -> float | None:
        return self.wrong / self.concluded if self.concluded else None

    @property
    def error_interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the error rate."""
        return interval(self.wrong, self.concluded)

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
