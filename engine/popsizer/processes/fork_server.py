"""Starting Python worker processes quickly, and giving them work. See `worker_process.py`."""

import os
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


class ForkServer:
    """The process that forks workers. It starts on first use, and ends when its socket closes."""

    def __init__(
        self,
        children: ProcessGroups,
        preload: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        """It imports the modules in `preload` once for all workers, which also get `env`."""
        self.children = children
        self._preload, self._env = preload, dict(env or {})
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None
        self._workers: set[int] = set()

    def fork(self, descriptors: Sequence[int]) -> int:
        with self._lock:
            self.children.check_open()
            if self._process is None or self._process.poll() is not None:
                self._start()
            process = self._ask(FORK, descriptors)
            if process is None:
                self.children.check_open()
                raise NoOutcome(f"{sys.executable} could not start a worker process.")
            self._workers.add(process)
            return process

    def reap(self, process: int) -> int | None:
        """The exit status of a worker that has been killed, unless the server has gone too."""
        with self._lock:
            if process not in self._workers:
                return None
            self._workers.remove(process)
            return self._ask(process)

    def close(self) -> None:
        with self._lock:
            while self._workers:
                self._ask(self._workers.pop())
            self._stop()

    def _start(self) -> None:
        self._stop()
        self._socket, far_end = socket.socketpair()
        program = [sys.executable, "-P", "-m", worker_process.__name__]
        with far_end:
            self._process = subprocess.Popen(
                [*program, str(far_end.fileno()), *self._preload],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                env=os.environ | self.children.environment | self._env,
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
