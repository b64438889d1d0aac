"""The far side of a function's runs: a nursery process, and the hosts that it forks.

The nursery has imported popsizer and numpy but none of the user's code, so that forking it is safe
and a new host costs milliseconds. A host imports the user's function once and does one run at a
time. multiprocessing's own server would import the user's main script, and cannot start inside
Textual or a Dask worker.
"""

import atexit
import faulthandler
import gc
import io
import os
import pickle
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.outcome import Outcome

# A request is FORK with two descriptors, answered by a process id, or a process id to end,
# answered by its exit status.
MESSAGE = struct.Struct("q")
FORK = 0


def serve_nursery(parent: socket.socket) -> None:
    for module in ("cloudpickle", "popsizer.subjects.python.call"):
        import_module(module)  # once here, rather than in every host
    gc.freeze()  # or each host would copy these pages just to collect garbage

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
            become_host(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        parent.sendall(MESSAGE.pack(answer))


def become_host(line: int, output: int) -> None:
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.set_inheritable(line, False)
    connection = Connection(line)
    # The parent learns of a crash when the line closes, so the GA's own children must not hold it.
    os.register_at_fork(after_in_child=connection.close)
    faulthandler.enable()
    try:
        serve_runs(connection)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def serve_runs(connection: Connection) -> None:
    """Each answer is what was asked for, or the text of what went wrong."""
    from popsizer.subjects.python.call import call
    from popsizer.subjects.python.seeding import Generators

    def answer(message: Any) -> None:
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream and not stream.closed:
                stream.flush()
        connection.send(message)

    try:
        function = _load(*connection.recv())
    except PopsizerError as error:
        answer(str(error))
        return
    generators = Generators(function)
    reply: Outcome | str | None = None
    while True:
        # Before the answer, since the job may end the moment that it has it.
        users_handler = signal.signal(signal.SIGTERM, _leave)
        answer(reply)
        request = connection.recv()
        signal.signal(signal.SIGTERM, users_handler or signal.SIG_DFL)
        try:
            reply = call(function, generators, *request)
        except ValueError as error:
            reply = str(error)


def _leave(*_: object) -> None:
    """What the user's code expects of an exit, in a fraction of the time that a real one takes."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()
    os._exit(0)


def _load(search_path: list[str], directory: str, pickled_spec: bytes) -> Callable[..., Any]:
    from popsizer.subjects.python.call import load_seeded

    sys.path[:] = search_path
    os.chdir(directory)
    spec = pickle.loads(pickled_spec)
    sys.argv[:] = [spec.users_code]
    return load_seeded(spec)


if __name__ == "__main__":
    serve_nursery(socket.socket(fileno=int(sys.argv[1])))
