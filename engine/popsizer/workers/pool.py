"""A number of slots, each given to whichever session has the most urgent run to do."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from popsizer.errors import Interrupted

MOST_WORKERS = 4096

Task = Callable[[], None]


class TaskSource(Protocol):
    """The pool calls these with its lock held."""

    def priority(self) -> float | None:
        """How urgent its next task is, if it has one."""

    def take_task(self) -> Task:
        """That task, which must not raise."""


class Pool:
    """Threads suffice: they wait on a child, a cluster or compiled code that frees the GIL."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self.changed = threading.Condition()  # guards the task sources' state too
        self.sources: list[TaskSource] = []
        self.finished = 0
        self._busy = 0
        self._borrowers = 0  # waiting, and first in line, as their runs are needed now
        self._threads = ThreadPoolExecutor(MOST_WORKERS, "popsizer-worker")  # started on demand

    @property
    def free(self) -> int:
        return self.slots - self._busy

    def borrow_slot(self, give_up: Callable[[], bool]) -> None:
        """Wait for a slot in which the caller does a run itself. Raises Interrupted."""
        with self.changed:
            self._borrowers += 1
            try:
                while self.free <= 0 and not give_up():
                    self.changed.wait()
            finally:
                self._borrowers -= 1
            if give_up():
                raise Interrupted
            self._busy += 1

    def return_slot(self) -> None:
        with self.changed:
            self._busy -= 1
            if self.sources or self._borrowers:
                self.fill()
                self.changed.notify_all()

    def fill(self) -> None:
        with self.changed:
            while task := self._take_slot():
                self._threads.submit(self._work, task)

    def _take_slot(self) -> Task | None:
        if self.free <= self._borrowers:
            return None
        offers = [
            (priority, each) for each in self.sources if (priority := each.priority()) is not None
        ]
        if not offers:
            return None
        self._busy += 1
        return max(offers, key=lambda pair: pair[0])[1].take_task()

    def _work(self, task: Task | None) -> None:
        while task:
            task()
            with self.changed:
                self._busy -= 1
                self.finished += 1
                task = self._take_slot()
                self.changed.notify_all()

    def close(self) -> None:
        self._threads.shutdown(wait=False)
