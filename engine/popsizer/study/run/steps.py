"""A study goes in rounds. In each, some cells take a step, and then the plan looks again.

The plan reads only the runs so far, so neither the order nor the number of workers changes it. Each
round is written to the journal before it starts, so that a study that was killed finishes that very
round before it plans another.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.findings import Findings
from popsizer_sessions.errors import explained

Schedule = tuple[tuple[int, int], ...]  # sizes, each with its number of runs


class CellStep(NamedTuple):
    """Counts are totals for the cell, so a step that is taken twice adds nothing."""

    until: int = 0  # sizing runs
    pin: tuple[int, int] | None = None  # their size, and the total up to which it may be needed
    budget: int | None = None  # the runs that the method may plan for
    prior: str | None = None  # from the warm start, for a new session
    schedule: Schedule = ()  # measurement runs

    @classmethod
    def from_json(cls, fields: list[Any]) -> Self:
        until, pin, budget, prior, schedule = fields
        pairs = tuple((int(size), int(runs)) for size, runs in schedule)
        pin = pin and (int(pin[0]), int(pin[1]))
        return cls(int(until), pin, budget and int(budget), prior and str(prior), pairs)


# A cell with None waits for a later round. One that is left out needs no more runs for now.
Round = dict[CellResult, CellStep | None]


class StudyPlan(Protocol):
    def next_round(self, findings: Findings, seconds: float) -> Round:
        """`seconds` is the time that the study has taken so far."""

    def work_left(self, findings: Findings, seconds: float) -> tuple[int, float] | None:
        """Roughly the runs and the seconds, or None if it can't tell."""


class Journal:
    """One line of JSON for each round. Without it, a study would only take other steps."""

    def __init__(self, path: Path | None, settings: object) -> None:
        """Steps that were planned under other `settings` are not taken up again."""
        self._path = path
        self._settings = sha256(ascii(settings).encode()).hexdigest()[:12]
        self.steps: dict[str, list[CellStep]] = defaultdict(
            list
        )  # by the name of a cell's sessions
        self.seconds = 0.0
        if path and path.exists():
            with explained("read", path), path.open("rb") as file:
                for line in file:
                    with suppress(ValueError, TypeError, LookupError, AttributeError):
                        self._take_in(json.loads(line))

    def _take_in(self, line: Mapping[str, Any]) -> None:
        self.seconds = float(line["seconds"])
        if line["settings"] == self._settings:
            for name, fields in line["steps"].items():
                self.steps[name].append(CellStep.from_json(fields))

    def add(self, steps: Mapping[str, CellStep], seconds: float) -> None:
        if self._path:
            line = {"settings": self._settings, "seconds": round(seconds, 3), "steps": steps}
            # The line break comes first, to end any line that a kill has torn.
            with explained("write", self._path), self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps(line))
