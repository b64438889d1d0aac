"""Where runs are done. One `Workers` may serve several sessions at once."""

import os
from concurrent.futures import Executor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from popsizer.errors import UsageError
from popsizer.job.options import parse_value, text, whole
from popsizer.job.subject import SubjectSpec
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.subjects.base import Subject
from popsizer.workers.backend import Backend
from popsizer.workers.pool import MOST_WORKERS, Pool
from popsizer.workers.runner import Runner

if TYPE_CHECKING:
    from popsizer.workers.dask import Cluster


def available_cores() -> int:
    """The cores that this process may use, which under Slurm are fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parse_count(value: object) -> int | None:
    """None stands for `auto`."""
    if str(value).strip().lower() == "auto":
        return None
    try:
        return int(whole(1, MOST_WORKERS)(value))
    except ValueError as error:
        raise ValueError(f"auto or {error}") from None


class Workers:
    """Building one only validates; pools start and connect on first use.

    With nothing given, built-in subjects get every core and users' code gets one worker, as it may
    not be safe to run twice at once. With a scheduler or an executor, `count` is an upper limit.
    """

    def __init__(
        self,
        count: int | str | None = None,
        scheduler: str | None = None,
        executor: Executor | None = None,
    ) -> None:
        if scheduler is not None and executor is not None:
            raise UsageError("Give a scheduler or an executor, not both.", "scheduler")
        if executor is not None and not callable(getattr(executor, "submit", None)):
            raise UsageError("executor must be a concurrent.futures executor.", "executor")
        given = None if count is None else parse_value("workers", parse_count, count)
        self._by_default = count is None and scheduler is None and executor is None
        self._executor = executor
        self._cluster = None if scheduler is None else _cluster_at(scheduler, given)
        # The standard executors, and loky's, tell their size in no other way.
        self._pool = Pool(given or getattr(executor, "_max_workers", None) or available_cores())
        self._pool_of_one = Pool(1)

    @property
    def count(self) -> int:
        """How many runs may be under way at once."""
        return self._pool.slots

    @property
    def are_awaited(self) -> bool:
        """Whether nothing can run until a cluster's first worker arrives."""
        return bool(self._cluster and self._cluster.has_no_workers)

    def count_for(self, spec: SubjectSpec) -> int:
        """How many runs of this subject may be under way at once."""
        return 1 if spec.manual or (self._by_default and spec.users_code) else self.count

    def runner(self, session: Session) -> Runner:
        """A runner on a freshly built subject."""
        spec = session.job.subject
        subject = build_subject(spec)
        site = None if spec.manual else self._remote_site(subject)
        if site is None and (self.count_for(spec) == 1 or subject.one_at_a_time):
            return Runner(subject, session, self._pool_of_one if self._by_default else self._pool)
        from popsizer.subjects.python.isolation import isolated
        from popsizer.workers.ahead import AheadRunner  # imports numpy

        subject = isolated(subject)
        return AheadRunner(subject, session, self._pool, site or Backend(subject))

    def _remote_site(self, subject: Subject) -> Backend | None:
        if self._cluster:
            return self._cluster.site(subject)
        if self._executor:
            from popsizer.workers.remote import ExecutorBackend

            return ExecutorBackend(subject, self._executor)
        return None

    def close(self) -> None:
        """An executor stays open, as it is the caller's."""
        self._pool.close()
        if self._cluster:
            self._cluster.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _cluster_at(address: str, most_slots: int | None) -> "Cluster":
    if not find_spec("distributed"):
        raise UsageError("`scheduler` needs Dask: pip install distributed.", "scheduler")
    from popsizer.workers.dask import Cluster

    return Cluster(parse_value("scheduler", text, address).strip(), most_slots)
