"""Rows of styled text as an SVG picture, for slides and handouts.

Rich's own SVG fetches a font from the web and comes apart in viewers that don't have it. This one
places every word itself and draws Braille and block characters as shapes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import DEFAULT_TERMINAL_THEME, TerminalTheme

from popsizer_tui.widgets.lines import EIGHTHS, Line
from popsizer_tui.widgets.tones import LIGHT, colour, tone_style

FONTS = "DejaVu Sans Mono,Menlo,Consolas,monospace"
WIDTH, HEIGHT, BASELINE, FONT_SIZE = 12, 23, 18, 20  # of one cell
# The column and row of each bit of a Braille character.
DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"  # each one's place has a bit for each quarter that it fills
_WORD = re.compile(
    rf"[⠀-⣿]+|[{QUADRANTS[1:]}▁-▇]+|[─━░]+|[!-~]+(?![\u0300-\u036f])|\S[\u0300-\u036f]*"
)


def _colours(palette: TerminalTheme, style: Style) -> tuple[str, str]:
    ink = style.color.get_truecolor(palette) if style.color else palette.foreground_color
    paper = (
        style.bgcolor.get_truecolor(palette, False) if style.bgcolor else palette.background_color
    )
    return (paper.hex, ink.hex) if style.reverse else (ink.hex, paper.hex)


def _blocks(blocks: str, x: int, y: int) -> str:
    return "".join(
        f"M{x + (place + left) * WIDTH:g} {y + top * HEIGHT:g}"
        f"h{across * WIDTH:g}v{(bottom - top) * HEIGHT:g}h-{across * WIDTH:g}"
        for place, character in enumerate(blocks)
        for left, across, top, bottom in _filled_parts(character)
    )


def _filled_parts(block: str) -> list[tuple[float, float, float, float]]:
    """The left edge, width, top and bottom of each, as shares of the cell."""
    if block in EIGHTHS:
        return [(0, 1, 1 - EIGHTHS.index(block) / 8, 1)]
    quarters = [divmod(bit, 2) for bit in range(4) if QUADRANTS.index(block) >> bit & 1]
    return [(column / 2, 0.5, row / 2, (row + 1) / 2) for row, column in quarters]


def _dots(braille: str, x: int, y: int) -> str:
    return "".join(
        f"M{x + place * WIDTH + 3 + 6 * column} {y + 3 + 5.75 * row:g}h.1"
        for place, character in enumerate(braille)
        for bit, (column, row) in enumerate(DOTS)
        if ord(character) >> bit & 1
    )


def _words(text: str, left: int, y: int, ink: str) -> Iterator[str]:
    for found in _WORD.finditer(text):
        word, x = found[0], left + cell_len(text[: found.start()]) * WIDTH
        if "⠀" <= word[0] <= "⣿":
            yield f'<path stroke="{ink}" d="{_dots(word, x, y)}"/>'
        elif word[0] in QUADRANTS + EIGHTHS:
            yield f'<path shape-rendering="crispEdges" d="{_blocks(word, x, y)}"/>'
        else:
            length = f' textLength="{cell_len(word) * WIDTH}"' if len(word) > 2 else ""
            yield f'<text x="{x}" y="{y + BASELINE}"{length}>{escape(word)}</text>'


def lines_as_svg(lines: Sequence[Line], width: int) -> str:
    """Toned lines, in the light theme."""
    base = Style(color=colour(LIGHT, "foreground"), bgcolor=colour(LIGHT, "background"))
    rows = [
        [Segment(text, base + tone_style(LIGHT, tone)) for text, tone in line] for line in lines
    ]
    return rows_as_svg(rows, width, base, DEFAULT_TERMINAL_THEME)


def rows_as_svg(
    rows: Sequence[Iterable[Segment]], columns: int, base: Style, palette: TerminalTheme
) -> str:
    page = _colours(palette, base)[1]
    patches, writing = [], []
    for row, segments in enumerate(rows):
        x, y = 0, row * HEIGHT
        for text, style, _ in Segment.simplify(segments):
            ink, paper = _colours(palette, style or Style())
            width = cell_len(text) * WIDTH
            if paper != page:
                patches.append(f'<path fill="{paper}" d="M{x} {y}h{width}v{HEIGHT}h-{width}"/>')
            if words := "".join(_words(text, x, y, ink)):
                weight = ' font-weight="bold"' if style and style.bold else ""
                writing.append(f'<g fill="{ink}"{weight}>{words}</g>\n')
            x += width
    box = columns * WIDTH, len(rows) * HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {box[0]} {box[1]}" '
        f'font-family="{FONTS}" font-size="{FONT_SIZE}" stroke-width="4" stroke-linecap="round">\n'
        f'<rect width="100%" height="100%" fill="{page}"/>\n'
        f'<g shape-rendering="crispEdges">{"".join(patches)}</g>\n{"".join(writing)}</svg>\n'
    )
