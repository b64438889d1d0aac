"""Textual's terminal driver, made to survive a hang-up.

Left alone, its reader spins on a dead terminal, and its writer dies and then blocks the app.
"""

import os
import select
import signal
import threading
from contextlib import suppress
from typing import IO, Any

from textual.drivers.linux_driver import LinuxDriver


class _Output:
    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class TerminalDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file: Any = _Output(self._file)
        threading.Thread(target=self._watch_for_hang_up, daemon=True).start()

    def run_input_thread(self) -> None:
        with suppress(OSError):
            super().run_input_thread()

    def _watch_for_hang_up(self) -> None:
        """Not every shell passes SIGHUP on."""
        watched = select.poll()
        watched.register(self.fileno, select.POLLHUP)
        if any(events & select.POLLHUP for _, events in watched.poll()):
            os.kill(os.getpid(), signal.SIGHUP)
