"""A single run with all its details, for users who are setting up their GA."""

from typing import NamedTuple

from popsizer.outcome import Outcome


class Trial(NamedTuple):
    """How a GA was called, what it printed, and what was read from that."""

    call: str
    output: str
    outcome: Outcome | None
    error: str | None
