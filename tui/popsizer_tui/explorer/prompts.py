"""The explorer's small forms."""

from typing import Any

from popsizer.errors import UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.methods import METHODS
from popsizer.job.options import Option, options_of, whole
from popsizer_tui.screens.form import OptionsForm

ADJUSTABLE = ("tolerance", "budget", "max_runs", "max_size", "min_size", "size_step")


def ask_for_run(newest: int) -> OptionsForm[int]:
    run = Option("run", None, whole(0, newest), f"0 to {newest}", "the run to show", (), ())

    def read(values: dict[str, Any]) -> int:
        try:
            return int(run.parse(values.get("run", "0").replace(",", "")))
        except ValueError as error:
            raise UsageError(f"The run must be {error}.", "run") from None

    return OptionsForm("Go to a run", [run], read)


def ask_for_changes(job: Job) -> OptionsForm[dict[str, Any]]:
    now = job.to_options()
    options = [options_of(Goal)[name] for name in ADJUSTABLE]
    options = [option for option in options if option.applies_to(job.goal.method)]
    if job.subject.kind in ("function", "command") and not job.subject.time_budget:
        options.append(options_of(SubjectSpec)["timeout"])

    def read(values: dict[str, Any]) -> dict[str, Any]:
        changes = {name: value for name, value in values.items() if value != str(now.get(name))}
        job.changed(**changes)
        return changes

    introduction = "Every run so far is kept and still counts."
    if not METHODS[job.goal.method].proves:
        introduction += " A new tolerance carries on with the certified method."
    options = [option._replace(default=now.get(option.name)) for option in options]
    return OptionsForm("Carry on with another goal", options, read, now, introduction)
