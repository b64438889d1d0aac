"""Signs that success falls again at large sizes. They steer the search, and prove nothing."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from popsizer.methods.evidence.wealth import gain_per_run
from popsizer.outcome import Bar

RULED_OUT = math.log(50)  # A good size gets this unlucky about once in fifty times at most.
LIKELY_FALL = math.log(20)
CLEAR_FALL = math.log(10_000)
CLEARLY_LARGER = 1.5
SMALLEST_CAP = 300  # evaluations
CAPPED_SPAN = 8  # Failures must stop at one count over sizes this many times apart.


def rate(bar: Bar) -> float:
    return bar.successes / bar.runs


def pooled(bars: list[Bar]) -> Bar:
    return Bar(bars[0].size, sum(b.successes for b in bars), sum(b.failures for b in bars))


def is_ruled_out(bar: Bar, target: float) -> bool:
    """Whether its runs fall so far short of the target that the search may leave it."""
    return rate(bar) < target and bar.runs * gain_per_run(target, rate(bar)) >= RULED_OUT


class Fall(NamedTuple):
    """A bar that did better than the larger sizes, pooled from `larger.size` up."""

    peak: Bar
    larger: Bar

    def evidence(self) -> float:
        """The log of an e-value against the two having one rate, which holds at any time."""
        both = pooled([self.peak, self.larger])
        best_fit = sum(n * math.log(n / both.runs) for n in (both.successes, both.failures))
        return _log_marginal(self.peak) + _log_marginal(self.larger) - best_fit

    @property
    def is_clear(self) -> bool:
        return self.evidence() >= CLEAR_FALL

    def __str__(self) -> str:
        peak, larger = self
        return (
            f"Success falls as size grows: {peak.successes:,} of {peak.runs:,} runs succeeded at "
            f"size {peak.size:,}, but {larger.successes:,} of {larger.runs:,} from size "
            f"{larger.size:,} up."
        )


def _log_marginal(bar: Bar) -> float:
    """The log-probability of a bar's outcomes under Jeffreys' prior."""
    beta = math.lgamma(bar.successes + 0.5) + math.lgamma(bar.failures + 0.5)
    return beta - math.lgamma(bar.runs + 1) - math.log(math.pi)


def _falls(bars: list[Bar]) -> Iterator[Fall]:
    sizes = [bar.size for bar in bars]
    successes = list(accumulate(bar.successes for bar in reversed(bars)))[::-1]
    failures = list(accumulate(bar.failures for bar in reversed(bars)))[::-1]
    for peak in bars[:-1]:
        first = min(bisect_left(sizes, CLEARLY_LARGER * peak.size), len(bars) - 1)
        if peak.successes * failures[first] > successes[first] * peak.failures:
            yield Fall(peak, Bar(sizes[first], successes[first], failures[first]))


def _is_sheer(fall: Fall, target: float) -> bool:
    """Whether a few runs are enough to go by. A lone success among failures is mostly luck."""
    peak, larger = fall
    is_lone = peak.successes == 1 and larger.failures <= 2 * peak.failures + 1
    return is_ruled_out(larger, target) and rate(peak) > 2 * rate(larger) and not is_lone


def likeliest_fall(bars: list[Bar], target: float) -> Fall | None:
    """The best sign that the largest sizes miss the target and do worse than a smaller one."""
    signs = [
        fall
        for fall in _falls(bars)
        if _is_sheer(fall, target)
        or (rate(fall.larger) < target and fall.evidence() >= LIKELY_FALL)
    ]
    return max(signs, key=Fall.evidence, default=None)


def evaluation_cap(longest_failures: Mapping[int, int]) -> int | None:
    """The count at which the GA seems to be stopped, from its costliest failure at each size.

    A GA that checks its limit once a generation may pass it by a population or two.
    """
    cap = max((count - 2 * size for size, count in longest_failures.items()), default=0)
    capped = [size for size, count in longest_failures.items() if count >= 0.9 * cap]
    if cap < SMALLEST_CAP or max(capped) < CAPPED_SPAN * min(capped):
        return None
    return min(longest_failures[size] for size in capped if longest_failures[size] >= cap)
