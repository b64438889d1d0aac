"""What a cell's sizing session says, as the fields of a `CellState`."""

from dataclasses import replace
from typing import Any

from popsizer.job import Goal
from popsizer.methods.evidence.wealth import Evidence
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.study.run.outlook import outlook_of

KEPT = "study answer"


class SizingReader:
    """It keeps a second account of the session's bets, at the confidence that a verdict needs."""

    def __init__(self, goal: Goal, risk: float | None) -> None:
        self.goal = goal  # as the study asks it, with no steering
        self._evidence = Evidence(goal.target, min(risk, goal.delta), goal.sizes) if risk else None
        self._told = 0

    @property
    def _aim(self) -> str:
        return str(replace(self.goal, max_runs=1).to_options())

    def keep_answer(self, session: Session) -> None:
        """An answer stands when a verdict's runs follow it, and so is not measured anew."""
        if session.runs and session.job.goal == self.goal:
            result = self._result(session)
            if result.status == "found":
                session.set_property(KEPT, [self._aim, result.size, *result.interval])

    def _result(self, session: Session) -> Result:
        result = session.result()
        match session.state.properties.get(KEPT):
            case [self._aim, int(size), int(low), int() | None as high]:
                highs = [end for end in (high, result.interval[1]) if end]
                ends = max(low, result.interval[0]), min(highs, default=None)
                return replace(result, status="found", size=size, estimate=size, interval=ends)
        return result

    def read(self, session: Session, midway: bool) -> dict[str, Any]:
        """`midway` is within a step, where the goal may be steered and no plan is made."""
        result, runs = self._result(session), session.runs[:]
        fields: dict[str, Any] = {
            "session": session.path if session.has_file else None,
            "sizing": result,
            "sizing_runs": runs,
            "remarks": result.notes,
        }
        if not midway:
            fields["sizing_ended"] = result.status != "unfinished"
        if evidence := self._evidence:
            for run in runs[self._told :]:
                evidence.add(run.size, run.success, run.forecast or self.goal.target)
            self._told = len(runs)
            fields["proven"] = evidence.interval()
            if runs:
                fields["outlook"] = outlook_of(session.replay.sizer.knowledge, evidence)
        return fields
