"""One validated description of a job, for flags, form, study file, Python and session header."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from popsizer.job.goal import Goal, Tolerance
from popsizer.job.options import known_keys, options_of, parse_value, whole
from popsizer.job.subject import SubjectSpec
from popsizer.seeds import LARGEST_SEED, derive_seed

__all__ = ["Goal", "Job", "SubjectSpec", "Tolerance", "parse_seed"]


def parse_seed(seed: Any) -> int:
    """The given session seed, or a fresh one for None."""
    if seed is None:
        return secrets.randbelow(LARGEST_SEED) + 1
    return int(parse_value("seed", whole(0, 2**64 - 1), seed))


@dataclass(frozen=True)
class Job:
    subject: SubjectSpec
    goal: Goal
    seed: int
    # (size, runs) pairs. A job that has them measures at those sizes and ignores its goal.
    schedule: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_options(cls, given: Mapping[str, Any], directory: str | Path = ".") -> Self:
        """Validate a flat mapping of subject options, goal options and `seed`."""
        subject_names, goal_names = options_of(SubjectSpec), options_of(Goal)
        values = known_keys(given, [*subject_names, *goal_names, "seed"])
        return cls(
            SubjectSpec.from_options(
                {k: v for k, v in values.items() if k in subject_names}, directory
            ),
            Goal.from_options({k: v for k, v in values.items() if k in goal_names}),
            parse_seed(values.get("seed")),
        )

    def to_options(self) -> dict[str, Any]:
        return self.subject.to_options() | self.goal.to_options() | {"seed": self.seed}

    def run_seed(self, size: int, index: int) -> int:
        """The seed of run `index` (from 0) at `size`. Measuring and sizing never share runs."""
        return derive_seed(self.seed, "measure" if self.schedule else "size", size, index)
