"""Where one cell stands: all that the analysis and the plan know of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from popsizer.curves import Logistic
from popsizer.outcome import Run
from popsizer.session.result import Result
from popsizer.stats.cost_curve import Array
from popsizer.stats.fits import fit_logistic
from popsizer.study.spec.cell import Cell

RECENT_RUNS = 50

SizeRange = tuple[int, int | None]  # None where the high end is open
Phase = Literal["waiting", "sizing", "measuring", "paused", "done"]


class ProofCosts(NamedTuple):
    """What more runs could prove about n*, if the fitted success curve is right."""

    sizes: Array  # those worth running at; the next three have an entry for each
    rates: Array
    runs_for_low: Array  # to prove that n* is above the size; infinite if it seems not to be
    runs_for_high: Array  # to prove that n* is the size or less
    crossing: float  # the size at which the curve meets the target
    doubt: float  # the standard deviation of its logarithm


@dataclass(frozen=True, eq=False)
class CellState:
    """It never changes, so any thread may read it."""

    cell: Cell
    phase: Phase = "waiting"  # "paused" is between its turns
    session: Path | None = None  # once it has a file; of the sizing, if it has one
    prior: Logistic | None = None  # from the warm start
    sizing: Result | None = None
    sizing_ended: bool = False  # whether the method wants no more runs
    sizing_runs: Sequence[Run] = ()
    measured: Sequence[Run] = ()
    proven: SizeRange = (1, None)  # for n*, at the confidence that a verdict needs
    outlook: ProofCosts | None = None
    remarks: Sequence[str] = ()
    error: str | None = None

    @property
    def runs(self) -> int:
        return len(self.sizing_runs) + len(self.measured)

    @property
    def own_runs(self) -> int:
        """Those of its sizing, or of its measurement if it has a fixed size."""
        return len(self.sizing_runs if self.cell.sized else self.measured)

    @property
    def estimate(self) -> int | None:
        return self.sizing.estimate if self.sizing else self.cell.size

    @property
    def answer(self) -> int | None:
        """The method's answer; before it has one, the best guess once n* has two ends."""
        sizing = self.sizing
        if sizing is None or self.sizing_ended:
            return sizing.size if sizing else None
        low, high = sizing.interval
        return high and min(max(sizing.estimate, low), high)

    @property
    def interval(self) -> SizeRange | None:
        """For n*, at the cell's own δ."""
        return self.sizing.interval if self.sizing else None

    @property
    def in_doubt(self) -> bool:
        """Whether the checks cannot tell yet that its runs are independent."""
        return bool(self.sizing and not self.sizing.guaranteed)

    @property
    def hopeless(self) -> bool:
        """Whether it has ended with neither an answer nor a high end for n*."""
        sizing = self.sizing
        given_up = sizing and self.sizing_ended and not (sizing.size or sizing.interval[1])
        return bool(self.error or given_up)

    def spent(self, unit: str) -> float:
        """The runs so far, or the sum of their evaluations or seconds."""
        if unit == "runs":
            return self.runs
        return sum(getattr(run, unit) or 0 for run in (*self.sizing_runs, *self.measured))

    def cost_of_run(self, unit: str) -> float:
        """What the next one may take, judged by the latest."""
        latest = (self.sizing_runs or self.measured)[-RECENT_RUNS:]
        if unit == "runs" or not latest:
            return float(unit == "runs")
        return fmean(getattr(run, unit) or 0 for run in latest)

    @cached_property
    def fit(self) -> Logistic | None:
        """The curve through the sizing's runs."""
        return fit_logistic(self.sizing.bars) if self.sizing and not self.hopeless else None
