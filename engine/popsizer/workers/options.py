"""The choice of workers, as the user gave it."""

from typing import NamedTuple


class WorkerOptions(NamedTuple):
    """As typed, so that a detached process can be given the same."""

    workers: str | None = None
    scheduler: str | None = None
