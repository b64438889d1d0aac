"""Telling that the run in progress is taking far longer than the others did."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from popsizer.outcome import Run
from popsizer.text import duration

LEAST_SECONDS = 3.0
TIMES_LONGER = 10
RECENT_RUNS = 200


class SlowRun(NamedTuple):
    size: int
    seconds: float  # so far
    usual: float  # the seconds that a run of this size is expected to take

    def __str__(self) -> str:
        usual = "under 1 s" if self.usual < 1 else f"about {duration(self.usual)}"
        return (
            f"a run at size {self.size:,} has taken {duration(self.seconds)}; others took {usual}"
        )


def judge_run(size: int, seconds: float, earlier: Sequence[Run]) -> SlowRun | None:
    """Compare it with the runs at the nearest size, scaled up if that is smaller."""
    timed = [run for run in earlier[-RECENT_RUNS:] if run.seconds]
    if seconds < LEAST_SECONDS or not timed:
        return None
    nearest = min(timed, key=lambda run: abs(math.log(run.size / size))).size
    usual = median(run.seconds for run in timed if run.size == nearest) * max(1, size / nearest)
    return SlowRun(size, seconds, usual) if seconds > TIMES_LONGER * usual else None
