"""What one run of a GA gives."""

from typing import NamedTuple

RunKey = tuple[int, int]  # size, and index among a session's own runs at that size


class Outcome(NamedTuple):
    """The result of one run. Only `success` is required."""

    success: bool
    evaluations: int | None = None
    generations: int | None = None
    best_fitness: float | None = None
    out_of_time: bool = False  # a failure only because `time_budget` ran out

    def __str__(self) -> str:
        figures = {
            "evaluations": self.evaluations,
            "generations": self.generations,
            "best fitness": self.best_fitness,
        }
        word = "success" if self.success else "out of time" if self.out_of_time else "failure"
        return ", ".join([word, *(f"{k} {v}" for k, v in figures.items() if v is not None)])


class Run(NamedTuple):
    """A finished run, as the session records it."""

    size: int
    seed: int | None  # None only for an imported run
    success: bool
    evaluations: int | None
    generations: int | None
    best_fitness: float | None
    out_of_time: bool
    seconds: float
    forecast: float | None = None  # q, fixed before the outcome was seen; set on consumption
    elapsed: float | None = None  # seconds since the run before, kept only under a time budget
    imported: bool = False  # done elsewhere, and not at the session's request


RUN_COLUMNS = Run._fields[: Run._fields.index("seconds")]  # those that the seed fixes


class Bar(NamedTuple):
    """A size with its counts of real runs."""

    size: int
    successes: int
    failures: int

    @property
    def runs(self) -> int:
        return self.successes + self.failures
