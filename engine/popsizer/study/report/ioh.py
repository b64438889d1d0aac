"""The runs of a study's folder, grouped for IOHprofiler's format."""

from pathlib import Path

from popsizer.session.ioh import RunSet


def study_run_sets(folder: Path) -> list[RunSet]:
    raise NotImplementedError
