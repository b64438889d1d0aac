"""Doing batches of runs on Dask. Its scheduler gives a dead worker's tasks to another."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

lazy from distributed import Client, get_worker
lazy from distributed.comm.addressing import get_address_host_port

from popsizer.errors import PopsizerError, UsageError
from popsizer.outcome import Run
from popsizer.subjects.base import Subject
from popsizer.workers.backend import RunRequest
from popsizer.workers.bundle import SubjectBundle, do_batch
from popsizer.workers.pool import MOST_WORKERS
from popsizer.workers.remote import RemoteBackend

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 1.0
GRACE_SECONDS = 2.0


class DaskCluster:
    """The connection to a scheduler, made on first use and again after it was lost."""

    def __init__(self, address: str, most_slots: int | None) -> None:
        self._address = address
        self._most_slots = most_slots or MOST_WORKERS
        self._lock = threading.Lock()
        self._client: Any = None
        self._threads, self._recount_at = 0, 0.0

    def client(self) -> Any:
        with self._lock:
            if self._client is None or self._client.status == "closed":
                self._client = self._connect()
            return self._client

    def _connect(self) -> Any:
        try:
            # First, as a client that was given a senseless address takes 20 s to go away.
            get_address_host_port(self._address)
            return Client(  # type: ignore[no-untyped-call]
                self._address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except OSError:
            raise PopsizerError(f"No Dask scheduler answers at {self._address}.") from None
        except (ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"`scheduler` must be like tcp://host:8786, not {self._address!r:.80}: {error}",
                "scheduler",
            ) from None

    def slots(self) -> int:
        """Workers come and go. With none, one task waits for the first to arrive."""
        if (now := time.monotonic()) > self._recount_at:
            self._recount_at = now + RECOUNT_SECONDS
            client = self._client
            if client and client.status == "running":
                with suppress(OSError):  # the tasks under way will report it
                    self._threads = sum(client.nthreads().values())
        return max(1, min(self._threads, self._most_slots))

    @property
    def waiting(self) -> str:
        """Why nothing can run yet; empty once a worker has arrived."""
        return "Waiting for Dask workers" if self._client and not self._threads else ""

    def note_finished_batch(self) -> None:
        """Called for each batch of runs that came back."""

    def backend(self, subject: Subject) -> DaskBackend:
        return DaskBackend(subject, self)

    def close(self) -> None:
        if self._client:
            self._client.close()


class DaskBackend(RemoteBackend):
    def __init__(self, subject: Subject, cluster: DaskCluster) -> None:
        super().__init__(subject)
        self._cluster = cluster
        self._client: Any = None

    def prepare(self) -> None:
        super().prepare()
        self._client = self._cluster.client()

    def count_slots(self, known: int) -> int:
        return self._cluster.slots()

    def do(self, requests: Sequence[RunRequest]) -> Sequence[Run | PopsizerError]:
        results = super().do(requests)
        self._cluster.note_finished_batch()
        return results

    def submit(self, bundle: SubjectBundle | None, requests: Sequence[RunRequest]) -> Any:
        return self._client.submit(
            popsizer_batch, _BatchArguments(self.token, bundle, requests), pure=False
        )


class _BatchArguments:
    """Dask would search a tuple or list for task keys, and rebuild it."""

    def __init__(
        self, token: str, bundle: SubjectBundle | None, requests: Sequence[RunRequest]
    ) -> None:
        self.arguments = token, bundle, requests


def popsizer_batch(batch: _BatchArguments) -> list[Run | PopsizerError] | None:
    """Dask cannot stop a task, but marks it when its client cancels it or dies."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    results = do_batch(*batch.arguments, abandoned=lambda: task.state == "cancelled")
    if results and not all(isinstance(result, Run) for result in results):
        # A batch system that ends this worker may kill its runs first. That is no error of the
        # GA's: wait to be killed too, and the scheduler gives the batch to another worker.
        time.sleep(GRACE_SECONDS)
    return results
