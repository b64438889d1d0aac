"""Pure ASCII for terminals that have nothing else.

`spell` writes symbols out before text is laid out. `AsciiFilter` then swaps whatever is left, in
any widget, for something of the same width.
"""

import unicodedata
from functools import cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.dom import DOMNode
from textual.filter import LineFilter

ASCII_CLASS = "-ascii"

_SPELLED = str.maketrans(
    {
        "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
        "\N{COMBINING TILDE}": "~",
        "α": "alpha",
        "δ": "delta",
        "ε": "eps",
        "θ": "theta",
        "χ": "chi",
        "²": "^2",
        "±": "+-",
        "≤": "<=",
        "≥": ">=",
        "→": "->",
        "←": "<-",
        "…": "...",
        "∞": "inf",
        "√": "sqrt",
        "Δ": "gap",
    }
)
_LOOKALIKES = {
    "=": "━",
    "-": "─╌╍┄┈═–—−⁻╴╶╸╺▔▁·",
    "|": "│┃╎┆║╵╷▏▎▊▕▌▐",
    "#": "█▉▇▆▅▄▃▂▀■◆",
    ".": "░…",
    ":": "▒",
    "o": "●○•◉◇",
    "x": "×✗✕▓",
    "_": "□",
    "+": "⁺±✓",
    ">": "▶▸►→≥»",
    "<": "◀◂◄←≤«",
    "^": "▲▴↑",
    "v": "▼▾↓",
    "~": "≈",
    "'": "′‘’",
    '"': "“”",
    "a": "α",
    "d": "δ",
    "e": "ε",
    "t": "τθ",
}
_LOOKALIKE = {symbol: plain for plain, symbols in _LOOKALIKES.items() for symbol in symbols}


def is_ascii(node: DOMNode) -> bool:
    return node.app.has_class(ASCII_CLASS)


def spell(node: DOMNode, text: str) -> str:
    """`text` as this node's app can show it: in ASCII mode, δ becomes `delta` and p̂ `p^`."""
    return text.translate(_SPELLED) if not text.isascii() and is_ascii(node) else text


@cache
def _lookalike(character: str) -> str:
    if character in _LOOKALIKE:
        return _LOOKALIKE[character]
    if "─" <= character <= "╿":
        return "+"
    base = unicodedata.normalize("NFKD", character)[0]
    return (base if base.isascii() else "?") * cell_len(character)


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(text if text.isascii() else "".join(map(_lookalike, text)), style)
            for text, style, _ in segments
        ]
