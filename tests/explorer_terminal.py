"""popsizer in a real pseudo-terminal, with the screen that a person would see."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time

import pyte

POPSIZER = [sys.executable, "-m", "popsizer_tui.cli.main"]
PATIENCE = 90
# An installed package has its bytecode, and starts in half the time.
LEFT_OUT = ("NO_COLOR", "COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE")


class Terminal:
    def __init__(self, command, size=(120, 40), **environment):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._shown = 0
        self.descriptor, child = os.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in LEFT_OUT}
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=child,
            stdout=child,
            stderr=child,
            env=inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def read(self, seconds=0.05):
        """What arrives next, if anything does in time."""
        if not select.select([self.descriptor], [], [], seconds)[0]:
            return b""
        try:
            data = os.read(self.descriptor, 1 << 16)
        except OSError:  # the other end has closed
            data = b""
        self.output += data
        return data

    @property
    def text(self):
        self._stream.feed(self.output[self._shown :])
        self._shown = len(self.output)
        return "\n".join(self.screen.display)

    def press(self, keys):
        os.write(self.descriptor, keys.encode())

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text
            while self.read() and time.monotonic() < deadline and self.read(0):
                pass

    def wait_for(self, words):
        self.wait_until(lambda: words in " ".join(self.text.split()))

    def wait_for_exit(self):
        self.wait_until(lambda: self.process.poll() is not None)
        while self.read(0):
            pass
        return self.process.returncode

    def hang_up(self):
        os.close(self.descriptor)
        self.descriptor = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        if self.descriptor is not None:
            os.close(self.descriptor)
