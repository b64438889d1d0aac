"""The explorer's small forms."""

from typing import Any

from popsizer.job import Goal, SubjectSpec
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of, whole
from popsizer.session.changes import changed_job
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer_tui.screens.form import OptionsForm, value_form
from popsizer_tui.widgets.fields import form_option

ADJUSTABLE = ("tolerance", "budget", "max_runs", "max_size", "min_size", "size_step")
OWN_GA = ("function", "command", "success", "failure", "otherwise_failure", "evaluations")


def ask_for_run(newest: int) -> OptionsForm[int]:
    option = form_option("run", f"0 to {newest}", "the run to show")
    return value_form("Go to a run", option, lambda typed: whole(0, newest)(typed.replace(",", "")))


def ask_for_changes(session: Session) -> OptionsForm[dict[str, Any]]:
    job = session.job
    now = job.to_options()
    if job.goal.only_has_budget:  # Its tolerance is no setting of the user's.
        del now["tolerance"]
    options = [options_of(Goal)[name] for name in ADJUSTABLE]
    options = [option for option in options if option.applies_to(job.goal.method)]
    if job.subject.kind in ("function", "command") and not job.subject.time_budget:
        options.append(options_of(SubjectSpec)["timeout"])
    if awaits_subject := session.state.awaits_subject:
        options = [*(options_of(SubjectSpec)[name] for name in OWN_GA), *options]

    def read(values: dict[str, Any]) -> dict[str, Any]:
        changes = {k: v for k, v in values.items() if str(v) != str(now.get(k))}
        subject = changed_job(session, changes).subject
        if awaits_subject and subject.command:
            build_subject(subject).close()  # Its faults are better shown in the form.
        return changes

    introduction = "Every run so far is kept and still counts."
    if awaits_subject:
        introduction += " Name the function or the command that made them, and popsizer runs it."
    if not METHODS[job.goal.method].proves:
        introduction += " A new tolerance carries on with the certified method."
    options = [option._replace(default=now.get(option.name)) for option in options]
    return OptionsForm("Carry on with another goal", options, read, now, introduction)
