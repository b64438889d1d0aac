"""The explorer's key for studies. Its job carries on, and Esc comes back to it."""

from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.cell import Study
from popsizer.study.spec.reading import read_study
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.screens.form import OptionsForm
from popsizer_tui.screens.notice import notify_error
from popsizer_tui.study.running import RunningStudy, default_folder
from popsizer_tui.study.screen import StudyScreen
from popsizer_tui.widgets.fields import form_option

FIELDS = (
    form_option("study", "FILE.toml", "the file that lists the GAs and the problems"),
    form_option("out", "FILE-results", "the folder for its sessions and reports"),
)
INTRODUCTION = "A study sizes several GAs and compares them. It runs whatever its file names."


def _read(values: dict[str, Any]) -> tuple[Path, Study, Path]:
    file = Path(values.get("study", "")).expanduser()
    if not file.is_file():
        raise UsageError("Give the path of a study file.", "study")
    return file, read_study(file), Path(values.get("out") or default_folder(file.name)).expanduser()


def open_study(explorer: ExplorerScreen, moment: Moment) -> None:
    def begin(chosen: tuple[Path, Study, Path] | None) -> None:
        if chosen is None:
            return
        file, study, out = chosen
        try:
            runner = StudyRunner(study, explorer.player.workers, out)
        except PopsizerError as error:
            notify_error(explorer, error)
        else:
            arguments = ["compare", str(file.absolute()), *explorer.player.options.flags()]
            explorer.app.push_screen(StudyScreen(RunningStudy(file.name, runner, arguments)))

    form = OptionsForm("Run a study", FIELDS, _read, introduction=INTRODUCTION)
    explorer.app.push_screen(form, begin)
