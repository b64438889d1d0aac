"""What a comparison and a sweep have in common: their ways out, to files and to notebooks."""

import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Generic

from popsizer.outcome import Run
from popsizer.study.analysis.cell_result import AnyCell, CellResult
from popsizer.study.report.document import Figure, Section
from popsizer.study.report.markup import latex, markdown
from popsizer.study.run.folder import Folder
from popsizer.text import csv_cell

Sheets = dict[str, Iterable[Mapping[str, Any]]]  # the rows of each CSV file
RUN_COLUMNS = Run._fields[: Run._fields.index("seconds")]  # those that the seed fixes
CURVE_PARTS = ("a", "x0")


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


class Report(ABC, Generic[AnyCell]):
    name: ClassVar[str]  # of its JSON, Markdown and LaTeX files
    title: ClassVar[str]

    def __init__(self, cells: Sequence[AnyCell], runs: int, seed: int) -> None:
        self.cells = list(cells)
        self.runs = runs
        self.seed = seed
        self.files: list[Path] = []  # those written

    @property
    @abstractmethod
    def methods(self) -> str:
        """A paragraph with the versions, the settings and the seed."""

    @abstractmethod
    def sections(self) -> list[Section]: ...

    @abstractmethod
    def figures(self) -> list[Figure]: ...

    @abstractmethod
    def sheets(self) -> Sheets: ...

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    def to_markdown(self) -> str:
        return markdown(self.title, [*self.sections(), Section("Methods", None, [self.methods])])

    def to_latex(self) -> str:
        return latex(self.title, [*self.sections(), Section("Methods", None, [self.methods])])

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.to_markdown()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(cells={self.cells!r}, seed={self.seed})"

    def save(self, folder: Folder) -> None:
        texts = {
            "json": json.dumps(self.to_json(), indent=2) + "\n",
            "md": self.to_markdown(),
            "tex": self.to_latex(),
        }
        for suffix, content in texts.items():
            with folder.replacing(f"{self.name}.{suffix}", self.files) as draft:
                draft.write_text(content, encoding="utf-8")
        for name, rows in self.sheets().items():
            with folder.replacing(f"{name}.csv", self.files) as draft:
                _write_csv(draft, rows)
        if can_draw():
            from popsizer.study.report.drawing import save_figure

            for figure in self.figures():
                save_figure(figure, folder, self.files)
        folder.retire_others(self.name, self.files)


def run_rows(cells: Sequence[CellResult]) -> Iterator[dict[str, Any]]:
    for cell in cells:
        state = cell.state
        for stage, runs in (("sizing", state.sizing_runs), ("measuring", state.measured)):
            for run in runs:
                file = state.cell.job.subject.instance_for(run.seed)
                row = {"ga": cell.ga, **cell.case._asdict(), "file": file, "stage": stage}
                yield row | dict(zip(RUN_COLUMNS, run, strict=False))


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """Each interval and curve as two columns, whether or not this row has one."""
    flat = {}
    for key, value in row.items():
        if key.endswith(("interval", "ends")) and not key.endswith("at_ends"):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        elif key in ("fit", "prior"):
            flat |= {f"{key}_{part}": value and value[part] for part in CURVE_PARTS}
        elif key not in ("measurements", "instances"):
            flat[key] = " ".join(value) if key == "notes" else value
    return flat


def _write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    flat = map(_flat, rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        if first := next(flat, None):
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(first)
            writer.writerows(map(csv_cell, row.values()) for row in chain([first], flat))
