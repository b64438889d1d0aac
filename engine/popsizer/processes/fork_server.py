"""The near side of a function's runs: asking the processes of `host.py` for work."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from popsizer.processes.groups import ProcessGroups, describe_exit
from popsizer.processes.output import Pipes, Tail
from popsizer.subjects.python.worker_process import FORK, MESSAGE
from popsizer.subjects.users_code import NoOutcome


class ForkServer:
    """The process that forks hosts. It ends by itself when the line to it closes."""

    def __init__(self, children: ProcessGroups) -> None:
        self.children = children
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._line: socket.socket | None = None
        self._hosts: set[int] = set()

    def fork(self, descriptors: Sequence[int]) -> int:
        with self._lock:
            self.children.check_open()
            if self._process is None or self._process.poll() is not None:
                self._start()
            process = self._ask(FORK, descriptors)
            if process is None:
                self.children.check_open()
                raise NoOutcome(f"{sys.executable} could not start a process for the function.")
            self._hosts.add(process)
            return process

    def reap(self, process: int) -> int | None:
        """The exit status of a host that has been killed, unless its nursery has gone too."""
        with self._lock:
            if process not in self._hosts:
                return None
            self._hosts.remove(process)
            return self._ask(process)

    def close(self) -> None:
        with self._lock:
            while self._hosts:
                self._ask(self._hosts.pop())
            self._stop()

    def _start(self) -> None:
        self._stop()
        self._line, far_end = socket.socketpair()
        with far_end:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "popsizer.subjects.python.worker_process",
                    str(far_end.fileno()),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                # The order of a set of strings must not differ after a resume.
                env=os.environ | {"PYTHONHASHSEED": "0"},
                start_new_session=True,
            )

    def _stop(self) -> None:
        self._hosts.clear()
        if self._process and self._line:
            self._line.close()
            self._process.kill()
            self._process.wait()

    def _ask(self, request: int, descriptors: Sequence[int] = ()) -> int | None:
        assert self._line is not None
        with suppress(ConnectionError):
            socket.send_fds(self._line, [MESSAGE.pack(request)], descriptors)
            if answer := self._line.recv(MESSAGE.size, socket.MSG_WAITALL):
                return int(MESSAGE.unpack(answer)[0])
        return None


class WorkerProcess:
    """One process that runs the user's function. It serves one thread at a time."""

    def __init__(self, nursery: ForkServer) -> None:
        self._nursery = nursery
        self._children = nursery.children
        self._line, far_line = Pipe()
        self._output, far_output = Pipe(duplex=False)
        with far_line, far_output:
            self._process = nursery.fork([far_line.fileno(), far_output.fileno()])
        self._children.adopt(self._process)

    def ask(self, request: Any, printed: Tail, time_limit: float | None) -> Any:
        """The host's answer. Where this raises, the host has been ended."""
        pipes = Pipes({self._output.fileno(): printed.add, self._line.fileno(): None})
        answers = []
        try:
            with (
                self._children.limited(self._process, time_limit),
                suppress(EOFError, ConnectionError),
            ):
                self._line.send(request)
                while not pipes.pump(None):
                    pass
                pipes.pump(0)
                answers.append(self._line.recv())
        except BaseException:
            self.end()
            raise
        if answers:
            return answers[0]
        status = self.end()
        raise NoOutcome(f"its process {'ended' if status is None else describe_exit(status)}.")

    def end(self) -> int | None:
        if self._line.closed:
            return None
        self._children.dismiss(self._process)
        self._line.close()
        self._output.close()
        return self._nursery.reap(self._process)
