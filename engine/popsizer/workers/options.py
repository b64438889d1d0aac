"""The choice of workers, as the user gave it."""

from typing import NamedTuple


class WorkerOptions(NamedTuple):
    """Kept as typed, so that a detached process can be given the same."""

    workers: str | None = None
    scheduler: str | None = None
    slurm: tuple[str, ...] = ()  # KEY=VALUE

    def flags(self) -> list[str]:
        given = [("workers", self.workers), ("scheduler", self.scheduler)]
        given += [("slurm", setting) for setting in self.slurm]
        return [f"--{name}={value}" for name, value in given if value]
