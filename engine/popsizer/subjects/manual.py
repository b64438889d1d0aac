"""A subject whose runs happen elsewhere: a person enters each outcome."""

from popsizer.errors import UsageError
from popsizer.outcome import Outcome
from popsizer.subjects.base import Subject


class ManualSubject(Subject):
    def run(self, size: int, seed: int) -> Outcome:
        raise UsageError(
            "Manual outcomes are typed into the explorer: use `popsizer explore` or "
            "`popsizer open`.",
            "manual",
        )
