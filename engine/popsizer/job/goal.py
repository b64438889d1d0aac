"""What a sizing is asked to find, and by which method."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from popsizer.curves import Logistic
from popsizer.errors import UsageError
from popsizer.job.budget import Budget, parse_budget
from popsizer.job.methods import DEFAULT_METHOD, METHODS
from popsizer.job.options import (
    known_keys,
    number,
    one_of,
    option,
    options_of,
    parse_options,
    parse_value,
    probability,
    refuse_unused,
    whole,
)

LARGEST_SIZE = 100_000_000
MOST_RUNS = 10_000_000
MOST_BARS = 10_000
DEFAULT_CEILING = 100_000
DEFAULT_MAX_RUNS = 50_000
PAPER_EPSILON = 0.025
TOLERANCES = {"tolerance", "epsilon"}  # two ways to give one setting
GARL, BISECTION = ("garl",), ("bisection",)


class Tolerance(NamedTuple):
    """How far an answer may be from n*: in sizes, or in percent of n*."""

    amount: float
    relative: bool = False

    def __str__(self) -> str:
        return f"{self.amount:.12g}%" if self.relative else f"{self.amount:.12g}"


DEFAULT_TOLERANCE = Tolerance(10, relative=True)
FINEST_TOLERANCE = Tolerance(1)  # that of a goal which has a budget and was given none


def parse_tolerance(value: Any) -> Tolerance:
    written = str(value).strip()
    try:
        if written.endswith("%"):
            return Tolerance(number(0, 100)(written[:-1]), relative=True)
        # A bare 0.1 is far more likely a share than a tenth of an individual.
        return Tolerance(number(0.5, LARGEST_SIZE, closed=True)(written))
    except ValueError:
        raise ValueError("a number of individuals, like 5, or a share of n*, like 10%") from None


def _default_max_runs(budget: Budget | None) -> int:
    """High enough not to cut a budget of runs short."""
    runs = int(budget.amount) if budget and budget.unit == "runs" else 0
    return min(max(runs, DEFAULT_MAX_RUNS), MOST_RUNS)


def parse_pin(value: Any) -> tuple[int, int]:
    match value:
        case [int(size), int(runs)] if 0 < size <= LARGEST_SIZE and runs >= 0:
            return size, runs
    raise ValueError("a size and a number of runs")


def parse_prior(value: Any) -> Logistic | None:
    if str(value).strip().lower() == "linear":
        return None
    try:
        return Logistic.parse(str(value))
    except ValueError:
        raise ValueError("linear or logistic:A,X0 with A above 0") from None


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Build it with `from_options`, which validates it and fills in each method's defaults."""

    method: str = option(DEFAULT_METHOD, one_of(METHODS), "NAME", "sizing method", choices=METHODS)
    target: float = option(0.9, probability(1, 0.9), "P", "success rate to reach, p*")
    delta: float = option(0.05, probability(0.5, 0.05), "D", "allowed chance of a wrong answer, δ")
    tolerance: Tolerance = option(
        DEFAULT_TOLERANCE,
        parse_tolerance,
        "5|10%",
        "how far the answer may be from n*; the paper's methods default to ε 0.025",
    )
    budget: Budget | None = option(
        None,
        parse_budget,
        "300runs|8h|2e9evals",
        "prove the narrowest interval that this cost allows; with `tolerance`, stop at either",
    )
    epsilon: None = option(None, number(0, 1), "E", "tolerance as a share of `max_size`")
    max_size: int = option(
        DEFAULT_CEILING,
        whole(1, LARGEST_SIZE),
        "N",
        "largest size to try; the paper's methods need it",
    )
    min_size: int = option(1, whole(1, LARGEST_SIZE), "N", "smallest size to try")
    size_step: int = option(1, whole(1, LARGEST_SIZE), "N", "try only multiples of this")
    max_runs: int = option(
        DEFAULT_MAX_RUNS, whole(1, MOST_RUNS), "R", "give up after this many runs"
    )
    prior: Logistic | None = option(
        None, parse_prior, "linear|logistic:A,X0", "expected curve", ("garl", "certified")
    )
    prior_weight: float = option(
        1.0, number(0, 1e9), "W", "pseudo-runs that the prior adds to each bar", GARL
    )
    alpha: float = option(
        0.1, number(0, 0.5, closed=True), "A", "chance of a step to each neighbour, α", GARL
    )
    window: int = option(1, whole(0, 100), "BARS", "bars on each side that smooth p̃", GARL)
    neighbour_weight: float = option(
        1.0, number(0, 1, closed=True), "W", "a bar d places away counts W^d in p̃", GARL
    )
    round_runs: int = option(10, whole(1, 10_000), "M", "runs in one round, m", BISECTION)
    round_threshold: int = option(
        9, whole(0, 9_999), "K", "a size passes with more successes than this, k", BISECTION
    )
    bisections: int = option(10, whole(1, 10_000), "R", "bisections to average", BISECTION)
    # A study steers with this: every run is at this size, until the session has this many runs.
    pin: tuple[int, int] | None = None

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> Self:
        values = parse_options(cls, {key: given[key] for key in given if key != "pin"})
        if given.get("pin") is not None:
            values["pin"] = parse_value("pin", parse_pin, given["pin"])
        method = values.get("method", cls.method)
        refuse_unused(cls, values, method, '`method="{}"`')
        epsilon = values.pop("epsilon", None)
        if epsilon and "tolerance" in values:
            raise UsageError("Give `tolerance` or `epsilon`, not both.", "epsilon")
        if METHODS[method].needs_max_size:
            if "max_size" not in values:
                raise UsageError(f'`method="{method}"` needs `max_size`.', "max_size")
            if "tolerance" not in values:
                epsilon = epsilon or PAPER_EPSILON
        if epsilon:
            if "max_size" not in values:
                raise UsageError("`epsilon` is a share of `max_size`: give that too.", "max_size")
            values["tolerance"] = Tolerance(max(0.5, round(epsilon * values["max_size"], 3)))
        if "budget" in values:
            values.setdefault("tolerance", FINEST_TOLERANCE)
            values.setdefault("max_runs", _default_max_runs(values["budget"]))
        goal = cls(**values)
        goal._check()
        return goal

    def _check(self) -> None:
        if not self.sizes:
            raise UsageError(
                f"No multiple of `size_step` {self.size_step} lies between "
                f"`min_size` {self.min_size} and `max_size` {self.max_size}.",
                "min_size",
            )
        if METHODS[self.method].needs_max_size and self.tolerance.relative:
            raise UsageError(
                f'`method="{self.method}"` needs an absolute tolerance, like `tolerance=5`, '
                "or `epsilon`.",
                "tolerance",
            )
        if self.method == "garl" and self.max_size / (2 * self.tolerance.amount) > MOST_BARS:
            raise UsageError(
                f"GARL would need more than {MOST_BARS:,} bars. "
                "Widen `tolerance` or lower `max_size`.",
                "tolerance",
            )
        if self.round_threshold >= self.round_runs:
            raise UsageError("`round_threshold` must be below `round_runs`.", "round_threshold")

    def to_options(self) -> dict[str, Any]:
        """Every setting in force, as plain values that `from_options` reads back."""
        values = {
            name: getattr(self, name)
            for name, declared in options_of(Goal).items()
            if declared.applies_to(self.method) and getattr(self, name) is not None
        }
        plain = {name: str(v) if isinstance(v, tuple) else v for name, v in values.items()}
        return plain | {"pin": list(self.pin)} if self.pin else plain

    def changed(self, **changes: Any) -> Self:
        """This goal with some options replaced. Those of a method left behind are dropped.

        A new tolerance replaces the budget, and a first budget replaces the default tolerance, as
        the old limit would otherwise end the sizing at once. `pin=None` lifts the pin.
        """
        declared = options_of(Goal)
        pin = changes.pop("pin", self.pin)
        changes = known_keys(changes, declared)
        method = parse_options(Goal, changes).get("method", self.method)
        current = self.to_options()
        kept = {k: current[k] for k in declared if k in current and declared[k].applies_to(method)}
        if changes.keys() & TOLERANCES:
            kept.pop("budget", None)
        if "budget" in changes and self.max_runs == _default_max_runs(self.budget):
            del kept["max_runs"]
        replaced = "budget" in changes and not self.budget and self.tolerance == DEFAULT_TOLERANCE
        unusable = METHODS[method].needs_max_size and (
            self.tolerance.relative or self.only_has_budget
        )
        if "epsilon" in changes or replaced or unusable:
            del kept["tolerance"]
        return self.from_options(kept | changes | {"pin": pin})

    @property
    def only_has_budget(self) -> bool:
        """Whether the budget alone decides how narrow the interval gets."""
        return bool(self.budget) and self.tolerance == FINEST_TOLERANCE

    @cached_property
    def sizes(self) -> range:
        """The allowed sizes."""
        first = -(-self.min_size // self.size_step) * self.size_step
        return range(first, self.max_size + 1, self.size_step)

    def nearest_size(self, size: float) -> int:
        """The allowed size closest to `size`."""
        rounded = round(size / self.size_step) * self.size_step
        return min(max(rounded, self.sizes[0]), self.sizes[-1])

    def slack(self, true_size: float) -> float:
        """How far an answer may be from n* = `true_size`: never under one size step."""
        amount, relative = self.tolerance
        return max(self.size_step, amount * true_size / 100 if relative else amount)
