"""The main program of a fork server, and of the worker processes that it forks.

The server imports the modules named on its command line but none of the user's code, so forking it
is safe and a new worker costs milliseconds. multiprocessing's own fork server would import the
user's main script, and cannot start inside Textual or a Dask worker.
"""

import atexit
import faulthandler
import gc
import io
import os
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

# A request is FORK with two descriptors, answered by a process id, or a process id to end,
# answered by its exit status.
MESSAGE = struct.Struct("q")
FORK = 0


def serve_forks(parent: socket.socket, preload: list[str]) -> None:
    for module in preload:
        import_module(module)
    gc.freeze()  # Otherwise each worker would copy these pages just to collect garbage.

    while True:
        request, descriptors, _, _ = socket.recv_fds(parent, MESSAGE.size, 2)
        if not request:
            return
        (process,) = MESSAGE.unpack(request)
        if process != FORK:
            os.kill(process, signal.SIGKILL)
            answer = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        elif (answer := os.fork()) == 0:
            parent.close()
            _become_worker(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        parent.sendall(MESSAGE.pack(answer))


def _become_worker(requests: int, output: int) -> None:
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.set_inheritable(requests, False)
    connection = Connection(requests)
    # The parent learns of a crash when this closes, so the GA's own children must not hold it.
    os.register_at_fork(after_in_child=connection.close)
    faulthandler.enable(c_stack=False)
    try:
        _serve_requests(connection)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _serve_requests(connection: Connection) -> None:
    """After the environment, each request is a callable, and is answered with its value."""
    environment = connection.recv()
    os.environ.clear()
    os.environ.update(environment)
    request = connection.recv()
    while True:
        answer = request()
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream and not stream.closed:
                stream.flush()
        # The handler is set before the answer is sent, as the job may end the moment it arrives.
        users_handler = signal.signal(signal.SIGTERM, _exit_tidily)
        connection.send(answer)
        request = connection.recv()
        signal.signal(signal.SIGTERM, users_handler or signal.SIG_DFL)


def _exit_tidily(*_: object) -> None:
    """Run the exit handlers and flush open files, which is far quicker than a normal exit."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
    os._exit(0)


if __name__ == "__main__":
    serve_forks(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
