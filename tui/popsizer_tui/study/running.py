"""A comparison in a background thread, for a screen that only reads it."""

import shlex
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from popsizer.errors import Interrupted, PopsizerError
from popsizer.study.report.comparison import StudyResult, run_comparison
from popsizer.study.run.runner import StudyRunner
from popsizer_sessions.catalogue import STUDY_LOCK
from popsizer_tui.console.background import run_in_background


def default_folder(study_file: str) -> str:
    return f"{Path(study_file).stem}-results"


class RunningStudy:
    """Once started, it owns the runner and closes it. The workers stay the caller's."""

    def __init__(self, title: str, runner: StudyRunner, arguments: Sequence[str] = ()) -> None:
        """`arguments` are those of the command that runs the same study with no screen."""
        self.title, self.runner, self.arguments = title, runner, arguments
        self.result: StudyResult | None = None
        self.error: Exception | None = None
        self.ended = threading.Event()
        self.detached = False

    def start(self) -> None:
        threading.Thread(target=self._work, name="popsizer-study").start()

    def _work(self) -> None:
        try:
            with suppress(Interrupted), self.runner:
                self.result = run_comparison(self.runner)
        except Exception as error:  # the screen shows it or, if it is a bug, raises it again
            self.error = error
        finally:
            self.ended.set()

    def stop(self) -> None:
        threading.Thread(target=self.runner.interrupt).start()

    @property
    def can_detach(self) -> bool:
        return bool(self.arguments and self.runner.folder) and not self.ended.is_set()

    def detach(self) -> str:
        """Hand the study to a process that outlives the terminal. Returns what to tell the user."""
        assert self.runner.folder
        folder = self.runner.folder.path
        self.runner.interrupt()
        self.ended.wait()
        arguments = [*self.arguments, "--out", str(folder), "--seed", str(self.runner.seed)]
        command = shlex.join(["popsizer", *arguments])
        if not (self.result or run_in_background(arguments, folder / STUDY_LOCK)):
            raise PopsizerError(
                f"Its background process ended at once. Every run is saved. To see why, run:\n"
                f"  {command}"
            )
        self.detached = True
        is_near = folder.is_relative_to(Path.cwd())
        place = shlex.quote(str(folder.relative_to(Path.cwd()) if is_near else folder))
        return (
            "The study goes on in the background.\n"
            "  its progress:  popsizer list\n"
            f"  halt it:       popsizer stop {place}\n"
            f"  its report:    in {place}, once it has ended"
        )
