"""One axis of a plot: from values to places between 0 and 1, and its ticks."""

import math
from collections.abc import Iterable
from itertools import pairwise

from popsizer.chart import Axis
from popsizer.text import one_line

LARGEST = 1e100


class Scale:
    def __init__(self, axis: Axis, values: Iterable[float]) -> None:
        self.axis = axis
        self._least = 0 if axis.log else -LARGEST
        ends = [end if end is not None and self.can_show(end) else None for end in axis[:2]]
        shown = [value for value in values if self.can_show(value)] if None in ends else []
        low = min(shown, default=1) if ends[0] is None else ends[0]
        high = max(shown, default=low) if ends[1] is None else ends[1]
        self.low, self.high = (math.log10(low), math.log10(high)) if axis.log else (low, high)
        if self.high - self.low <= 1e-9 * max(abs(self.low), 1e-9):
            margin = 0.3 if axis.log else max(abs(self.low) / 10, 1)
            self.low, self.high = self.low - margin, self.low + margin
        self._knots = [(0.0, 0.0), (1.0, 1.0)]  # an even place, and where it is drawn
        self._pinned: list[float] = []

    def pin(self, values: Iterable[float], steps: int) -> None:
        """Give each threshold one of `steps` + 1 rows to itself, stretching the scale on either
        side. Otherwise a mark just over it could be drawn in a row under it."""
        for value in sorted(filter(self.can_show, values)):
            even, (before, drawn) = self._even_place(value), self._knots[-2]
            row = min(max(round(clamp(even) * steps), round(drawn * steps) + 1), steps - 1)
            if before < even < 1 and row / steps > drawn:
                self._knots.insert(-1, (even, row / steps))
                self._pinned.append(value)
            elif even == 1:
                self._pinned.append(value)

    def can_show(self, value: float) -> bool:
        return self._least < value < LARGEST

    def _even_place(self, value: float) -> float:
        warped = math.log10(value) if self.axis.log else value
        return (warped - self.low) / (self.high - self.low)

    def place(self, value: float) -> float:
        """From 0 to 1 along the axis. NaN for a value that it cannot show."""
        if not self.can_show(value):
            return math.nan
        even = self._even_place(value)
        if self._pinned and 0 < even < 1:
            for (start, first), (end, last) in pairwise(self._knots):
                if even <= end:
                    return first + (even - start) / (end - start) * (last - first)
        return even

    def place_or_beyond(self, value: float) -> float:
        """A value that is too large or too small to show lies past that end."""
        return self.place(value) if self.can_show(value) else 2.0 if value > 0 else -1.0

    def value(self, place: float) -> float:
        """The inverse of `place`."""
        for (start, first), (end, last) in pairwise(self._knots):
            if first <= place <= last:
                place = start + (place - first) / (last - first) * (end - start)
                break
        warped = self.low + place * (self.high - self.low)
        return float(10**warped) if self.axis.log else warped

    def ticks(self, most: int) -> dict[float, str]:
        """The axis's own ticks, or else round values, as labels by place."""
        values = self._log_ticks(most) if self.axis.log else []
        if len(values) < 2:
            values = _even_ticks(self.value(0), self.value(1), most, self.axis.whole)
        named = self.axis.ticks or [(value, _label(value)) for value in values]
        places = {self.place(value): one_line(label) for value, label in named}
        return {clamp(place): label for place, label in places.items() if -1e-9 < place < 1 + 1e-9}

    def row_labels(self, steps: int) -> dict[int, str]:
        """The labels of an upright axis of `steps` + 1 rows, by row from the bottom."""
        if self.axis.log and not self.axis.ticks:
            labels = self._log_row_labels(steps)
        else:
            ticks = self.ticks(min(max(steps // 2 + 1, 2), 6))
            labels = {round(place * steps): label for place, label in ticks.items()}
        for value in self._pinned:
            rounded = float(f"{value:.3g}") if value < 100 else value
            labels[round(self.place(value) * steps)] = _label(rounded)
        return labels

    def _log_row_labels(self, steps: int) -> dict[int, str]:
        """Round values would each slip to their nearest row, and so be spaced wrongly. Instead,
        evenly spaced rows are labelled with the roundest value that each one holds."""
        labels = {}
        for row in range(0, steps + 1, max(min(2, steps), math.ceil(steps / 5))):
            low, middle, high = (self.value((row + shift) / steps) for shift in (-0.45, 0, 0.45))
            near = (float(f"{middle:.{digits}g}") for digits in range(1, 8))
            value = next((value for value in near if low <= value <= high), middle)
            if value.is_integer() or not self.axis.whole:
                labels[row] = _label(value)
        return labels

    def _log_ticks(self, most: int) -> list[float]:
        powers = range(math.floor(self.low), math.ceil(self.high) + 1)
        for multiples in ((1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
            values = [m * 10.0**power for power in powers for m in multiples]
            values = [value for value in values if -1e-9 < self.place(value) < 1 + 1e-9]
            if len(values) <= most:
                break
        return values[:: max(1, math.ceil(len(values) / most))]


def _even_ticks(low: float, high: float, most: int, whole: bool) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    ticks: list[float] = []
    for step in (m * power for m in (1, 2, 2.5, 5, 10, 20, 25, 50)):
        if whole and step != int(step):
            continue
        counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(counts) < 2 and ticks:
            break
        ticks = [count * step for count in counts]
        if len(ticks) <= most:
            break
    return ticks or list(range(math.ceil(low), math.floor(high) + 1))


def _label(value: float) -> str:
    """Four digits stay as they are, so that 950, 1000 and 1050 read as one row."""
    for suffix, unit in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if max(unit, 10_000) <= abs(value) < 1000 * unit and value % (unit / 10) == 0:
            return f"{value / unit:g}{suffix}"
    return f"{value:.7g}"


def clamp(place: float) -> float:
    return min(max(place, 0.0), 1.0)
