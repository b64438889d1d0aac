"""Progress on stderr: one line redrawn on a terminal, an occasional line in a log."""

import shutil
import sys
import time
from contextlib import suppress
from typing import Self

from popsizer.driver.background import Snapshot
from popsizer.methods.wording import proven_words
from popsizer.text import counted, duration, one_line, size_range
from popsizer_tui.console.output import warn

LOG_SECONDS = 5


def describe(snapshot: Snapshot, workers: int) -> str:
    if snapshot.preparing:
        return "Loading or compiling the subject"
    if schedule := snapshot.history.job.schedule:
        return f"{snapshot.runs:,} of {counted(sum(runs for _, runs in schedule), 'run')}"
    words = [counted(snapshot.runs, "run")]
    if result := snapshot.result:
        likely = f", likely {size_range(result.likely)}" if result.likely else ""
        words.append(proven_words(result.interval) + likely)
        if result.runs_left is not None:
            seconds = result.seconds_left
            wait = "" if seconds is None else f" ({duration(seconds / workers)})"
            words.append(f"about {result.runs_left:,} left{wait}")
    return "; ".join(words)


class ProgressLine:
    def __init__(self) -> None:
        self._shown = ""
        self._logged_at = time.monotonic()

    def show(self, text: str) -> None:
        if text == self._shown:
            return
        if sys.stderr.isatty():
            self._redraw(one_line(text, shutil.get_terminal_size().columns - 1))
            self._shown = text
        elif time.monotonic() >= self._logged_at + LOG_SECONDS:
            self._logged_at, self._shown = time.monotonic(), text
            warn(text)

    def _redraw(self, line: str) -> None:
        with suppress(OSError):
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown and sys.stderr.isatty():
            self._redraw("")
