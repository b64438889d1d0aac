"""A report as Markdown and as LaTeX. All text is escaped, as any of it may be the user's."""

import re
import unicodedata
from collections.abc import Sequence

from popsizer.study.report.document import Row, Section, Table
from popsizer.text import one_line

PAGE_WIDTH, COLUMN_GAP, NARROWEST = 100, 2.4, 10  # in digits, of half an em each


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(text))
    # At the start of a paragraph, these would begin a heading or a list.
    return re.sub(r"^(\d+(?=[.)] )|(?=#|[-+] ))", r"\1\\", escaped)


def _markdown_table(table: Table) -> str:
    rule = [":--" if index in table.left else "--:" for index in range(len(table.headings))]
    rows = [[*map(_markdown_text, row)] for row in (table.headings, *table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))


def markdown(title: str, sections: Sequence[Section]) -> str:
    blocks = [f"# {title}"]
    for section in sections:
        blocks.append(f"## {_markdown_text(section.title)}")
        blocks += [_markdown_table(section.table)] if section.table else []
        blocks += map(_markdown_text, section.paragraphs)
    return "\n\n".join(blocks) + "\n"


_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
\sloppy"""

_GREEK = (  # in the order of their code points
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathnormal{o} pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_CAPITALS = "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # Bare, these would be read as part of the line break that ends the row above.
    **{character: "{" + character + "}" for character in "[]*`"},
    **{chr(ord("α") + index): f"$\\{name}$" for index, name in enumerate(_GREEK.split())},
    **{each[0]: f"$\\{each[1:]}$" for each in _CAPITALS.split()},
    "µ": r"$\mu$",  # the keyboard's micro sign
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "·": r"$\cdot$",
    "–": "--",
    "—": "---",
    "’": "'",
    **{letter: f"\\{name}{{}}" for letter, name in zip("øØłŁ", "oOlL", strict=True)},
    "ß": r"\ss{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _latex_character(character: str) -> str:
    """Only what any pdflatex can set. The rest is written as its code point."""
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _latex_text(text: str) -> str:
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", one_line(text))))
    escaped = re.sub(r"(?<!\w)-(?=-+\w)", "-{}", escaped)  # a flag's hyphens are not a dash
    return re.sub(r"(?<!\w)n\{\*\}", "$n^*$", escaped)


def _latex_row(row: Row) -> str:
    return " & ".join(map(_latex_text, row)) + r" \\"


def _latex_columns(table: Table) -> str:
    """The longest columns of words wrap, so that the table stays on the page."""
    widths = [max(map(len, column)) for column in zip(table.headings, *table.rows, strict=True)]

    def width_under(cap: int) -> float:
        capped = (min(w, cap) if index in table.left else w for index, w in enumerate(widths))
        return sum(capped) + COLUMN_GAP * len(widths)

    fitting = (cap for cap in range(NARROWEST, PAGE_WIDTH) if width_under(cap) <= PAGE_WIDTH)
    cap = max(fitting, default=NARROWEST)
    return "".join(
        "r" if index not in table.left else "l" if width <= cap else f"p{{{cap / 2:g}em}}"
        for index, width in enumerate(widths)
    )


def _latex_table(table: Table) -> str:
    columns = _latex_columns(table)
    head = [r"\toprule", _latex_row(table.headings), r"\midrule", r"\endhead"]
    body = [*map(_latex_row, table.rows), r"\bottomrule"]
    return "\n".join([rf"\begin{{longtable}}[l]{{{columns}}}", *head, *body, r"\end{longtable}"])


def latex(title: str, sections: Sequence[Section]) -> str:
    """A whole document. Each table can be lifted into one that loads booktabs and longtable."""
    blocks = [_PREAMBLE, rf"\section*{{{title}}}"]
    for section in sections:
        blocks.append(rf"\subsection*{{{_latex_text(section.title)}}}")
        blocks += [_latex_table(section.table)] if section.table else []
        blocks += map(_latex_text, section.paragraphs)
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"
