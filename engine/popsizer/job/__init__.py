"""One validated description of a job, for flags, form, study file, Python and session header."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from popsizer.errors import UsageError
from popsizer.job.goal import LARGEST_SIZE, MOST_RUNS, TOLERANCES, Goal, Tolerance
from popsizer.job.methods import DEFAULT_METHOD
from popsizer.job.options import known_keys, options_of, parse_value, whole
from popsizer.job.subject import OPEN_TO_CHANGE, SubjectSpec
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
        subject_names, goal_names = options_of(SubjectSpec), [*options_of(Goal), "pin"]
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

    def measuring(self, schedule: Iterable[Sequence[Any]]) -> Self:
        """The job that runs this subject a fixed number of times at each (size, runs)."""
        checked = tuple(
            (
                parse_value("size", whole(1, LARGEST_SIZE), size),
                parse_value("runs", whole(1, MOST_RUNS), runs),
            )
            for size, runs in schedule
        )
        return replace(self, schedule=checked)

    def changed(self, directory: str | Path | None = None, **changes: Any) -> Self:
        """The job that carries this one on with other options, from the runs that it has."""
        pin = changes.pop("pin", self.goal.pin)
        changes = known_keys(changes, [*options_of(Goal), *OPEN_TO_CHANGE])
        subject = self.subject
        if directory is not None and not Path(directory).is_dir():
            raise UsageError(f"`directory` {directory} is not a folder.", "directory")
        adjusted = {name: changes.pop(name) for name in OPEN_TO_CHANGE if name in changes}
        if adjusted or directory is not None:
            options = {name: getattr(subject, name) for name in subject.to_options()}
            subject = SubjectSpec.from_options(options | adjusted, directory or subject.directory)
        # The paper's methods fix their grid or bracket by the tolerance, and can't tighten it.
        if changes.keys() & TOLERANCES:
            changes.setdefault("method", DEFAULT_METHOD)
        goal = self.goal.changed(**changes, pin=pin)
        for name in ("target", "delta"):
            if getattr(goal, name) != getattr(self.goal, name):
                raise UsageError(
                    f"Another `{name}` needs a new session: the evidence so far was "
                    f"gathered for {getattr(self.goal, name):g}.",
                    name,
                )
        return replace(self, subject=subject, goal=goal)

    def run_seed(self, size: int, index: int) -> int:
        """The seed of run `index` (from 0) at `size`. Measuring and sizing never share runs."""
        return derive_seed(self.seed, "measure" if self.schedule else "size", size, index)
