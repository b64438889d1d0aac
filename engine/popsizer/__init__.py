"""Find the population size at which a genetic algorithm succeeds, and compare GAs fairly."""

from popsizer.errors import (
    Interrupted,
    NotIndependent,
    PopsizerError,
    RunError,
    SubjectChanged,
    UsageError,
)
from popsizer.outcome import Bar, Outcome
from popsizer_sessions.errors import SessionError
lazy from popsizer.api.elsewhere import import_runs, plan
lazy from popsizer.api.sizing import resume, run, show, size
lazy from popsizer.api.studies import compare, sweep
lazy from popsizer.api.tables import export, export_ioh, to_pandas
lazy from popsizer.classroom.repeat import repeat
lazy from popsizer.classroom.tally import Tally
lazy from popsizer.elsewhere.planning import PlannedRun
lazy from popsizer.methods.sizer import Sizer
lazy from popsizer.session.result import Result, Status
lazy from popsizer.stats.measurement import Measurement
lazy from popsizer.study.analysis.cell_result import CellResult
lazy from popsizer.study.analysis.verdict import Comparison
lazy from popsizer.study.report.comparison import StudyResult
lazy from popsizer.study.report.sweep import SweepResult

__version__ = "0.3.0"

__all__ = [
    "Bar",
    "CellResult",
    "Comparison",
    "Interrupted",
    "Measurement",
    "NotIndependent",
    "Outcome",
    "PlannedRun",
    "PopsizerError",
    "Result",
    "RunError",
    "SessionError",
    "Sizer",
    "Status",
    "StudyResult",
    "SubjectChanged",
    "SweepResult",
    "Tally",
    "UsageError",
    "compare",
    "export",
    "export_ioh",
    "import_runs",
    "plan",
    "repeat",
    "resume",
    "run",
    "show",
    "size",
    "sweep",
    "to_pandas",
]
