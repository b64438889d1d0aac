"""A range of sizes that holds n*, which all three of the paper's methods end on."""

from typing import NamedTuple, Self

from popsizer.job.goal import Goal


class Bracket(NamedTuple):
    """n* is taken to be above `low` and at most `high`."""

    low: int
    high: int

    @classmethod
    def whole(cls, goal: Goal) -> Self:
        """The paper's (0, N). The low end is one step under the smallest size and is never run."""
        return cls(goal.sizes[0] - goal.size_step, goal.sizes[-1])

    def __str__(self) -> str:
        return f"{self.low}–{self.high}"

    def middle(self, goal: Goal) -> int:
        """⌊(l + r) / 2⌋, counted in size steps and kept to the allowed sizes."""
        step = goal.size_step
        return max(goal.sizes[0], (self.low + self.high) // (2 * step) * step)

    def is_narrow(self, goal: Goal) -> bool:
        """Whether a bisection stops here: r − l ≤ max(εN, 1)."""
        return self.high - self.low <= max(goal.tolerance.amount, goal.size_step)

    def probe(self, goal: Goal) -> int:
        """The size that a bisection tries next.

        A narrow bracket is tried at its top. That happens only while the top is still the
        ceiling, which the paper takes on trust.
        """
        return self.high if self.is_narrow(goal) else self.middle(goal)

    def cut(self, size: int, large_enough: bool) -> Bracket:
        return Bracket(self.low, size) if large_enough else Bracket(size, self.high)
