"""One simulated job, sized many times over several processes.

Repeat i has a seed fixed by (job seed, i), and only an unbroken run of repeats from the first is
tallied. So the figures depend on neither the number of processes nor which sizings end first.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from popsizer.classroom.tally import Sizing, Tally
from popsizer.classroom.truth import true_size
from popsizer.errors import PopsizerError, UsageError
from popsizer.job import Job
from popsizer.job.options import parse_value, whole
from popsizer.seeds import derive_seed
from popsizer.session.records import job_fields
from popsizer.subjects.curve import CurveSubject
from popsizer.workers.workers import available_cores, parse_count

USUAL_REPEATS = 500
MOST_REPEATS = 100_000
# The sums are tiny, and a linear algebra library's own threads would fight the other processes.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def parse_repeats(repeats: object) -> int:
    return int(parse_value("repeats", whole(1, MOST_REPEATS), repeats))


class Repeater:
    """Starts at once and works in the background. Any thread may read or close it."""

    def __init__(
        self, job: Job, repeats: int | str = USUAL_REPEATS, workers: int | str | None = None
    ) -> None:
        if job.subject.curve is None:
            raise UsageError("Only a simulated job can be repeated: give `curve`.", "curve")
        self.job = job
        self.repeats = parse_repeats(repeats)
        self.true_size = true_size(job.goal, CurveSubject(job.subject).rate)
        self._guard = threading.Condition()
        self._waiting = iter(range(self.repeats))
        self._early: dict[int, Sizing] = {}  # ended while an earlier repeat was under way
        self._sizings: list[Sizing] = []
        self._error: PopsizerError | None = None
        self._closed = False
        asked = parse_value("workers", parse_count, "auto" if workers is None else workers)
        count = min(asked or available_cores(), 2 * available_cores(), self.repeats)
        self._children = [_start_child() for _ in range(count)]
        for child in self._children:
            threading.Thread(target=self._feed, args=(child,), daemon=True).start()

    def _feed(self, child: "subprocess.Popen[str]") -> None:
        # Writing to a child that has died fails; what it last said is reported below.
        with suppress(BrokenPipeError), child:
            assert child.stdin and child.stdout and child.stderr
            print(json.dumps(job_fields(self.job)), file=child.stdin)
            while (index := self._next_index()) is not None:
                with suppress(BrokenPipeError):
                    print(derive_seed(self.job.seed, "repeat", index), file=child.stdin, flush=True)
                if not (line := child.stdout.readline()):
                    self._fail(child.stderr.read().strip().rpartition("\n")[2])
                    return
                self._keep(index, Sizing(*json.loads(line)))

    def _next_index(self) -> int | None:
        with self._guard:
            return None if self._closed else next(self._waiting, None)

    def _keep(self, index: int, sizing: Sizing) -> None:
        with self._guard:
            self._early[index] = sizing
            while len(self._sizings) in self._early:
                self._sizings.append(self._early.pop(len(self._sizings)))
            self._guard.notify_all()

    def _fail(self, cause: str) -> None:
        with self._guard:
            if not self._closed:
                self._error = PopsizerError(f"A repeat's process ended: {cause or 'killed'}")
        self.close()

    def tally(self) -> Tally:
        """The repeats so far."""
        with self._guard:
            return Tally(self.job, self.true_size, tuple(self._sizings))

    def wait(self, timeout: float | None = None) -> bool:
        """True once no more will come. Raises PopsizerError if a process died."""
        with self._guard:
            over = self._guard.wait_for(
                lambda: self._closed or len(self._sizings) == self.repeats, timeout
            )
        if self._error:
            raise self._error
        return over

    def close(self) -> None:
        with self._guard:
            self._closed = True
            self._guard.notify_all()
        for child in self._children:
            child.kill()
        for child in self._children:
            child.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _start_child() -> "subprocess.Popen[str]":
    # Not multiprocessing, whose children import the caller's script again.
    command = [sys.executable, "-P", "-W", "ignore", "-m", "popsizer.classroom.repeat_child"]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        text=True,
        env=os.environ | ONE_THREAD,
        start_new_session=True,  # Ctrl+C is for the parent, which then reports what it has
    )


def repeat(
    curve: str, *, repeats: int = USUAL_REPEATS, workers: int | str | None = None, **options: Any
) -> Tally:
    """Size a simulated curve many times. Keywords are the flags of `popsizer repeat`."""
    with Repeater(Job.from_options({"curve": curve, **options}), repeats, workers) as repeater:
        repeater.wait()
        return repeater.tally()
