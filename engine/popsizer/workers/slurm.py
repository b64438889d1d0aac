"""Dask workers as Slurm jobs.

dask-jobqueue runs the scheduler and writes the jobs' script. The jobs are submitted and counted
here, because its `scale` does not replace those that end, and its `adapt` asks for too few.
"""

import inspect
import logging
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import dask
lazy from dask_jobqueue import SLURMCluster
lazy from dask_jobqueue.core import Job
lazy from dask_jobqueue.slurm import SLURMJob
lazy from distributed import Client
lazy from distributed.security import Security

from popsizer.errors import Interrupted, PopsizerError, UsageError
from popsizer.text import counted, one_line
from popsizer.workers.dask import DaskCluster
from popsizer_sessions.catalogue import home
from popsizer_sessions.errors import explained

QUEUE_SECONDS = 2.0  # between looks at the queue at first; a long wait makes them rarer
SLOWEST_QUEUE_SECONDS = 30.0
COMMAND_SECONDS = 120
LOG_LINES = 6
# sbatch's names for the settings that dask-jobqueue has to know.
JOBQUEUE_NAMES = {"cpus_per_task": "cores", "time": "walltime", "partition": "queue"}
LIST_SETTINGS = ("job_script_prologue", "job_extra_directives", "job_directives_skip")
COUNT_SETTINGS = ("cores", "processes", "job_cpu")


class SlurmCluster(DaskCluster):
    """Keeps enough jobs in the queue while runs are wanted, and cancels them when closed."""

    def __init__(self, settings: Mapping[str, str], workers: int | None) -> None:
        self._settings, self._sbatch_options = _split(settings)
        cores = self._settings.get("cores", 1)
        self._jobs_wanted = -(-(workers or cores) // cores)
        super().__init__("", workers or cores)
        self._jobqueue: Any = None
        self._folder: Path | None = None  # only this user can read it: the jobs' logs and keys
        self._jobs: dict[str, str] = {}  # by id, the reason that it waits, if it does
        self._jobs_lock = threading.Lock()
        self._closed = False
        self._ended_without_runs = 0
        self._keep_logs = False
        self._queue_seconds, self._queue_due = QUEUE_SECONDS, 0.0

    @property
    def waiting(self) -> str:
        if not super().waiting:
            return ""
        jobs = list(self._jobs.values())
        if reasons := sorted(set(filter(None, jobs))):
            return f"Waiting in the Slurm queue ({counted(len(jobs), 'job')}: {', '.join(reasons)})"
        return "Waiting for the Slurm jobs to start"

    def note_finished_batch(self) -> None:
        self._ended_without_runs = 0

    def _connect(self) -> Any:
        with self._jobs_lock:
            if self._closed:
                raise Interrupted
            self._jobqueue = self._jobqueue or self._start_scheduler()
            self._submit_jobs()
        return Client(self._jobqueue, set_as_default=False)  # type: ignore[no-untyped-call]

    def _start_scheduler(self) -> Any:
        with explained("write", home()):
            (home() / "slurm").mkdir(parents=True, exist_ok=True)
            self._folder = self._folder or Path(tempfile.mkdtemp(dir=home() / "slurm"))
        settings = {"cores": 1, "processes": 1, "job_name": "popsizer", **self._settings}
        skipped = settings.pop("job_directives_skip", [])
        if not ("memory" in settings or dask.config.get("jobqueue.slurm.memory", None)):
            # dask-jobqueue insists on a figure, but the cluster's own default is the safe one.
            settings["memory"], skipped = "1GB", [*skipped, "--mem"]
        scheduler = {
            "dashboard": False,
            "dashboard_address": "127.0.0.1:0",
            "allowed_failures": 10**6,  # a walltime is no fault of the run that it cuts short
        }
        if not ("interface" in settings or dask.config.get("jobqueue.slurm.interface", None)):
            scheduler["host"] = socket.gethostname()
        try:
            return SLURMCluster(
                **settings,
                job_directives_skip=skipped,
                nanny=settings["processes"] > 1,
                worker_extra_args=["--name=$SLURM_JOB_ID", "--memory-limit=0", "--no-dashboard"],
                security=_new_keys(self._folder),
                scheduler_options=scheduler,
                silence_logs=logging.CRITICAL,
            )
        except (ValueError, TypeError, RuntimeError) as error:
            cause = one_line(str(error), 300)
            raise UsageError(f"Dask cannot start with this `slurm`: {cause}", "slurm") from None

    def _submit_jobs(self) -> None:
        script = self._jobqueue.job_script().replace(
            str(self._folder), shlex.quote(str(self._folder))
        )
        options = ["--parsable", f"--output={self._folder}/%j.log", *self._sbatch_options]
        while len(self._jobs) < self._jobs_wanted:
            try:
                self._jobs[_call(["sbatch", *options], script).split()[-1].split(";")[0]] = ""
            except PopsizerError:
                if not self._jobs:
                    raise
                return  # the cluster limits the jobs of a user, so go on with those that it took

    def slots(self) -> int:
        slots = super().slots()
        if self._threads >= self._most_slots:
            self._queue_seconds = QUEUE_SECONDS
        elif time.monotonic() > self._queue_due and self._jobs_lock.acquire(blocking=False):
            try:
                if self._jobqueue and not self._closed:
                    self._replace_ended_jobs()
            finally:
                self._queue_due = time.monotonic() + self._queue_seconds
                self._queue_seconds = min(1.1 * self._queue_seconds, SLOWEST_QUEUE_SECONDS)
                self._jobs_lock.release()
        return slots

    def _replace_ended_jobs(self) -> None:
        try:
            listed = _call(["squeue", "--noheader", f"--user={os.getuid()}", "--format=%i %r"])
        except PopsizerError:
            return  # a busy controller often misses one call, and the jobs are none the worse
        queue = dict(line.strip().partition(" ")[::2] for line in listed.splitlines())
        ended = [job for job in self._jobs if job not in queue]
        self._jobs = {job: queue[job].removeprefix("None") for job in self._jobs if job in queue}
        self._ended_without_runs += len(ended)
        if ended and self._ended_without_runs > 2 * self._jobs_wanted:
            count, self._ended_without_runs = self._ended_without_runs, 0
            raise self._jobs_fail(count, self._folder / f"{ended[-1]}.log")  # type: ignore[operator]
        self._submit_jobs()

    def _jobs_fail(self, count: int, log: Path) -> PopsizerError:
        self._keep_logs = True
        lines = [
            f"{count} Slurm jobs in a row ended without finishing a run. A run may need a longer "
            "walltime or more memory, or the nodes may need another interface to reach this "
            f"machine. All three are set with `slurm`. The last job's log is {log}."
        ]
        with suppress(OSError):
            last = log.read_text(errors="replace").splitlines()[-LOG_LINES:]
            lines += ["  " + one_line(line, 200) for line in last]
        return PopsizerError("\n".join(lines))

    def close(self) -> None:
        with self._jobs_lock:
            self._closed = True
            jobs, self._jobs = self._jobs, {}
        if jobs:
            with suppress(PopsizerError):  # they also end by themselves, once the scheduler is gone
                _call(["scancel", *jobs])
        super().close()
        if self._jobqueue:
            self._jobqueue.close()
        if self._folder and not self._keep_logs:
            shutil.rmtree(self._folder, ignore_errors=True)


def _new_keys(folder: Path) -> Any:
    """Without TLS keys, anyone on the cluster could run code as this user through the scheduler."""
    made = Security.temporary()  # type: ignore[no-untyped-call]
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    with explained("write", folder):
        key.write_text(made.tls_worker_key)
        certificate.write_text(made.tls_worker_cert)
    files = {"tls_ca_file": str(certificate)}
    for role in ("client", "scheduler", "worker"):
        files |= {f"tls_{role}_key": str(key), f"tls_{role}_cert": str(certificate)}
    return Security(require_encryption=True, **files)  # type: ignore[no-untyped-call]


def _split(settings: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The keywords that dask-jobqueue knows, and the rest as options of sbatch."""
    known = {*inspect.signature(Job).parameters, *inspect.signature(SLURMJob).parameters}
    keywords: dict[str, Any] = {}
    options = []
    for key, value in settings.items():
        name = JOBQUEUE_NAMES.get(key, key)
        if name not in known:
            options.append("--" + key.replace("_", "-") + (f"={value}" if value else ""))
        elif name in COUNT_SETTINGS:
            if not (value.isdecimal() and int(value)):
                raise UsageError(
                    f"In `slurm`, {key} must be 1 or more, not {value!r:.80}.", "slurm"
                )
            keywords[name] = int(value)
        else:
            keywords[name] = [value] if name in LIST_SETTINGS else value
    return keywords, options


def _call(command: list[str], script: str = "") -> str:
    try:
        # In a session of its own, Ctrl+C cannot lose the id of a job that was just submitted.
        done = subprocess.run(
            command,
            input=script,
            capture_output=True,
            text=True,
            timeout=COMMAND_SECONDS,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PopsizerError(f"Slurm's {command[0]} could not be run: {error}") from None
    if done.returncode:
        raise PopsizerError(f"Slurm refused: {one_line(done.stderr, 400)}")
    return done.stdout
