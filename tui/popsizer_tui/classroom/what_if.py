"""What if: the choices with which a fork carries on."""

from typing import Any

from popsizer.classroom.race import options_for_all
from popsizer.errors import UsageError
from popsizer.job import Goal
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.screens.form import OptionsForm

CHOICES = ("method", "prior", "prior_weight", "alpha", "window", "neighbour_weight")
# The paper's methods cannot use the certified method's huge ceiling and relative tolerance.
FOR_PAPER_METHODS = ("max_size", "tolerance")


class WhatIf(OptionsForm[dict[str, Any]]):
    """Dismissed with the options that differ from the session's, for `Session.fork`."""

    HELP = (
        "A fork is a new session that has this one's runs up to the one in view, and the same "
        "seeds after it. window and neighbour-weight are the two open questions of the GARL paper."
    )

    def __init__(self, frame: Frame, is_rewound: bool) -> None:
        self.job = frame.job
        goal = frame.job.goal
        declared = options_of(Goal)
        options = [declared[name] for name in CHOICES]
        if not METHODS[goal.method].needs_max_size:
            options += [declared[name] for name in FOR_PAPER_METHODS]
        introduction = (
            f"Change a setting, and see what would have happened. The copy, called a fork, keeps "
            f"{counted(frame.run, 'run')} and has the same luck. This session stays as it is."
        )
        if is_rewound:
            introduction += " You have seen later runs, so the fork carries no guarantee."
        super().__init__(
            f"What if, from run {frame.run:,}",
            options,
            self._changes,
            options_for_all(goal, frame.estimate) | {"method": goal.method},
            introduction,
        )

    def on_mount(self) -> None:
        self.values()

    def values(self) -> dict[str, Any]:
        """Only the fields that the chosen method takes are shown, and read."""
        method = self.fields["method"].value
        for name, field in self.fields.items():
            wanted = name not in FOR_PAPER_METHODS or METHODS[method].needs_max_size
            field.display = wanted and field.option.applies_to(method)
        return super().values()

    def _changes(self, values: dict[str, Any]) -> dict[str, Any]:
        # An empty field stands for the default that it shows, not for the old value.
        defaults = {
            name: "linear" if name == "prior" else field.option.default
            for name, field in self.fields.items()
            if field.display and name in CHOICES
        }
        wanted = defaults | values
        before, after = self.job.goal, self.job.changed(**wanted).goal
        changes = {k: v for k, v in wanted.items() if getattr(after, k) != getattr(before, k)}
        if "tolerance" in changes:  # on its own, a new tolerance means the certified method
            changes["method"] = after.method
        return changes

    def submit(self) -> None:
        if self.check() == {}:
            self.complain(UsageError("Change a setting first, or the fork will be the same."))
        else:
            super().submit()
