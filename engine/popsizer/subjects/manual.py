"""A subject whose runs happen elsewhere: a person enters each outcome."""

from popsizer.errors import UsageError
from popsizer.outcome import Outcome
from popsizer.subjects.base import Subject


class ManualSubject(Subject):
    def run(self, size: int, seed: int) -> Outcome:
        raise UsageError(
            "This session has no GA to run. Give it one with `command`, `function` or `ga`, list "
            "runs to do elsewhere with `popsizer plan`, or type outcomes in with `popsizer open`.",
            "manual",
        )
