"""A comparison in a background thread, for a screen that only reads it."""

import threading
from contextlib import suppress
from pathlib import Path

from popsizer.errors import Interrupted
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.report.comparison import StudyResult, run_comparison
from popsizer.study.run.runner import StudyRunner
from popsizer.study.run.work import CellState


def default_folder(study_file: str) -> str:
    return f"{Path(study_file).stem}-results"


class RunningStudy:
    """Once started, it owns the conductor and its workers, and closes them."""

    def __init__(self, title: str, conductor: StudyRunner) -> None:
        self.title = title
        self.conductor = conductor
        self.result: StudyResult | None = None
        self.error: Exception | None = None
        self.ended = threading.Event()
        self._figures: dict[int, CellResult] = {}

    def start(self) -> None:
        threading.Thread(target=self._work, name="popsizer-study").start()

    def _work(self) -> None:
        try:
            with suppress(Interrupted), self.conductor.workers, self.conductor:
                self.result = run_comparison(self.conductor)
        except Exception as error:  # the screen shows it, or raises a bug again
            self.error = error
        finally:
            self.ended.set()

    def stop(self) -> None:
        threading.Thread(target=self.conductor.interrupt).start()

    def figures_of(self, state: CellState) -> CellResult | None:
        """Those of a finished cell, worked out once."""
        if state.phase == "done" and id(state) not in self._figures:
            self._figures[id(state)] = CellResult(state)
        return self._figures.get(id(state))
