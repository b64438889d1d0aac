"""A report as one LaTeX document, and its tables and figures as files for a paper to input.

Those files need only booktabs and graphicx, and work with one column or with two.
"""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from popsizer.study.report.document import (
    Block,
    CaptionedChart,
    Section,
    Table,
    TableValue,
    column_groups,
)
from popsizer.study.report.latex_text import latex_paragraph, latex_text
from popsizer.study.report.references import Publication, cited

# Widths are in digits of the tables' small type. A table a little too wide is scaled down.
PAGE_WIDTH, COLUMN_WIDTH, COLUMN_GAP = 145, 60, 2
HEADING_WIDTH, WORDS_WIDTH = 18, 44
MOST_LINES = 44  # in one float, so that it fits on a page
MOST_ON_FIRST_PAGE = 110  # lines; more would have to be scaled down too far to be read
FIGURE_LINES = 9
SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,float}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\belowcaptionskip}{0.6ex}
\raggedbottom
\begin{document}
\sloppy"""
# The first section is set in a box, which is scaled down if it is taller than the page.
FIRST_PAGE_START = r"\setbox0=\vbox\bgroup"
FIRST_PAGE_END = r"""\egroup
\ifdim\dimexpr\ht0+\dp0\relax>0.98\textheight
\centerline{\resizebox*{!}{0.98\textheight}{\box0}}\else\box0\fi
\clearpage"""


class Tabular(NamedTuple):
    source: str
    lines: int
    width: float


def latex(title: str, sections: Sequence[Section], with_figures: bool) -> str:
    """A whole document, which needs no BibTeX run. `with_figures` includes the PDF files."""
    parts = [PREAMBLE]
    for index, section in enumerate(sections):
        blocks = [b for b in section.blocks if with_figures or not isinstance(b, CaptionedChart)]
        if not blocks:
            continue
        own = [rf"\subsection*{{{latex_text(section.title)}}}", *_in_place(blocks)]
        if index == 0:
            own.insert(0, rf"\section*{{{title}}}")
            if sum(map(_lines_of, blocks)) <= MOST_ON_FIRST_PAGE:
                own = [FIRST_PAGE_START, *own, FIRST_PAGE_END]
        parts += own
    paragraphs = (b for section in sections for b in section.blocks if isinstance(b, str))
    if references := cited(paragraphs):
        items = [rf"\bibitem{{{key}}} {latex_text(str(each))}" for key, each in references.items()]
        parts += [r"\begin{thebibliography}{9}", *items, r"\end{thebibliography}"]
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def _lines_of(block: Block) -> int:
    if isinstance(block, Table):
        return sum(part.lines + 4 for part in _tabulars(block))
    return FIGURE_LINES if isinstance(block, CaptionedChart) else 2 + len(block) // 100


def _in_place(blocks: Sequence[Block]) -> Iterator[str]:
    """Nothing floats here, because LaTeX cannot hold back as many floats as a study may have."""
    for _, group in groupby(blocks, type):
        run = list(group)
        if figures := [each for each in run if isinstance(each, CaptionedChart)]:
            yield from _figure_rows(figures)
        for block in run:
            if isinstance(block, Table):
                yield table_floats(block, in_place=True)
            elif isinstance(block, str):
                yield latex_paragraph(block)


def _figure_rows(figures: Sequence[CaptionedChart]) -> Iterator[str]:
    for start in range(0, len(figures), 2):
        boxes = [
            "\n".join(
                [
                    r"\begin{minipage}[t]{0.48\linewidth}\vspace{0pt}",
                    # The document still compiles if it is moved away from its figures.
                    rf"\IfFileExists{{{figure.name}.pdf}}{{{_graphic(figure)}}}{{}}",
                    _caption("fig", figure),
                    r"\end{minipage}",
                ]
            )
            for figure in figures[start : start + 2]
        ]
        row = "\\hfill\n".join(boxes)
        yield "\n".join([r"\begin{figure}[H]", r"\centering", row, r"\end{figure}"])


def _graphic(figure: CaptionedChart) -> str:
    limits = r"width=\linewidth,height=0.7\textheight,keepaspectratio"
    return rf"\includegraphics[{limits}]{{{figure.name}.pdf}}"


def _caption(kind: str, block: Table | CaptionedChart) -> str:
    return rf"\caption{{{latex_paragraph(block.caption)}}}\label{{{kind}:{block.name}}}"


def figure_float(figure: CaptionedChart) -> str:
    lines = [r"\begin{figure}[tbp]", r"\centering", _graphic(figure), _caption("fig", figure)]
    return "\n".join([*lines, r"\end{figure}"])


def table_floats(table: Table, in_place: bool = False) -> str:
    """One float, or several if it is too long for a page. A wide one spans both columns."""
    tabulars = _tabulars(table)
    wide = not in_place and any(part.width > COLUMN_WIDTH for part in tabulars)
    environment = "table*" if wide else "table"
    placement = "H" if in_place else "tp" if wide else "tbp"
    pages: list[list[Tabular]] = [[]]
    for part in tabulars:
        if pages[-1] and sum(each.lines for each in pages[-1]) + part.lines > MOST_LINES:
            pages.append([])
        pages[-1].append(part)
    continued = rf"Table~\ref{{tab:{table.name}}}, continued.\par\medskip"
    return "\n".join(
        "\n".join(
            [
                rf"\begin{{{environment}}}[{placement}]",
                r"\centering",
                continued if number else _caption("tab", table) + r"\smallskip",
                r"\footnotesize\setlength{\tabcolsep}{4pt}",
                "\\par\\medskip\n".join(f"{SHRINK}{{%\n{part.source}}}" for part in page),
                rf"\end{{{environment}}}",
            ]
        )
        for number, page in enumerate(pages)
    )


def _entry_lines(entry: str | TableValue, width: int) -> list[str]:
    if isinstance(entry, str):
        return textwrap.wrap(entry, width) if len(entry) > width else [entry]
    return [entry.text + entry.marks, entry.interval] if entry.interval else [entry.text]


def _entry(entry: str | TableValue, width: int, side: str, anchor: str) -> str:
    lines = [*map(latex_text, _entry_lines(entry, width))]
    if isinstance(entry, TableValue):
        value, marks = latex_text(entry.text), latex_text(entry.marks)
        lines[0] = rf"\textbf{{{value}}}" if entry.winner else value
        # In front, so that the figures of a column stay aligned.
        lines[0] = rf"\textsuperscript{{{marks}}}{lines[0]}" if marks else lines[0]
        lines[1:] = [rf"\scriptsize {line}" for line in lines[1:]]
    if len(lines) < 2:
        return "".join(lines)
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _tabulars(table: Table) -> list[Tabular]:
    """The table in parts that each fit on a page."""
    heads = [_entry_lines(heading, HEADING_WIDTH) for heading in table.headings]
    body = [[_entry_lines(entry, WORDS_WIDTH) for entry in row] for row in table.rows]
    widths = [
        COLUMN_GAP + max((len(line) for entry in column for line in entry), default=0)
        for column in zip(heads, *body, strict=True)
    ]
    head_lines = 2 + max(map(len, heads))
    row_lines = max(len(entry) for row in body for entry in row)
    count = max(1, (MOST_LINES - head_lines) // row_lines)
    return [
        Tabular(
            _tabular(table, columns, table.rows[start : start + count]),
            head_lines + row_lines * len(table.rows[start : start + count]),
            sum(widths[index] for index in columns),
        )
        for columns in column_groups(table, widths, PAGE_WIDTH)
        for start in range(0, len(table.rows), count)
    ]


def _tabular(table: Table, columns: list[int], rows: Sequence[Sequence[str | TableValue]]) -> str:
    sides = {index: "l" if index in table.left else "r" for index in columns}

    def line(row: Sequence[str | TableValue], width: int, anchor: str) -> str:
        return " & ".join(_entry(row[i], width, sides[i], anchor) for i in columns) + r" \\"

    lines = [rf"\begin{{tabular}}{{{''.join(sides.values())}}}", r"\toprule"]
    lines += [line(table.headings, HEADING_WIDTH, "b"), r"\midrule"]
    for previous, row in zip([None, *rows], rows, strict=False):
        if previous and table.headings[0] == "problem" and previous[0] != row[0]:
            lines.append(r"\addlinespace[1.5ex]")
        elif previous and any(isinstance(entry, TableValue) for entry in previous):
            lines.append(r"\addlinespace[0.6ex]")
        lines.append(line(row, WORDS_WIDTH, "t"))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def bibtex(references: Mapping[str, Publication]) -> str:
    entries = []
    for key, each in references.items():
        kind, venue = ("article", "journal") if each.volume else ("inproceedings", "booktitle")
        fields = {
            "author": " and ".join(map(latex_text, each.authors)),
            "title": f"{{{latex_text(each.title)}}}",  # the braces keep its capitals
            venue: each.venue,
            "volume": each.volume,
            "number": each.number,
            "pages": latex_text(each.pages),
            "year": each.year,
        }
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        entries.append("\n".join([f"@{kind}{{{key},", *lines, "}\n"]))
    return "\n".join(entries)
