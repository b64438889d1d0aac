"""What a method shows of itself: plain numbers, which a screen draws and puts into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Gauge(NamedTuple):
    """A figure on its way to the threshold at which the method decides."""

    name: str  # stays the same from run to run, as plots use it to join points
    value: float
    threshold: float
    top: float  # the scale runs from 0 to this
    text: str  # the comparison with its real numbers, in at most 40 characters
    low_threshold: float | None = None  # for a figure that also decides by falling


class Column(NamedTuple):
    """One figure of the method's own for each bar that has it, such as p̃."""

    heading: str  # its symbol
    values: Mapping[int, float]  # by size
    style: str = ".2f"
    minor: bool = False  # the first to go where the table is narrow
    name: str = ""  # in plain words


class RateCurve(NamedTuple):
    """A line for the plot of success rate by size."""

    name: str
    points: tuple[tuple[float, float], ...]


class PooledBar(NamedTuple):
    """What one bar adds to GARL's smoothed rates."""

    size: int
    successes: int  # real runs, with those at sizes for which this is the nearest bar
    runs: int
    prior_successes: float
    prior_runs: float


class SmoothedRate(NamedTuple):
    """One bar's p̃, as the weighted sums over its window."""

    size: int
    window: tuple[int, int]  # the smallest and the largest bar in it
    successes: float
    runs: float
    prior_successes: float  # the prior's part of those sums
    prior_runs: float

    @property
    def rate(self) -> float:
        return self.successes / self.runs


class Smoothing(NamedTuple):
    """GARL's choice: the greedy bar, against the bar that it took over from or the runner-up."""

    bars: tuple[PooledBar, ...]  # those in either window
    greedy: SmoothedRate
    rival: SmoothedRate
    tied: bool  # both are equally far from the target
    digits: int  # the decimals that it takes to show which is nearer, or that neither is


class Crossing(NamedTuple):
    """Why GARL stops: the termination probability is the first chance minus the second."""

    low: int
    high: int
    low_too_small: float
    high_too_small: float


class Posterior(NamedTuple):
    """Precise Bisection's belief about the size that it has just decided, or else is trying."""

    size: int
    successes: int
    failures: int
    chance_below: float  # that its rate is under the target
    residual: float  # δ′: the chance must fall under this, or pass 1 minus this
    large_enough: bool | None  # None while undecided


class RoundState(NamedTuple):
    """Mean of Bisection's round that has just ended, or else is under way."""

    size: int
    successes: int
    failures: int
    passed: bool | None  # None while undecided
    results: tuple[int, ...]  # of the bisections that are complete


class Claim(NamedTuple):
    """That a size is large enough, or too small."""

    size: int
    large_enough: bool
    progress: float  # from 0 to 1, where it is proven


class Proof(NamedTuple):
    """How far the certified method has come, and what the next run is for."""

    progress: float  # of the whole job, from 0 to 1
    purpose: Literal["search", "prove", "check"]  # "check" is a last look before giving up
    claims: tuple[Claim, ...] = ()  # those being proven now, at most one for each end


@dataclass(frozen=True, kw_only=True)
class View:
    sizes: tuple[int, ...] = ()  # bars to list even while they have no runs
    columns: tuple[Column, ...] = ()
    curves: tuple[RateCurve, ...] = ()
    bracket: tuple[int, int] | None = None  # the sizes still in play, in the method's own eyes
    decisions: tuple[str, ...] = ()  # one short line for each so far, oldest first
    why: Smoothing | Crossing | Posterior | RoundState | Proof | None = None
