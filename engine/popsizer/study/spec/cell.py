"""A study as it is to be run: its cells, each one GA on one problem."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from popsizer.job import Job
from popsizer.job.budget import Budget
from popsizer.job.params import Params, describe_params
from popsizer.seeds import derive_seed

DEFAULT_RUNS = 100
DEFAULT_MARGIN = 0.25

Until = Literal["tolerance", "verdict"]
CostKind = Literal["evaluations", "generations", "seconds"]


class Case(NamedTuple):
    """What the GAs are compared on."""

    problem: str
    length: int | None
    instance: str | None  # set where instances are sized one by one

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part)


@dataclass(frozen=True)
class Cell:
    ga: str  # unique in the study; in a grid, such as "sga (tournament=4)"
    case: Case
    job: Job
    family: str  # the GA's name without its values in a grid
    problem_family: str
    # Seeds and file names follow from this. It lacks a length that was only read from the
    # instances, so that folders from before popsizer read them carry on.
    written_case: Case
    varied: Params = ()  # the GA's values in a grid
    problem_varied: Params = ()
    size: int | None = None  # given by the study, and so not searched for
    tolerance_given: bool = False  # without one, a study's budget is spent in full
    unseen: tuple[str, ...] = ()  # options of the problem that cannot reach this GA

    def __str__(self) -> str:
        return f"{self.ga} on {self.case}" if str(self.case) else self.ga

    @property
    def params(self) -> Params:
        return self.job.subject.params

    @property
    def sized(self) -> bool:
        """False for a GA that is measured at a given size, or that has none."""
        return self.size is None and not self.job.subject.no_size

    @property
    def identity(self) -> tuple[str | int | None, ...]:
        """What tells it from the other cells. It stays the same when a grid grows around it."""
        given = self.params if self.size is None else (*self.params, ("size", self.size))
        identity = (self.family, *self.written_case)
        return (*identity, describe_params(given)) if given else identity

    def seeded(self, study_seed: int) -> Cell:
        """Its seed follows from its names, so adding or moving other cells changes nothing."""
        seed = derive_seed(study_seed, "cell", *(part or "" for part in self.identity))
        return replace(self, job=replace(self.job, seed=seed))


@dataclass(frozen=True)
class Study:
    cells: tuple[Cell, ...]
    runs: int | None = None  # measurement runs for each cell, if the study gives a number
    seed: int | None = None
    warm_start: bool = True
    until: Until = "tolerance"
    margin: float = DEFAULT_MARGIN  # the share by which costs may differ and still count as alike
    budget: Budget | None = None  # for all cells together
    cost: CostKind = "evaluations"
    baseline: str | None = None  # the `ga` of the cells that all others are compared with
    sizes: tuple[int, ...] = ()  # for a sweep; empty to choose them around each cell's n*
