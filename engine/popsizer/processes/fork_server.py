"""Starting Python worker processes quickly, and giving them work. See `worker_process.py`."""

import os
import re
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing import Pipe

from popsizer.processes import worker_process
from popsizer.processes.groups import NoOutcome, ProcessGroups, describe_exit
from popsizer.processes.output import Pipes, Tail
from popsizer.processes.worker_process import FORK, MESSAGE

IDLE_SECONDS = 3.0  # how long a server waits for another job, such as a study's next cell
# A server reads these as it starts. Each worker gets the others when it is forked.
STARTUP_VARIABLES = re.compile(
    r"PYTHON|THREADS|^(LD|DYLD|LC|NPY|NUMPY|OMP|KMP|MKL|OPENBLAS)_|^LANG"
)


class ServerProcess:
    """The process that forks workers. It starts on demand, and ends when its socket closes."""

    def __init__(self, preload: Sequence[str]) -> None:
        self._preload = preload
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None
        self._descendants = ProcessGroups()  # to find a daemon that a worker forked
        self._workers: set[int] = set()
        self._idle_timer: threading.Timer | None = None

    def fork(self, descriptors: Sequence[int], env: Mapping[str, str]) -> int | None:
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            if self._process is None or self._process.poll() is not None:
                self._start(env)
            if process := self._ask(FORK, descriptors):
                self._workers.add(process)
            return process

    def reap(self, process: int) -> int | None:
        """Kill a worker, and give its exit status unless the server has gone too."""
        with self._lock:
            if process not in self._workers:
                return None
            self._workers.remove(process)
            if not self._workers:
                self._idle_timer = threading.Timer(IDLE_SECONDS, self._stop_if_idle)
                self._idle_timer.daemon = True
                self._idle_timer.start()
            return self._ask(process)

    def _stop_if_idle(self) -> None:
        with self._lock:
            if not self._workers:
                self._stop()
                self._descendants.close()
                self._descendants = ProcessGroups()

    def _start(self, env: Mapping[str, str]) -> None:
        self._stop()
        self._descendants.mark()
        self._socket, far_end = socket.socketpair()
        program = [sys.executable, "-P", "-m", worker_process.__name__]
        with far_end:
            self._process = subprocess.Popen(
                [*program, str(far_end.fileno()), *self._preload],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env={**env, **self._descendants.environment},
                start_new_session=True,
            )

    def _stop(self) -> None:
        self._workers.clear()
        if self._process and self._socket:
            self._socket.close()
            self._process.kill()
            self._process.wait()

    def _ask(self, request: int, descriptors: Sequence[int] = ()) -> int | None:
        assert self._socket is not None
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [MESSAGE.pack(request)], descriptors)
            if answer := self._socket.recv(MESSAGE.size, socket.MSG_WAITALL):
                return int(MESSAGE.unpack(answer)[0])
        return None


_SERVERS: dict[object, ServerProcess] = {}
os.register_at_fork(after_in_child=_SERVERS.clear)


class ForkServer:
    """One job's use of a server. Jobs share it, as it holds none of the user's code."""

    def __init__(
        self, children: ProcessGroups, preload: Sequence[str], env: Mapping[str, str]
    ) -> None:
        """The modules in `preload` are imported once for all workers, which also get `env`."""
        self.children = children
        self.env = os.environ | children.environment | dict(env)
        at_startup = frozenset(
            item for item in self.env.items() if STARTUP_VARIABLES.search(item[0])
        )
        self._server = _SERVERS.setdefault((*preload, at_startup), ServerProcess(preload))
        self._workers: set[int] = set()

    def fork(self, descriptors: Sequence[int]) -> int:
        self.children.check_open()
        if (process := self._server.fork(descriptors, self.env)) is None:
            self.children.check_open()
            raise NoOutcome(f"{sys.executable} could not start a worker process.")
        self._workers.add(process)
        return process

    def reap(self, process: int) -> int | None:
        if process not in self._workers:  # Its id may by now be another job's worker.
            return None
        self._workers.discard(process)
        return self._server.reap(process)

    def close(self) -> None:
        for process in self._workers.copy():
            self.reap(process)


class WorkerProcess:
    """One forked process. It serves one thread at a time."""

    def __init__(self, server: ForkServer) -> None:
        self._server = server
        self._children = server.children
        self._connection, far_connection = Pipe()
        self._output, far_output = Pipe(duplex=False)
        with far_connection, far_output:
            self.pid = server.fork([far_connection.fileno(), far_output.fileno()])
        self._children.adopt(self.pid)
        with suppress(ConnectionError):  # The first request tells how it ended.
            self._connection.send(server.env)

    def ask[T](self, request: Callable[[], T], printed: Tail, time_limit: float | None) -> T:
        """Call `request` in the worker. Where this raises, the worker has been ended."""
        pipes = Pipes({self._output.fileno(): printed.add, self._connection.fileno(): None})
        answers: list[T] = []
        try:
            with (
                self._children.limited(self.pid, time_limit),
                suppress(EOFError, ConnectionError),
            ):
                self._connection.send(request)
                while not pipes.pump(None):
                    pass
                pipes.pump(0)
                answers.append(self._connection.recv())
        except BaseException:
            self.end()
            raise
        if answers:
            return answers[0]
        status = self.end()
        raise NoOutcome(f"its process {'ended' if status is None else describe_exit(status)}.")

    def end(self) -> int | None:
        if self._connection.closed:
            return None
        self._children.dismiss(self.pid)
        self._connection.close()
        self._output.close()
        return self._server.reap(self.pid)
