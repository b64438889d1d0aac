"""What a comparison and a sweep have in common: their ways out, to files and to notebooks."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

from popsizer.errors import UsageError
from popsizer.outcome import RUN_COLUMNS
from popsizer.sheets import SheetRow, flattened, write_csv
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.report.document import CaptionedChart, Document, Section, Table
from popsizer.study.report.latex import bibtex, figure_float, latex
from popsizer.study.report.latex_tables import table_floats
from popsizer.study.report.latex_text import latex_paragraph
from popsizer.study.report.markdown import markdown
from popsizer.study.report.references import cited, with_authors
from popsizer.study.run.folder import Folder
from popsizer.study.spec.cell import Study
lazy from popsizer.study.report.drawing import save_chart


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


class Report[AnyCell: CellResult](ABC):
    name: ClassVar[str]  # of its JSON, Markdown and LaTeX files
    title: ClassVar[str]
    prefix: ClassVar[str] = ""  # keeps its other files apart from another report's in one folder

    def __init__(self, study: Study, cells: Sequence[AnyCell], seed: int) -> None:
        self.study = study
        self.cells = list(cells)
        self.seed = seed
        self.folder: Path | None = None
        self.files: list[Path] = []  # those written
        self._param_names = sorted({name for cell in cells for name, _ in cell.params})

    @abstractmethod
    def method_paragraphs(self) -> list[str]: ...

    @abstractmethod
    def sections(self, for_terminal: bool = False) -> list[Section]:
        """A terminal has no bold type. It also gets forecasts of time, which vary by machine."""

    @abstractmethod
    def sheets(self, with_seconds: bool) -> dict[str, Iterable[SheetRow]]:
        """The rows of each CSV file, by its name."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @property
    def methods(self) -> str:
        """How the results were made, as prose, with the versions, the settings and the seed."""
        return " ".join(map(with_authors, self.method_paragraphs()))

    @cached_property
    def _document(self) -> Document:
        methods = self.method_paragraphs()
        return Document(self.title, [*self.sections(), Section("Methods", methods)], cited(methods))

    def to_markdown(self) -> str:
        return markdown(self._document.without_figures())

    def to_latex(self) -> str:
        """A whole document, without the figures, which only a saved report has."""
        return latex(self._document.without_figures())

    def to_bibtex(self) -> str:
        """The papers that the methods cite."""
        return bibtex(self._document.references)

    def rows(self, table: str = "cells") -> list[dict[str, Any]]:
        """The rows of one CSV file, such as "cells" or "runs", with the seconds that runs took."""
        sheets = {k.removeprefix(self.prefix): v for k, v in self.sheets(with_seconds=True).items()}
        sheets.setdefault("cells", sheets.get(self.name, ()))
        if table not in sheets:
            raise UsageError(f"`table` must be one of {', '.join(sheets)}, not {table!r:.80}.")
        return list(map(dict, sheets[table]))

    def _flat(self, row: SheetRow, with_seconds: bool = True) -> dict[str, Any]:
        flat = flattened(row, self._param_names)
        if not with_seconds:
            del flat["seconds"]
        return flat

    def _run_rows(self, with_seconds: bool) -> Iterator[SheetRow]:
        columns = (*RUN_COLUMNS, "seconds") if with_seconds else RUN_COLUMNS
        for cell in self.cells:
            state, subject = cell.state, cell.state.cell.job.subject
            # A run's own columns are named here, so that no parameter takes one of their names.
            keys = self._flat(cell_keys(cell) | dict.fromkeys(["file", "stage", *columns]))
            for stage, runs in (("sizing", state.sizing_runs), ("measuring", state.measured)):
                for run in runs:
                    row = keys | {"file": subject.instance_for(run.seed), "stage": stage}
                    row.update(zip(columns, run, strict=False))
                    yield row | {"size": None} if subject.no_size else row

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.to_markdown()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(cells={self.cells!r}, seed={self.seed})"

    def save(self, folder: Folder, with_figures: bool = True) -> None:
        self.folder = folder.path
        document = self._document
        if not (with_figures and can_draw()):
            document = document.without_figures()
        methods = "\n\n".join(map(latex_paragraph, self.method_paragraphs()))
        texts = {
            f"{self.name}.json": json.dumps(self.to_json(), indent=2) + "\n",
            f"{self.name}.md": markdown(document),
            f"{self.name}.tex": latex(document),
            f"{self.prefix}methods.tex": f"{{\\sloppy\n{methods}\\par}}\n",
            f"{self.prefix}references.bib": self.to_bibtex(),
        }
        figures = []
        for block in (*section.blocks for section in document.sections):
            if isinstance(block, Table):
                texts[f"tables/{block.name}.tex"] = table_floats(block) + "\n"
            elif isinstance(block, CaptionedChart):
                texts[f"figures/{block.name}.tex"] = figure_float(block) + "\n"
                figures.append(block)
        for name, content in texts.items():
            with folder.replacing(name, self.files) as draft:
                draft.write_text(content)
        # Without timings, two runs of a study give the same files, which can be compared.
        for name, rows in self.sheets(with_seconds=self.study.cost == "seconds").items():
            with (
                folder.replacing(f"{name}.csv", self.files) as draft,
                draft.open("w", newline="") as file,
            ):
                write_csv(file, rows)
        for figure in figures:
            with (
                folder.replacing(f"{figure.name}.png", self.files) as png,
                folder.replacing(f"{figure.name}.pdf", self.files) as pdf,
            ):
                save_chart(figure.chart, pdf, png)
        folder.retire_others(self.name, self.files)


def cell_keys(cell: CellResult) -> dict[str, Any]:
    """The columns that say which cell a row is about."""
    return {"ga": cell.ga, **cell.case._asdict(), "params": dict(cell.params)}
