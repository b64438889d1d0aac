"""Simulated outcomes from a known curve of success rate by size."""

import shlex
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path

from popsizer.curves import Logistic
from popsizer.errors import PopsizerError, UsageError
from popsizer.files import LARGEST_FILE, file_digest, read_table
from popsizer.job.subject import SubjectSpec
from popsizer.numerals import read_count, read_number, readings
from popsizer.outcome import Outcome
from popsizer.seeds import derive_uniform
from popsizer.subjects.base import Subject


def read_curve(path: Path) -> Callable[[float], float]:
    """Straight lines through the file's points, level beyond its first and last."""
    table = read_table(path, ["size", ("rate", "success", "successes")], LARGEST_FILE)
    if "rate" not in table.names:
        raise PopsizerError(
            f"{path} holds runs or their counts, not a curve with a rate for each size. "
            f"To see what they prove, use: popsizer import {shlex.quote(str(path))}"
        )
    points: dict[float, float] = {}
    size_at, rate_at = table.names.index("size"), table.names.index("rate")
    for line, cells in table:
        try:
            size, rate = _read_size(cells[size_at], table.decimal), _read_rate(cells[rate_at])
        except ValueError as error:
            raise table.error(line, error) from None
        if points.setdefault(size, rate) != rate:
            raise table.error(line, f"size {size:g} already has another rate")
    if not points:
        raise PopsizerError(f"{path} has no rows under its header.")
    sizes = sorted(points)

    def interpolate(size: float) -> float:
        after = bisect_right(sizes, size)
        left, right = sizes[max(after - 1, 0)], sizes[min(after, len(sizes) - 1)]
        share = (size - left) / (right - left) if right > left else 0.0
        return points[left] + share * (points[right] - points[left])

    return interpolate


def _read_size(cell: str, decimal: str | None) -> float:
    try:
        # A curve may have a point at size 12.5, but 2.000 must be told apart as a count's is.
        read_count(cell, decimal, rounded=True)
        return read_number(cell, decimal or ".")
    except ValueError as error:
        raise ValueError(f"size {error}. Write it in plain digits") from None


def _read_rate(cell: str) -> float:
    whole = 100 if cell.endswith("%") else 1
    # No rate reaches a thousand, so at most one reading of 1,000 or 0.500 is in range.
    for value in readings(cell.removesuffix("%")).values():
        if 0 <= value <= whole:
            return float(value / whole)
    raise ValueError(f"the rate must be a number from 0 to 1, or a percentage, not {cell!r:.40}")


class CurveSubject(Subject):
    """`rate(size)` is the true curve."""

    def __init__(self, spec: SubjectSpec) -> None:
        super().__init__(spec)
        written = str(spec.curve)
        self._file = None if written.lower().startswith("logistic:") else spec.path(written)
        try:
            self.rate = read_curve(self._file) if self._file else Logistic.parse(written).rate
        except ValueError:
            raise UsageError(
                f"`curve` must be logistic:A,X0 with A above 0, or a file, not {written!r:.80}.",
                "curve",
            ) from None

    def fingerprint(self) -> dict[str, str]:
        return {str(self.spec.curve): file_digest(self._file)} if self._file else {}

    def run(self, size: int, seed: int) -> Outcome:
        return Outcome(derive_uniform(seed, "curve") < self.rate(size))
