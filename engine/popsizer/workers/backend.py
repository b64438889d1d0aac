"""Where a session's batches of runs are done: this machine, unless `remote.py` says otherwise."""

import time
from collections.abc import Iterable, Iterator, Sequence

from popsizer.errors import PopsizerError
from popsizer.outcome import Run
from popsizer.subjects.base import Subject
from popsizer.workers.runner import attempt

RunRequest = tuple[int, int] | tuple[int, int, bool]  # size, seed, and whether in a fresh process
SHORT_RUN = 0.0015  # seconds; guessing and handing over such a run would eat most of the gain
OVERRUN = 4


def do_requests(
    subject: Subject, requests: Sequence[RunRequest], seconds: float
) -> Iterator[Run | PopsizerError]:
    """Stops early where the runs prove far longer than the `seconds` that all were to take."""
    deadline = time.monotonic() + OVERRUN * seconds
    for request in requests:
        try:
            yield attempt(subject, *request)
        except PopsizerError as error:
            yield error
        if time.monotonic() > deadline:
            return


class Backend:
    batch_seconds = 0.005  # shorter runs go out several at a time

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def prepare(self) -> None:
        self.subject.prepare()

    def count_slots(self, known: int) -> int:
        """How many tasks it can do at once, where that changes."""
        return known

    def has_room(self, tasks: int) -> bool:
        """Whether one more task should start beside so many."""
        return tasks < self.subject.room_for_runs

    def quicker_in_caller(self, run_seconds: float | None) -> bool:
        """Before any run is timed, a built-in subject is taken to be quick and a user's slow."""
        return not self.subject.spec.users_code if run_seconds is None else run_seconds < SHORT_RUN

    def do(self, requests: Sequence[RunRequest]) -> Iterable[Run | PopsizerError]:
        """The results of the first requests, or all. Raises Interrupted."""
        return do_requests(self.subject, requests, self.batch_seconds)

    def close(self) -> None:
        """From any thread: end the batches that closing the subject would not."""
