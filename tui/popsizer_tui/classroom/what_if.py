"""What if: the choices with which a fork carries on."""

from typing import Any

from popsizer.classroom.race import options_for_all
from popsizer.job import Goal
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.screens.form import OptionsForm

CHOICES = ("method", "prior", "prior_weight", "alpha", "window", "neighbour_weight")
# The certified method's own are of no use to the paper's methods.
FOR_PAPER_METHODS = ("max_size", "tolerance")


class WhatIf(OptionsForm[dict[str, Any]]):
    """Dismissed with the changes for `Session.fork`."""

    HELP = (
        "A fork is a new session that has this one's runs up to the one in view, and the same "
        "seeds after it. window and neighbour-weight are the two open questions of the GARL paper."
    )

    def __init__(self, frame: Frame, is_rewound: bool) -> None:
        self.job = frame.job
        goal = frame.job.goal
        names = CHOICES + FOR_PAPER_METHODS * (not METHODS[goal.method].needs_max_size)
        introduction = (
            f"The fork keeps {counted(frame.run, 'run')} and the same seeds. "
            "This session stays as it is, and Esc comes back to it."
        )
        if is_rewound:
            introduction += " A fork from a rewound run has hindsight, so it carries no guarantee."
        super().__init__(
            f"What if, from run {frame.run:,}",
            [options_of(Goal)[name] for name in names],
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
        changes = defaults | values
        self.job.changed(**changes)
        return changes
