"""A report as one LaTeX document, and its figures and references as files for a paper."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, groupby

from popsizer.study.report.document import Block, CaptionedChart, Document, Table
from popsizer.study.report.latex_tables import table_floats, tabulars
from popsizer.study.report.latex_text import caption, environment, latex_paragraph, latex_text
from popsizer.study.report.references import Publication

MOST_ON_FIRST_PAGE = 110  # lines; more would have to be scaled down too far to be read
FIGURE_LINES = 9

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


def latex(document: Document) -> str:
    """A whole document, which needs no BibTeX run."""
    parts = [PREAMBLE]
    for index, section in enumerate(document.sections):
        own = [rf"\subsection*{{{latex_text(section.title)}}}", *_in_place(section.blocks)]
        if index == 0:
            own.insert(0, rf"\section*{{{document.title}}}")
            if sum(map(_lines_of, section.blocks)) <= MOST_ON_FIRST_PAGE:
                own = [FIRST_PAGE_START, *own, FIRST_PAGE_END]
        parts += own
    if references := document.references.items():
        items = [rf"\bibitem{{{key}}} {latex_text(str(each))}" for key, each in references]
        parts += [r"\begin{thebibliography}{9}", *items, r"\end{thebibliography}"]
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def _lines_of(block: Block) -> int:
    """About how many lines of the page it takes."""
    if isinstance(block, Table):
        return sum(part.lines + 4 for part in tabulars(block))
    return FIGURE_LINES if isinstance(block, CaptionedChart) else 2 + len(block) // 100


def _in_place(blocks: Sequence[Block]) -> Iterator[str]:
    """Nothing floats here, because LaTeX cannot hold back as many floats as a study may have."""
    for _, group in groupby(blocks, type):
        boxes = []
        for block in group:
            if isinstance(block, CaptionedChart):
                boxes.append(_half_width(block))
            elif isinstance(block, Table):
                yield table_floats(block, in_place=True)
            else:
                yield latex_paragraph(block)
        for pair in batched(boxes, 2, strict=False):
            yield environment("figure", "[H]", r"\centering", "\\hfill\n".join(pair))


def _half_width(figure: CaptionedChart) -> str:
    graphic, words = _graphic_and_caption(figure)
    # The document still compiles if it is moved away from its figures.
    if_there = rf"\IfFileExists{{{figure.name}.pdf}}{{{graphic}}}{{}}"
    return environment("minipage", r"[t]{0.48\linewidth}\vspace{0pt}", if_there, words)


def figure_float(figure: CaptionedChart) -> str:
    return environment("figure", "[tbp]", r"\centering", *_graphic_and_caption(figure))


def _graphic_and_caption(figure: CaptionedChart) -> tuple[str, str]:
    limits = r"width=\linewidth,height=0.7\textheight,keepaspectratio"
    graphic = rf"\includegraphics[{limits}]{{{figure.name}.pdf}}"
    return graphic, caption(figure.caption, f"fig:{figure.name}")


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
