"""Doing batches of runs in other processes, such as those of a `concurrent.futures` executor."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import Any

from popsizer.errors import Interrupted, PopsizerError
from popsizer.outcome import Run
from popsizer.subjects.base import Subject
from popsizer.text import one_line
from popsizer.workers.backend import Backend, RunRequest
from popsizer.workers.bundle import BATCH_SECONDS, SubjectBundle, close_remote, do_batch


class RemoteBackend(Backend, ABC):
    """The subject is never loaded here, as what it needs may be installed only on the workers."""

    batch_seconds = BATCH_SECONDS

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._parcel: SubjectBundle | None = None
        self._futures: set[Future[Any]] = set()
        self._closed = False
        self.token = secrets.token_hex(16)

    def prepare(self) -> None:
        self._parcel = self._parcel or SubjectBundle.of(self.subject)

    def has_room(self, tasks: int) -> bool:
        return True  # The subject loads on other machines.

    def quicker_in_caller(self, run_seconds: float | None) -> bool:
        return False

    def do(self, requests: Sequence[RunRequest]) -> Sequence[Run | PopsizerError]:
        bundle = None  # most workers have it already
        try:
            while (results := self._ask(bundle, requests)) is None:
                bundle = self._parcel
        except PopsizerError as error:
            return [error] * len(requests)
        return results

    def _ask(
        self, bundle: SubjectBundle | None, requests: Sequence[RunRequest]
    ) -> Sequence[Run | PopsizerError] | None:
        if self._closed:
            raise Interrupted
        try:
            future = self.submit(bundle, requests)
            self._futures.add(future)
            try:
                if self._closed:
                    future.cancel()
                return future.result()
            finally:
                self._futures.discard(future)
        except PopsizerError:
            raise
        except Exception as error:  # each kind of executor has errors of its own
            cause = one_line(f"{type(error).__name__}: {error}", 200)
            raise PopsizerError(
                f"The workers could not do a run ({cause}). "
                "Check that they are up and have this version of popsizer, then resume."
            ) from error

    @abstractmethod
    def submit(
        self, bundle: SubjectBundle | None, requests: Sequence[RunRequest]
    ) -> Future[list[Run | PopsizerError] | None]:
        """Start `do_batch` on a worker."""

    def close(self) -> None:
        self._closed = True
        for future in self._futures.copy():
            future.cancel()


class ExecutorBackend(RemoteBackend):
    def __init__(self, subject: Subject, executor: Executor) -> None:
        super().__init__(subject)
        self._executor = executor

    def submit(
        self, bundle: SubjectBundle | None, requests: Sequence[RunRequest]
    ) -> Future[list[Run | PopsizerError] | None]:
        return self._executor.submit(do_batch, self.token, bundle, requests)

    def close(self) -> None:
        super().close()
        close_remote(self.token)  # an executor of threads has it in this process
