"""Where a sizing stands, as the commands print it and Python calls return it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self, cast

from popsizer.job.methods import METHODS
from popsizer.outcome import Bar


@dataclass(frozen=True, kw_only=True)
class Result:
    status: str  # found, undecided, out_of_range, not_monotone or unfinished
    size: int | None  # None unless found
    estimate: int
    interval: tuple[int, int | None]  # for n*; None where the high end is open
    runs: int
    evaluations: int | None  # None if the GA reports none
    method: str
    seed: int
    session: str | None
    bars: tuple[Bar, ...]
    subject: str
    target: float
    delta: float
    tolerance: str
    message: str
    guaranteed: bool = True  # False for a fork from a rewound point, or where success falls
    notes: tuple[str, ...] = ()
    error: str | None = None  # what paused the session
    out_of_time: int = 0  # failures that only ran out of `time_budget`
    unused_runs: int = 0  # done ahead by workers and never consumed
    runs_left: int | None = None
    seconds_left: float | None = None

    @property
    def has_estimate(self) -> bool:
        """False where the runs have ruled out the method's own guess."""
        return not self.guaranteed or self.estimate >= self.interval[0]

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {
            "interval": list(self.interval),
            "bars": [bar._asdict() for bar in self.bars],
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """Raises ValueError, TypeError or LookupError for values that `to_json` never gives."""
        low, high = values["interval"]
        rebuilt = {
            "interval": (low, high),
            "bars": tuple(Bar(**bar) for bar in values["bars"]),
            "notes": tuple(values["notes"]),
        }
        result = cls(**{**values, **rebuilt})
        plain = [field for field in fields(cls) if field.name not in rebuilt]
        counts = [low, low if high is None else high, *(n for bar in result.bars for n in bar)]
        if not (
            all(isinstance(getattr(result, f.name), cast(type, f.type)) for f in plain)
            and all(type(count) is int for count in counts)
            and all(bar.runs > 0 for bar in result.bars)
            and result.method in METHODS
        ):
            raise ValueError("a result has impossible values")
        return result

    def __repr__(self) -> str:
        shown = ("status", "size", "estimate", "interval", "runs", "method", "seed")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
