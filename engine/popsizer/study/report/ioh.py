"""The runs in a study's folder, grouped for IOHprofiler's format."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from popsizer.errors import PopsizerError
from popsizer.files import read_text
from popsizer.session.ioh import RunSet
from popsizer.session.session import Session
from popsizer.study.run.saved import CellFiles


def study_run_sets(folder: Path) -> list[RunSet]:
    """Each cell's runs at one size. Runs at several sizes would blur into one false curve."""
    report = folder / "report.json"
    if not report.exists():
        raise PopsizerError(f"{folder} has no report.json. Let `popsizer compare` finish there.")
    try:
        cells = json.loads(read_text(report))["cells"]
        return [*_run_set(folder, cell) for cell in cells if cell["session"]]
    except ValueError, TypeError, LookupError:
        raise PopsizerError(f"{report} is not a study's report.") from None


def _run_set(folder: Path, cell: dict[str, Any]) -> Iterator[RunSet]:
    """The measurement runs, or else those at the most tried size of the interval for n*."""
    files = CellFiles(folder / "sessions", Path(cell["session"]).name.rpartition("-")[0])
    sessions = [Session.read(path) for path in (files.measuring, files.sizing) if path.exists()]
    low, high = cell["interval"] or (1, None)
    for session in sessions:
        tried = Counter(run.size for run in session.runs if low <= run.size <= (high or run.size))
        if tried:
            is_measured = session.job.schedule and cell["size"] in tried
            size = cell["size"] if is_measured else tried.most_common(1)[0][0]
            problem = " ".join(filter(None, [cell["problem"] or "problem", cell["instance"]]))
            runs = [run for run in session.runs if run.size == size]
            yield RunSet(cell["ga"], problem, cell["length"], session.job.subject, runs)
            return
