"""One run of a job, laid open, before any session is made."""

import threading
from contextlib import suppress
from textwrap import indent

from popsizer.errors import Interrupted, PopsizerError
from popsizer.subjects.base import Subject
from popsizer.subjects.trial import Trial
from popsizer_tui.screens.notice import Notice


def _described(trial: Trial) -> str:
    output = f"\n\nOutput:\n{indent(trial.output.rstrip(), '  ')}" if trial.output else ""
    ending = f"Error: {trial.error}" if trial.outcome is None else f"Read: {trial.outcome}"
    return f"Ran: {trial.call}\n\n{ending}{output}"


class TrialScreen(Notice):
    def __init__(self, subject: Subject, size: int, seed: int) -> None:
        super().__init__("Try one run", f"Running at size {size:,}... Esc stops it.")
        self.subject = subject
        self._thread = threading.Thread(target=self._run, args=(size, seed), daemon=True)

    def on_mount(self) -> None:
        self._thread.start()

    def on_unmount(self) -> None:
        threading.Thread(target=self.subject.close).start()

    def _run(self, size: int, seed: int) -> None:
        try:
            self.subject.prepare()
            report = _described(self.subject.trial(size, seed))
        except PopsizerError as error:
            report = f"Error: {error}"
        except Interrupted:
            return
        with suppress(RuntimeError):  # the app may have ended
            self.call_later(self.show, report)
