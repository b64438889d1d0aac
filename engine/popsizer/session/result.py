"""Where a sizing stands, as the commands print it and Python calls return it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, cast, get_args

from popsizer.job.methods import METHODS
from popsizer.outcome import Bar

# Only results saved by the first release have the status "not_monotone".
Status = Literal["found", "undecided", "out_of_range", "unfinished", "not_monotone"]
SIMULATED = "This result is simulated: outcomes were drawn from a curve, and no GA ran."


@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer of a sizing, or how far it has come.

    `size` is the answer, `interval` is proven to hold n* with confidence 1 − `delta`, and `likely`
    is where a fitted curve puts n*.
    """

    status: Status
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
    tolerance: str  # the goal's, or the one that a spent budget reached
    message: str
    guaranteed: bool = True  # False for a fork from a rewound point, and for `out_of_range`
    notes: tuple[str, ...] = ()
    error: str | None = None  # what paused the session
    out_of_time: int = 0  # failures that only ran out of `time_budget`
    unused_runs: int = 0  # done ahead by workers and never consumed
    runs_left: int | None = None
    seconds_left: float | None = None
    likely: tuple[int, int] | None = None  # None until a run has succeeded
    progress: float | None = None  # the share of the work that is done
    budget: str | None = None
    simulated: bool = False  # The outcomes were drawn from a curve, and no GA ran.
    seconds: float = field(default=0.0, compare=False)  # that the runs took, added up

    @property
    def has_estimate(self) -> bool:
        """False where the runs give no reason to believe the method's own guess."""
        has_success = any(bar.successes for bar in self.bars)
        is_void = self.error is not None and not self.guaranteed and self.likely is None
        is_possible = self.status != "out_of_range" and self.estimate >= self.interval[0]
        return has_success and is_possible and not is_void

    def to_json(self) -> dict[str, Any]:
        values = {f.name: getattr(self, f.name) for f in fields(self)}
        return values | {
            "interval": list(self.interval),
            "likely": self.likely and list(self.likely),
            "bars": [bar._asdict() for bar in self.bars],
            "notes": list(self.notes),
        }

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """Raises ValueError, TypeError or LookupError for values that `to_json` never gives."""
        low, high = values["interval"]
        likely = values.get("likely")
        rebuilt = {
            "status": values["status"],
            "guaranteed": values["guaranteed"] is True and values["status"] != "out_of_range",
            "likely": likely and (likely[0], likely[1]),
            "interval": (low, high),
            "bars": tuple(Bar(**bar) for bar in values["bars"]),
            "notes": tuple(values["notes"]),
        }
        result = cls(**{**values, **rebuilt})
        plain = [f for f in fields(cls) if f.name not in rebuilt]
        counts = [low, low if high is None else high, *(*bar for bar in result.bars)]
        counts += result.likely or ()
        if not (
            all(isinstance(getattr(result, f.name), cast(type, f.type)) for f in plain)
            and all(type(count) is int for count in counts)
            and all(bar.runs > 0 for bar in result.bars)
            and all(type(note) is str for note in result.notes)
            and result.method in METHODS
            and result.status in get_args(Status)
        ):
            raise ValueError("a result has impossible values")
        return result

    def __repr__(self) -> str:
        shown = ("status", "size", "estimate", "interval", "runs", "method", "seed")
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
