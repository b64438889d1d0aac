"""How much a sizing may spend: runs, time on the clock, or evaluations."""

import re
from typing import Any, Literal, NamedTuple

Unit = Literal["runs", "seconds", "evaluations"]

LARGEST_AMOUNT = 1e18
SECONDS_IN = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}
SPELLINGS = {
    "runs": "runs?",
    "evals": "evals?|evaluations?",
    "d": "d|days?",
    "h": "h|hrs?|hours?",
    "min": "m|mins?|minutes?",
    "s": "s|secs?|seconds?",
}
NUMBER_AND_UNIT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([a-z]+)")


class Budget(NamedTuple):
    amount: float
    unit: Unit

    def __str__(self) -> str:
        """In a form that `parse_budget` reads back, such as `300 runs` or `8 h`."""
        if self.unit != "seconds":
            return f"{self.amount:.0f} {self.unit}"
        name = next((name for name, length in SECONDS_IN.items() if self.amount % length == 0), "s")
        return f"{self.amount / SECONDS_IN[name]:.12g} {name}"


def parse_budget(value: Any) -> Budget:
    if found := NUMBER_AND_UNIT.fullmatch(str(value)[:100].strip().lower()):
        amount = float(found[1])
        name = next((name for name, form in SPELLINGS.items() if re.fullmatch(form, found[2])), "")
        if name in SECONDS_IN and 0 < amount < LARGEST_AMOUNT:
            return Budget(amount * SECONDS_IN[name], "seconds")
        if name and 1 <= amount < LARGEST_AMOUNT and amount.is_integer():
            return Budget(int(amount), "runs" if name == "runs" else "evaluations")
    raise ValueError("a number above 0 with its unit, like 300runs, 8h, 90min or 2e9evals")
