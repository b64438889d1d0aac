"""The explorer's key for studies. It pauses the explorer, and Esc comes back to it."""

from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError, UsageError
from popsizer.job.options import Option, text
from popsizer.naming import as_fields
from popsizer.study.run.runner import StudyRunner
from popsizer.study.spec.cell import Study
from popsizer.study.spec.reading import read_study
from popsizer.workers.workers import Workers
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.screens.form import OptionsForm
from popsizer_tui.study.running import RunningStudy, default_folder
from popsizer_tui.study.screen import StudyScreen

FIELDS = (
    Option("study", None, text, "STUDY.toml", "the study file", (), ()),
    Option("out", None, text, "DIR", "for sessions and reports (default STUDY-results)", (), ()),
)
INTRODUCTION = "A study sizes several GAs and compares them. It runs whatever its file names."


def _read(values: dict[str, Any]) -> tuple[Path, Study, Path]:
    file = Path(values.get("study", "")).expanduser()
    if not file.is_file():
        raise UsageError("Give the path of a study file.", "study")
    return file, read_study(file), Path(values.get("out") or default_folder(file.name)).expanduser()


def open_study(explorer: ExplorerScreen) -> None:
    def begin(chosen: tuple[Path, Study, Path] | None) -> None:
        if chosen is None:
            return
        file, study, out = chosen
        options = explorer.player.options
        try:
            runner = StudyRunner(study, Workers(*options), out)
        except PopsizerError as error:
            explorer.notify(as_fields(str(error)), severity="error", markup=False)
        else:
            arguments = ["compare", str(file.absolute()), *options.flags()]
            explorer.app.push_screen(StudyScreen(RunningStudy(file.name, runner, arguments)))

    explorer.make_room()
    form = OptionsForm("Run a study", FIELDS, _read, introduction=INTRODUCTION)
    explorer.app.push_screen(form, begin)
