"""The Python calls that hand runs and results to other tools."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

lazy from pandas import DataFrame, read_csv

from popsizer.errors import UsageError
from popsizer.job.keywords import FilePath
from popsizer.session.export import rows
from popsizer.session.ioh import session_run_sets, write_ioh
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.sheets import flattened
from popsizer.stats.measurement import Measurement
lazy from popsizer.study.report.base import Report
lazy from popsizer.study.report.ioh import study_run_sets

Figures = Result | Measurement


def export(session: FilePath, times: bool = False, explain: bool = False) -> list[dict[str, Any]]:
    """Every run that a saved session has used, in order.

    Example:
        >>> result = popsizer.size(curve="logistic:3,30", session="mine", seed=1)
        >>> len(popsizer.export("mine")) == result.runs
        True

    Args:
        session: The session's path, or its name in `popsizer list`.
        times: Add each run's seconds.
        explain: Add what the method made of each run: its sentence, the interval and, for GARL,
            the smoothed rate and the hand-overs.
    """
    opened = Session.read(session)
    return list(rows((opened.sizing() if explain else opened).state.history, times, explain))


def export_ioh(source: FilePath, out: FilePath) -> None:
    """Write runs in IOHprofiler's format, for IOHanalyzer and iohinspector.

    Example:
        >>> job = {"ga": "sga", "problem": "onemax", "length": 20}
        >>> measured = popsizer.run(**job, size=30, session="mine", seed=1)
        >>> popsizer.export_ioh("mine", "ioh-data")

    Args:
        source: A session, where each size counts as one algorithm. Or a study's folder, where
            each GA is one algorithm, with its runs at one size: the measured one, or else the
            most tried one in the interval for n*.
        out: The folder to make.
    """
    if Path(source).is_dir():
        write_ioh(Path(out), study_run_sets(Path(source)))
    else:
        write_ioh(Path(out), session_run_sets(Session.read(source)))


def to_pandas(
    source: FilePath | Figures | Iterable[Figures] | Report[Any], table: str | None = None
) -> DataFrame:
    """Runs, results or a study's tables as a pandas DataFrame, with seconds.

    Example:
        >>> results = [popsizer.size(curve=f"logistic:3,{n}", seed=1) for n in (30, 60)]
        >>> popsizer.to_pandas(results)["status"].tolist()
        ['found', 'found']

    Args:
        source: A session's path or name, for a row a run. One or more results of `size` or `run`,
            for a row each. Or what `compare` or `sweep` returned, or a study's folder.
        table: For a study, "cells" (the default), "runs", or the name of another of its CSV files.
            For one Result, "sizes" gives the counts at each size, and "runs" its session's runs.
    """
    if not find_spec("pandas"):
        raise UsageError("This needs pandas: pip install pandas")
    if isinstance(source, str | Path) and Path(source).is_dir():
        name = table or "cells"
        in_a_sweep = "sweep" if name == "cells" else f"sweep-{name}"
        for file in (Path(source, f"{name}.csv"), Path(source, f"{in_a_sweep}.csv")):
            if file.is_file():
                return read_csv(file)
        raise UsageError(f"{source} has no table {name!r:.80}.", "table")
    return DataFrame(_rows(source, table))


def _rows(source: Any, table: str | None) -> list[dict[str, Any]]:
    match source, table:
        case str() | Path(), None | "runs":
            return export(source, times=True)
        case Result(session=None), "runs":
            raise UsageError("A Result holds no runs. To keep them, size with `session`.", "table")
        case Result(session=str(session)), "runs":
            return export(session, times=True)
        case Result(), "sizes":
            return [bar._asdict() | {"rate": bar.successes / bar.runs} for bar in source.bars]
        case Result() | Measurement(), None:
            return [flattened(source.to_json())]
        case Iterable(), None:
            return [*_rows(each, None) for each in source]
        case Report(), _:  # It comes last, as it loads the studies' code.
            return list(source.rows(table or "cells"))
    raise UsageError(f"A {type(source).__name__} has no table {table or ''!r:.80}.", "table")
