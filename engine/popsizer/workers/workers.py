"""Where runs are done. One `Workers` may serve several sessions at once."""

import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from importlib.util import find_spec
from typing import Self

from popsizer.errors import UsageError
from popsizer.job.options import parse_value, text, whole
from popsizer.job.subject import SubjectSpec
from popsizer.limits import available_cores
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.subjects.base import Subject
from popsizer.workers.backend import Backend
from popsizer.workers.pool import MOST_WORKERS, Pool
from popsizer.workers.runner import Runner
lazy from popsizer.subjects.python.isolation import isolated
lazy from popsizer.workers.ahead import AheadRunner
lazy from popsizer.workers.dask import DaskCluster
lazy from popsizer.workers.remote import ExecutorBackend
lazy from popsizer.workers.slurm import SlurmCluster

SlurmSettings = Mapping[str, str | int] | Sequence[str]  # in a sequence, each is KEY=VALUE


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
        slurm: SlurmSettings | None = None,
        executor: Executor | None = None,
    ) -> None:
        if scheduler is not None and executor is not None:
            raise UsageError("Give a scheduler or an executor, not both.", "scheduler")
        if executor is not None and not callable(getattr(executor, "submit", None)):
            raise UsageError("executor must be a concurrent.futures executor.", "executor")
        given = None if count is None else parse_value("workers", parse_count, count)
        self._by_default = count is None and scheduler is None and executor is None
        self._executor = executor
        self._cluster = _choose_cluster(scheduler, slurm, given)
        # The standard executors, and loky's, tell their size in no other way.
        self._pool = Pool(given or getattr(executor, "_max_workers", None) or available_cores())
        self._pool_of_one = Pool(1)

    @property
    def count(self) -> int:
        """How many runs may be under way at once."""
        return self._pool.slots

    @property
    def waiting(self) -> str:
        """Why nothing can run yet, such as a wait in a queue; usually empty."""
        return self._cluster.waiting if self._cluster else ""

    def count_for(self, spec: SubjectSpec) -> int:
        """How many runs of this subject may be under way at once."""
        return 1 if spec.manual or (self._by_default and spec.users_code) else self.count

    def runner(self, session: Session) -> Runner:
        """A runner on a freshly built subject."""
        spec = session.job.subject
        subject = build_subject(spec)
        backend = None if spec.manual else self._remote_backend(subject)
        if backend is None and (self.count_for(spec) == 1 or subject.one_at_a_time):
            return Runner(subject, session, self._pool_of_one if self._by_default else self._pool)
        subject = isolated(subject)
        return AheadRunner(subject, session, self._pool, backend or Backend(subject))

    def _remote_backend(self, subject: Subject) -> Backend | None:
        if self._cluster:
            return self._cluster.backend(subject)
        if self._executor:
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


def _choose_cluster(
    scheduler: str | None, slurm: SlurmSettings | None, count: int | None
) -> DaskCluster | None:
    address = "" if scheduler is None else parse_value("scheduler", text, scheduler).strip()
    if address.lower() == "slurm":
        _need_extra("slurm", "dask_jobqueue", "cryptography")
        settings = parse_value("slurm", _parse_settings, slurm or ())
        if not shutil.which("sbatch"):
            raise UsageError("This machine has no sbatch, so it cannot use Slurm.", "scheduler")
        return SlurmCluster(settings, count)
    if slurm:
        raise UsageError('`slurm` goes with `scheduler="slurm"`.', "slurm")
    if scheduler is None:
        return None
    _need_extra("dask", "distributed")
    return DaskCluster(address, count)


def _need_extra(extra: str, *modules: str) -> None:
    if missing := [name.replace("_", "-") for name in modules if not find_spec(name)]:
        raise UsageError(
            f"This `scheduler` needs popsizer's {extra} extra: pip install {' '.join(missing)}",
            "scheduler",
        )


def _parse_settings(given: SlurmSettings) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{key}={value}" for key, value in given.items()]
    settings = {}
    for setting in [given] if isinstance(given, str) else given:
        key, equals, value = str(setting).partition("=")
        key = key.strip().lstrip("-").lower().replace("-", "_")
        if not (equals and key.isidentifier() and value.isprintable()):
            raise ValueError("KEY=VALUE, such as walltime=02:00:00")
        settings[key] = value.strip()
    return settings
