"""Looking for a good size where a rising curve does not lead to one, as under an evaluation cap.

No shape is assumed here. A size stays in play until its own runs rule it out, and gaps between
tried sizes are filled until no range that spans a factor of GAP can hide in one.
"""

import math
from collections.abc import Iterable
from itertools import pairwise

from popsizer.methods.certified.plan import Step
from popsizer.methods.evidence.falls import Fall, is_ruled_out, rate
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.reach import FIRST_SIZE, REACH
from popsizer.outcome import Bar

GAP = 1.3
# Beside the best size, gaps are made this narrow once it has failed so often.
GAPS_BY_FAILURES = ((12, 1.07), (3, 1.15), (1, GAP))
OPTIMISM = 0.85  # standard errors, times √ln(runs): a long search gives unlucky sizes another go
LONG_CLIMB = 300  # runs at the best size, after which every gap is worth a look
FALL_RUNS = 40  # at one size, to tell a fall from bad luck
CLIMB_RUNS_PER_TEST = 15
POOR_FAILURES = 3  # at a size whose rate is hardly over the target, before trying a larger one
PLATEAU_FAILURES = 6  # rule a size out where nothing suggests a hump
# While sizes keep failing, those this many times smaller cost little to look at again.
CHEAP_RATIO, CHEAPER_RATIO = 16, 64
TINY_RATIO = 128  # Many GAs crash under the first size, so that waits for longer.


class Search:
    def __init__(self, fit: Fit) -> None:
        self.goal = fit.goal
        self.counts = fit.counts
        self.bars = [bar for bar in fit.bars if bar.size in fit.goal.sizes]
        self.runs = sum(bar.runs for bar in self.bars)
        self.optimism = OPTIMISM * math.sqrt(math.log(20 + self.runs))
        self.in_play = [bar for bar in self.bars if not is_ruled_out(bar, fit.goal.target)]

    def _step(self, size: int | None) -> Step | None:
        return self._step_at(size) if size else None

    def _step_at(self, size: int) -> Step:
        successes, failures = self.counts.get(size, (0, 0))
        is_promising = successes >= max(8, self.goal.target * (successes + failures))
        return Step(size, "large enough" if is_promising else "check", trusts_fit=False)

    def _hope(self, bar: Bar) -> float:
        """An optimistic guess at a bar's rate."""
        mean = (bar.successes + self.goal.target) / (bar.runs + 1)
        return mean + self.optimism * math.sqrt(mean * (1 - mean) / (bar.runs + 1))

    def _most_hopeful(self, bars: Iterable[Bar]) -> int | None:
        best = max(bars, key=self._hope, default=None)
        return best.size if best else None

    def _fill(self, gaps: Iterable[tuple[int, int]], widest: float) -> int | None:
        """A size in the first gap that is too wide. A gap from 0 is entered from above."""
        for left, right in gaps:
            if left == 0:
                size = self.goal.nearest_size(
                    min(right / widest + 0.5, right - self.goal.size_step)
                )
            elif right > widest * left:
                parts = math.ceil(math.log(right / left) / math.log(widest))
                size = self.goal.nearest_size(left * (right / left) ** (parts // 2 / parts))
                size = max(size, left + self.goal.size_step)
            else:
                continue
            if left < size < right:
                return size
        return None

    @property
    def _gaps(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *(bar.size for bar in self.bars)]))

    def climb(self, fall: Fall) -> Step | None:
        """Towards the top of a hump. None once every size near it is ruled out."""
        if not self.bars:
            return None
        # Two unlucky runs can look like a fall, so it is tested again as the climb goes on.
        is_due = self.runs > CLIMB_RUNS_PER_TEST * fall.larger.runs and not fall.is_clear
        if is_due and fall.larger.size in self.goal.sizes:
            return self._step_at(fall.larger.size)
        best = best_bar(self.bars)
        beside = [gap for gap in self._gaps if best.size in gap]
        if self.goal.sizes[-1] > best.size == self.bars[-1].size:
            beside.append((best.size, self.goal.sizes[-1] + 1))
        widest = next((gap for count, gap in GAPS_BY_FAILURES if best.failures >= count), math.inf)
        if rate(best) < self.goal.target / 2:
            widest = max(widest, GAP)
        size = self._fill(beside, widest) if widest < math.inf else None
        if not size and sum(bar.failures for bar in self.in_play if bar.successes) >= POOR_FAILURES:
            # On a broad hump the top may lie well away from the size that leads so far.
            fair = {bar.size for bar in self.in_play if bar.successes}
            size = self._fill((gap for gap in self._gaps if fair.intersection(gap)), GAP)
        if not size and best.runs >= LONG_CLIMB:
            size = self._fill(self._gaps, GAP)
        return self._step(size or self._most_hopeful(self.in_play) or self._confirm(fall))

    def _confirm(self, fall: Fall) -> int | None:
        """Runs on both sides of a doubtful fall cost less than going on to the ceiling."""
        peak, larger = fall
        if fall.is_clear or peak.runs >= FALL_RUNS or rate(peak) < self.goal.target / 10:
            return None
        size = peak.size if peak.runs <= larger.runs else larger.size
        return size if size in self.goal.sizes else None

    def go_up(self) -> Step:
        """Stay at the largest size while it shows promise, and otherwise try a larger one."""
        goal, top = self.goal, self.bars[-1]
        is_poor = top.failures >= POOR_FAILURES and rate(top) < goal.target + (1 - goal.target) / 4
        if not (is_poor or is_ruled_out(top, goal.target)):
            return self._step_at(top.size)
        factor = REACH if rate(top) > goal.target / 4 else 2
        larger = max(
            top.size + goal.size_step, factor * top.size // goal.size_step * goal.size_step
        )
        return self._step_at(min(larger, goal.sizes[-1]))

    def glance_back(self) -> Step | None:
        """While sizes keep failing, a cheap look at small ones before the next, larger one."""
        top = self.bars[-1].size
        first, *gaps = self._gaps
        size = self._fill((gap for gap in gaps if gap[1] * CHEAP_RATIO <= top), GAP)
        # The smaller the size, the larger the failures that it takes to try it.
        if not size and top * min(first[1], FIRST_SIZE) >= FIRST_SIZE**2 * TINY_RATIO:
            size = self._fill([first], GAP)
        again = (bar for bar in self.in_play if bar.runs < 2 and bar.size * CHEAPER_RATIO <= top)
        return self._step(size or self._most_hopeful(again))

    def last_look(self, fall: Fall | None) -> Step | None:
        """Before giving up: every gap, and every size still in play."""
        gaps, in_play = self._gaps, self.in_play
        if fall is None:
            # Well past the first success, a rate that has not fallen is on a plateau.
            plateau = 2 * min((bar.size for bar in self.bars if bar.successes), default=math.inf)
            gaps = [gap for gap in gaps if gap[0] < plateau]
            in_play = [
                bar
                for bar in in_play
                if rate(bar) >= self.goal.target or bar.failures < PLATEAU_FAILURES
            ]
        promising = (bar for bar in in_play if rate(bar) >= self.goal.target)
        size = self._most_hopeful(promising) or self._fill([*gaps[1:], *gaps[:1]], GAP)
        return self._step(size or self._most_hopeful(in_play))


def best_bar(bars: list[Bar]) -> Bar:
    """The bar with the highest rate, where a few lucky runs count for less than many."""
    return max(bars, key=lambda bar: bar.successes / (bar.runs + 2))
