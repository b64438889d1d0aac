"""The logistic success curve (Eq. 25), which priors, simulations and fits share."""

import math
from typing import NamedTuple, Self


class Logistic(NamedTuple):
    a: float  # width: the inverse of the steepness
    x0: float  # the size with a success rate of one half

    @classmethod
    def parse(cls, written: str) -> Self:
        """Read `logistic:A,X0`, or raise ValueError."""
        kind, _, numbers = written.partition(":")
        a, x0 = map(float, numbers.split(","))
        if kind.strip().lower() != "logistic" or not (0 < a < 1e12 and abs(x0) < 1e12):
            raise ValueError(written)
        return cls(a, x0)

    def __str__(self) -> str:
        return f"logistic:{self.a:.12g},{self.x0:.12g}"

    def rate(self, size: float) -> float:
        return 0.5 + 0.5 * math.tanh((size - self.x0) / (2 * self.a))

    def size_at(self, rate: float) -> float:
        return self.x0 + self.a * math.log(rate / (1 - rate))
