"""Plain text as LaTeX that sets it unchanged, in any document and with no package."""

import re
import unicodedata

from popsizer.study.report.references import CITATION
from popsizer.text import one_line

LONGEST_WORD = 24  # a longer one, such as a path, may be broken so that it fits a column

_GREEK = (  # in the order of their code points
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathnormal{o} pi rho "
    "varsigma sigma tau upsilon phi chi psi omega"
)
_CAPITALS = "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
_LATEX = {
    **{character: "\\" + character for character in "#%&_{}"},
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
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "$": r"$\$$",  # as text, it would bring in a bitmap font, which publishers refuse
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
        return f"{{\\{_ACCENTS[marks[0]]}{{{base}}}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _escaped(text: str) -> str:
    escaped = "".join(map(_latex_character, text))
    escaped = re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped)
    return re.sub(r"(?<!\w)([np])\{\*\}", r"$\1^*$", escaped)


def latex_text(text: str) -> str:
    line = unicodedata.normalize("NFC", one_line(text))
    # Two hyphens would otherwise be set as one dash.
    return "{}".join(map(_escaped, re.split("(?<=-)(?=-)", line)))


def latex_paragraph(paragraph: str) -> str:
    """Like `latex_text`, but with its citations, and with places to break its long words."""
    parts = CITATION.split(paragraph)
    return "".join(
        rf"~\cite{{{part}}}" if index % 2 else " ".join(map(_breakable, part.split(" ")))
        for index, part in enumerate(parts)
    )


def _breakable(word: str) -> str:
    if len(word) <= LONGEST_WORD:
        return latex_text(word)
    pieces = re.findall(r"[^/_:=]{1,12}[/_:=]?|.", unicodedata.normalize("NFC", word))
    return r"\allowbreak{}".join(map(latex_text, pieces))


def environment(name: str, options: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *lines, rf"\end{{{name}}}"])


def caption(text: str, label: str) -> str:
    return rf"\caption{{{latex_paragraph(text)}}}\label{{{label}}}"
