"""Suggesting the option that avoids a size at which a GA crashed."""

import re

from popsizer.errors import RunError, TimedOut
from popsizer.session.session import Session

TINY_SIZE = 10
# The kernel ends a process that takes too much memory with SIGKILL, which a shell reports as 137.
OUT_OF_MEMORY = re.compile(
    r"MemoryError|bad_alloc|out of memory|(cannot|unable to) allocate|allocation of \d+ bytes"
    r"|GB of memory|signal 9\b|status 137\b",
    re.IGNORECASE,
)


def hint_for(error: RunError, size: int, session: Session) -> str | None:
    worked = list(+session.state.consumed)
    if isinstance(error, TimedOut) or session.job.schedule or size in worked:
        return None
    if worked and size > max(worked) and OUT_OF_MEMORY.search(str(error)):
        return (
            f"It seems to have run out of memory at size {size:,}. Size {max(worked):,} ran, so "
            f"`max_size={max(worked)}` keeps to sizes that fit."
        )
    is_tiny = size <= TINY_SIZE or size < min(worked, default=2 * TINY_SIZE)
    is_first_odd = size % 2 and not any(tried % 2 for tried in worked)
    if session.job.subject.users_code and (is_tiny or is_first_odd):
        return (
            f"If the GA can't run with a population of {size}, rule such sizes out with "
            "`min_size` and `size_step`."
        )
    return None
