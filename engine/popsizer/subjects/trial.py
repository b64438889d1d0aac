from typing import NamedTuple

from popsizer.outcome import Outcome


class Trial(NamedTuple):
    """One run laid open, so that users can check how their GA is called and read."""

    call: str
    output: str
    outcome: Outcome | None
    error: str | None
