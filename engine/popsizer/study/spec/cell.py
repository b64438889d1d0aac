"""A study as it is to be run: its cells, each one GA on one problem."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from popsizer.job import Job
from popsizer.seeds import derive_seed


class Case(NamedTuple):
    """What the GAs are compared on."""

    problem: str
    length: int | None
    instance: str | None  # set where instances are sized one by one

    def __str__(self) -> str:
        return " ".join(str(part) for part in self if part)


@dataclass(frozen=True)
class Cell:
    ga: str
    case: Case
    job: Job
    unseen: tuple[str, ...] = ()  # options of the problem that cannot reach this GA

    def __str__(self) -> str:
        return f"{self.ga} on {self.case}" if str(self.case) else self.ga

    def seeded(self, study_seed: int) -> "Cell":
        """Its seed follows from its names, so adding or moving other cells changes nothing."""
        seed = derive_seed(study_seed, "cell", self.ga, *(part or "" for part in self.case))
        return replace(self, job=replace(self.job, seed=seed))


@dataclass(frozen=True)
class Study:
    cells: tuple[Cell, ...]
    runs: int  # measurement runs at each size
    seed: int | None
    warm_start: bool
    sizes: tuple[int, ...]  # for a sweep; empty to choose them around each cell's n*
