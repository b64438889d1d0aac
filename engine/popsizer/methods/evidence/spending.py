"""What a session's own runs have cost, in each unit that a budget can have."""

from typing import NamedTuple

from popsizer.job.budget import Budget


class Spending(NamedTuple):
    """A run's evaluations and time are taken to grow in step with its size."""

    runs: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    counted_sizes: int = 0  # the sum of the sizes of the runs that reported evaluations
    timed_sizes: int = 0  # and of those that were timed, but for the first
    start_up: float | None = None  # the first timed run's seconds, which include loading the GA

    def after(self, size: int, evaluations: int | None, seconds: float | None) -> Spending:
        return Spending(
            self.runs + 1,
            self.evaluations + (evaluations or 0),
            self.seconds + (seconds or 0),
            self.counted_sizes + (0 if evaluations is None else size),
            self.timed_sizes + (0 if seconds is None or self.start_up is None else size),
            seconds if self.start_up is None else self.start_up,
        )

    def left(self, budget: Budget) -> float:
        spent: float = getattr(self, budget.unit)
        return budget.amount - spent

    def cost(self, budget: Budget, size: float) -> float:
        """What one more run is expected to take from the budget; 0 while nothing is known."""
        if budget.unit == "runs":
            return 1.0
        if budget.unit == "seconds":
            return size * (self.seconds - (self.start_up or 0)) / max(self.timed_sizes, 1)
        return size * self.evaluations / max(self.counted_sizes, 1)

    def runs_left(self, budget: Budget, size: float) -> float:
        """How many runs at `size` the rest of the budget pays for."""
        return max(self.left(budget), 0) / max(self.cost(budget, size), 1e-9)
