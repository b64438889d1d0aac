"""Simulated outcomes from a known curve of success rate by size."""

from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path

from popsizer.curves import Logistic
from popsizer.errors import PopsizerError, UsageError
from popsizer.files import file_digest, read_table
from popsizer.job.options import number
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.seeds import derive_uniform
from popsizer.subjects.base import Subject


def read_curve(path: Path) -> Callable[[float], float]:
    """Straight lines through the file's points, level beyond its first and last."""
    points: dict[float, float] = {}
    for line, row in read_table(path, ("size", "rate")):
        size, rate = (_read_cell(path, line, name, row[name]) for name in ("size", "rate"))
        if points.setdefault(size, rate) != rate:
            raise PopsizerError(f"{path}, line {line}: size {size:g} already has another rate.")
    if not points:
        raise PopsizerError(f"{path} has no rows under its header.")
    sizes = sorted(points)

    def rate_at(size: float) -> float:
        after = bisect_right(sizes, size)
        left, right = sizes[max(after - 1, 0)], sizes[min(after, len(sizes) - 1)]
        share = (size - left) / (right - left) if right > left else 0.0
        return points[left] + share * (points[right] - points[left])

    return rate_at


def _read_cell(path: Path, line: int, name: str, cell: str) -> float:
    try:
        if name == "size":
            return float(number(0, 1e9, closed=True)(cell))
        # No rate reaches a thousand, so a comma in one can only be a decimal comma.
        digits = cell.replace(",", ".")
        if digits.endswith("%"):
            return float(number(0, 100, closed=True)(digits[:-1])) / 100
        return float(number(0, 1, closed=True)(digits))
    except ValueError as error:
        raise PopsizerError(
            f"{path}, line {line}: the {name} must be {error}, not {cell!r:.40}."
        ) from None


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
