"""Success rate and evaluations at one size."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from popsizer.outcome import Run
from popsizer.stats.intervals import interval


@dataclass(frozen=True)
class Measurement:
    size: int
    runs: int
    successes: int
    interval: tuple[float, float]  # Wilson, 95%, for the success rate
    mean_evaluations: float | None  # over successful runs, as is the sd
    sd_evaluations: float | None
    out_of_time: int
    seed: int
    notes: tuple[str, ...] = ()

    @property
    def rate(self) -> float | None:
        return self.successes / self.runs if self.runs else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"rate": self.rate}


def measure(size: int, runs: Sequence[Run], seed: int, notes: Sequence[str] = ()) -> Measurement:
    """Summarise those of `runs` that had this size."""
    here = [run for run in runs if run.size == size]
    successes = sum(run.success for run in here)
    costs = [run.evaluations for run in here if run.success and run.evaluations is not None]
    return Measurement(
        size,
        len(here),
        successes,
        interval(successes, len(here)),
        statistics.fmean(costs) if costs else None,
        statistics.stdev(costs) if len(costs) > 1 else None,
        sum(run.out_of_time for run in here),
        seed,
        tuple(notes),
    )
