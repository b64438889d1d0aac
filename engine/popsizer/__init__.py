"""Find the population size at which a genetic algorithm succeeds, and compare GAs fairly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from popsizer.api.elsewhere import import_runs, plan
    from popsizer.api.sizing import resume, run, show, size
    from popsizer.api.studies import compare, sweep
    from popsizer.api.tables import export, export_ioh, to_pandas
    from popsizer.classroom.repeat import repeat
    from popsizer.classroom.tally import Tally
    from popsizer.elsewhere.planning import PlannedRun
    from popsizer.methods.sizer import Sizer
    from popsizer.session.result import Result, Status
    from popsizer.stats.measurement import Measurement
    from popsizer.study.analysis.cell_result import CellResult
    from popsizer.study.analysis.verdict import Comparison
    from popsizer.study.report.comparison import StudyResult
    from popsizer.study.report.sweep import SweepResult

__version__ = "0.2.0"

# Loaded on first use: workers and quick commands import this package for far less.
_LAZY = {
    "Measurement": "popsizer.stats.measurement",
    "PlannedRun": "popsizer.elsewhere.planning",
    "CellResult": "popsizer.study.analysis.cell_result",
    "Comparison": "popsizer.study.analysis.verdict",
    "StudyResult": "popsizer.study.report.comparison",
    "SweepResult": "popsizer.study.report.sweep",
    "Tally": "popsizer.classroom.tally",
    **dict.fromkeys(["Result", "Status"], "popsizer.session.result"),
    **dict.fromkeys(["import_runs", "plan"], "popsizer.api.elsewhere"),
    "Sizer": "popsizer.methods.sizer",
    "repeat": "popsizer.classroom.repeat",
    **dict.fromkeys(["compare", "sweep"], "popsizer.api.studies"),
    **dict.fromkeys(["resume", "run", "show", "size"], "popsizer.api.sizing"),
    **dict.fromkeys(["export", "export_ioh", "to_pandas"], "popsizer.api.tables"),
}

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


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'popsizer' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
