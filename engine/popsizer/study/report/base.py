"""What a comparison and a sweep have in common: their ways out, to files and to notebooks."""

import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Generic

from popsizer.errors import UsageError
from popsizer.outcome import RUN_COLUMNS, Run
from popsizer.study.analysis.cell_result import AnyCell, CellResult
from popsizer.study.report.document import CaptionedChart, Section, Table
from popsizer.study.report.latex import bibtex, figure_float, latex, table_floats
from popsizer.study.report.latex_text import latex_paragraph
from popsizer.study.report.markdown import markdown
from popsizer.study.report.references import cited, with_authors
from popsizer.study.run.folder import Folder
from popsizer.study.spec.cell import Study
from popsizer.text import csv_cell

Record = Mapping[str, Any]
CURVE_PARTS = ("a", "x0")


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


class Report(ABC, Generic[AnyCell]):
    name: ClassVar[str]  # of its JSON, Markdown and LaTeX files
    title: ClassVar[str]
    prefix: ClassVar[str] = ""  # keeps its other files apart from another report's in one folder

    def __init__(self, study: Study, cells: Sequence[AnyCell], seed: int) -> None:
        self.study = study
        self.cells = list(cells)
        self.seed = seed
        self.folder: Path | None = None
        self.files: list[Path] = []  # those written

    @abstractmethod
    def method_paragraphs(self) -> list[str]: ...

    @abstractmethod
    def sections(self, with_time: bool = False) -> list[Section]:
        """`with_time` adds forecasts of time, which differ from one machine to the next."""

    @abstractmethod
    def sheets(self, with_seconds: bool) -> dict[str, Iterable[Record]]:
        """The rows of each CSV file, by its name."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @property
    def methods(self) -> str:
        """How the results were made, as prose, with the versions, the settings and the seed."""
        return " ".join(map(with_authors, self.method_paragraphs()))

    @cached_property
    def _document(self) -> list[Section]:
        return [*self.sections(), Section("Methods", self.method_paragraphs())]

    def to_markdown(self) -> str:
        return markdown(self.title, self._document, with_figures=False)

    def to_latex(self) -> str:
        """A whole document, without the figures, which only a saved report has."""
        return latex(self.title, self._document, with_figures=False)

    def to_bibtex(self) -> str:
        """The papers that the methods cite."""
        return bibtex(cited(self.method_paragraphs()))

    def rows(self, table: str = "cells") -> list[dict[str, Any]]:
        """The rows of one CSV file, such as "cells" or "runs", with the seconds that runs took."""
        sheets = {k.removeprefix(self.prefix): v for k, v in self.sheets(True).items()}
        sheets.setdefault("cells", sheets.get(self.name, ()))
        if table not in sheets:
            raise UsageError(f"`table` must be one of {', '.join(sheets)}, not {table!r:.80}.")
        return list(self._flattened(sheets[table]))

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.to_markdown()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(cells={self.cells!r}, seed={self.seed})"

    def save(self, folder: Folder, with_figures: bool = True) -> None:
        self.folder = folder.path
        blocks = [block for section in self._document for block in section.blocks]
        drawn = with_figures and can_draw()
        figures = [block for block in blocks if isinstance(block, CaptionedChart) and drawn]
        methods = "\n\n".join(map(latex_paragraph, self.method_paragraphs()))
        texts = {
            f"{self.name}.json": json.dumps(self.to_json(), indent=2) + "\n",
            f"{self.name}.md": markdown(self.title, self._document, bool(figures)),
            f"{self.name}.tex": latex(self.title, self._document, bool(figures)),
            f"{self.prefix}methods.tex": f"{{\\sloppy\n{methods}\\par}}\n",
            f"{self.prefix}references.bib": self.to_bibtex(),
        }
        tables = (block for block in blocks if isinstance(block, Table))
        texts |= {f"tables/{table.name}.tex": table_floats(table) + "\n" for table in tables}
        texts |= {f"figures/{each.name}.tex": figure_float(each) + "\n" for each in figures}
        for name, content in texts.items():
            with folder.replacing(name, self.files) as draft:
                draft.write_text(content, encoding="utf-8")
        # Without timings, two runs of a study give the same files, which can then be compared.
        for name, rows in self.sheets(self.study.cost == "seconds").items():
            with folder.replacing(f"{name}.csv", self.files) as draft:
                _write_csv(draft, self._flattened(rows))
        for each in figures:
            from popsizer.study.report.drawing import save_chart

            with (
                folder.replacing(f"{each.name}.png", self.files) as png,
                folder.replacing(f"{each.name}.pdf", self.files) as pdf,
            ):
                save_chart(each.chart, pdf, png)
        folder.retire_others(self.name, self.files)

    def _flattened(self, rows: Iterable[Record]) -> Iterator[dict[str, Any]]:
        """Each parameter as a column, and each interval and curve as two, in every row alike."""
        names = sorted({name for cell in self.cells for name, _ in cell.params})
        for row in rows:
            flat = {}
            for key, value in row.items():
                if key.endswith(("interval", "ends")):
                    flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
                elif key in ("fit", "prior"):
                    flat |= {f"{key}_{part}": value and value[part] for part in CURVE_PARTS}
                elif key == "params":
                    flat |= {f"params_{n}" if n in row else n: value.get(n) for n in names}
                elif key == "notes":
                    flat[key] = " ".join(value)
                elif not isinstance(value, list):
                    flat[key] = value
            yield flat


def run_rows(cells: Sequence[CellResult], with_seconds: bool) -> Iterator[Record]:
    columns = (*RUN_COLUMNS, "seconds") if with_seconds else RUN_COLUMNS
    for cell in cells:
        state = cell.state
        subject = state.cell.job.subject
        start = {"ga": cell.ga, **cell.case._asdict(), "params": dict(cell.params)}
        for stage, runs in (("sizing", state.sizing_runs), ("measuring", state.measured)):
            for run in runs:
                row = start | {"file": subject.instance_for(run.seed), "stage": stage}
                row |= dict(zip(columns, run, strict=False))
                yield row | {"size": None} if subject.no_size else row


def seconds_of(runs: Iterable[Run], wanted: bool) -> Record:
    return {"seconds": sum(run.seconds or 0 for run in runs)} if wanted else {}


def _write_csv(path: Path, rows: Iterator[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        if first := next(rows, None):
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(first)
            writer.writerows(map(csv_cell, row.values()) for row in chain([first], rows))
